// The orbit and fly cameras of the World view.

import { Keys, watchPointer } from "./input.js";
import { add, clamp, scale, UP } from "./math.js";

/** @import { Thing } from "./scene.js" */
/** @import { Viewport } from "./viewport.js" */

const CODES = ["KeyW", "KeyA", "KeyS", "KeyD", "KeyQ", "KeyE", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Minus", "Equal"];
const RADIANS_PER_PIXEL = 0.005;
const RADIANS_PER_SECOND = 1.5;

export class Navigation {
  flying = false;
  #viewport;
  #keys;

  /**
   * @param {Viewport} viewport
   * @param {(thing?: Thing) => void} choose
   */
  constructor(viewport, choose) {
    const { canvas, camera } = viewport;
    this.#viewport = viewport;
    this.#keys = new Keys(canvas, CODES, () => viewport.wake());
    watchPointer(canvas, {
      click: (event) => choose(viewport.pick(event)?.thing),
      drag: (right, down, sliding) => {
        const metres = (2 * viewport.lens.volume.height * camera.distance) / canvas.clientHeight;
        if (sliding) camera.shift(add(scale(camera.right, -right), camera.ahead, down / Math.max(Math.abs(Math.sin(camera.pitch)), 0.4)), metres);
        else camera.turn(-right * RADIANS_PER_PIXEL, -down * RADIANS_PER_PIXEL, this.flying);
        viewport.redraw();
      },
      zoom: (factor, event) => {
        if (this.flying) camera.shift(camera.forward, -Math.log(factor) * this.#speed());
        else camera.zoom(factor, viewport.pick(event)?.point);
        viewport.redraw();
      },
    });
    canvas.addEventListener("dblclick", (event) => {
      const hit = viewport.pick(event);
      if (hit?.thing) this.frame(hit.thing);
      else if (hit) camera.glideTo(hit.point, camera.distance / 2);
      viewport.wake();
    });
  }

  /** @param {Thing} thing */
  frame(thing) {
    this.#viewport.camera.glideTo(thing.centre, Math.max(3.5 * thing.radius, 8));
    this.#viewport.wake();
  }

  /**
   * Returns whether the camera has moved.
   * @param {number} seconds
   */
  advance(seconds) {
    const { camera } = this.#viewport;
    const keys = this.#keys;
    if (!keys.any) return camera.advance(seconds);
    const metres = seconds * this.#speed() * (keys.shift ? 3 : 1);
    const radians = seconds * RADIANS_PER_SECOND;
    camera.turn(keys.axis("ArrowRight", "ArrowLeft") * radians, (keys.axis("ArrowDown", "ArrowUp") * radians) / 2, this.flying);
    camera.shift(this.flying ? camera.forward : camera.ahead, keys.axis("KeyS", "KeyW") * metres);
    camera.shift(camera.right, keys.axis("KeyA", "KeyD") * metres);
    camera.shift(UP, keys.axis("KeyQ", "KeyE") * metres);
    camera.zoom(Math.exp(keys.axis("Equal", "Minus") * 1.5 * seconds));
    return true;
  }

  /** In metres a second, and more from further away. */
  #speed() {
    const { camera, scene } = this.#viewport;
    return clamp(this.flying ? camera.eye[2] - (scene.groundAt(camera.eye) ?? 0) : camera.distance * 0.7, 10, this.flying ? 120 : 2000);
  }
}
