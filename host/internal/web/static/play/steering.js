// Walks and flies the avatar by the keyboard, and keeps the camera behind it.

import { State } from "../world/decode.js";
import { Keys, watchPointer } from "../world/input.js";
import { add, clamp, distance, scale, unit, UP } from "../world/math.js";
import { pick } from "../world/pick.js";

/** @import { Thing } from "../world/scene.js" */
/** @import { Viewport } from "../world/viewport.js" */

const CODES = ["KeyW", "KeyA", "KeyS", "KeyD", "KeyC", "Space", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const RADIANS_PER_PIXEL = 0.005;
const RADIANS_PER_SECOND = 2;
/** The least time between frames that only turn the direction. */
const TURN_MS = 40;

export class Steering {
  #keys;
  /** What the host was last told. Nothing is sent until it changes, so that a `go` command runs on. */
  #told = "";
  #toldAt = 0;
  #running = false;
  #viewport;
  #avatar;
  #send;

  /**
   * @param {Viewport} viewport
   * @param {{avatar: () => Thing | undefined, send: (frame: object) => void, choose: (thing?: Thing) => void}} hooks
   */
  constructor(viewport, { avatar, send, choose }) {
    const { canvas, camera } = viewport;
    this.#viewport = viewport;
    this.#avatar = avatar;
    this.#send = send;
    Object.assign(camera, { distance: 8, pitch: -0.2, yaw: Math.PI / 2 });
    this.#keys = new Keys(canvas, CODES, () => {
      this.#steer();
      viewport.wake();
    });
    this.reset();
    watchPointer(canvas, {
      click: (event) => choose(viewport.pick(event)?.thing),
      drag: (right, down) => {
        camera.turn(-right * RADIANS_PER_PIXEL, -down * RADIANS_PER_PIXEL);
        viewport.redraw();
      },
      zoom: (factor) => {
        camera.distance = clamp(camera.distance * factor, 2, 50);
        viewport.redraw();
      },
    });
  }

  get flying() {
    return Boolean((this.#avatar()?.state ?? 0) & State.flying);
  }

  /** Starts afresh, with another avatar. */
  reset() {
    this.#running = false;
    this.#told = JSON.stringify(this.#intent());
  }

  toggleFlight() {
    this.#running = false;
    this.#send({ steer: { ...this.#intent(), gait: this.flying ? "walk" : "fly" } });
  }

  /**
   * Returns whether the camera has moved.
   * @param {number} seconds
   */
  advance(seconds) {
    const { camera } = this.#viewport;
    const avatar = this.#avatar();
    const before = camera.target;
    camera.turn(this.#keys.axis("ArrowRight", "ArrowLeft") * seconds * RADIANS_PER_SECOND, 0);
    if (avatar) camera.target = add(avatar.centre, UP, avatar.look.half[2]);
    if (performance.now() - this.#toldAt > TURN_MS) this.#steer();
    return this.#keys.any || distance(before, camera.target) > 0;
  }

  /** How far back the camera can be before the ground or a wall is in the way. */
  room() {
    const { camera, scene, shapes } = this.#viewport;
    const hit = pick(scene, shapes, camera.target, scale(camera.forward, -1), camera.distance, (thing) => !(thing.state & (State.avatar | State.physical | State.riding)));
    return hit ? Math.max(hit.away - 0.25, 0.6) : camera.distance;
  }

  #intent() {
    const [keys, { camera }] = [this.#keys, this.#viewport];
    const forward = Math.sign(keys.axis("KeyS", "KeyW") + keys.axis("ArrowDown", "ArrowUp"));
    const [x, y] = unit(add(scale(camera.ahead, forward), camera.right, keys.axis("KeyA", "KeyD")));
    const rise = keys.axis("KeyC", "Space");
    return { direction: [x, y], climb: this.flying ? rise : 0, jump: !this.flying && rise > 0 };
  }

  #steer() {
    const intent = this.#intent();
    const running = this.#keys.shift && this.#keys.any && !this.flying;
    const told = JSON.stringify(intent);
    if (told === this.#told && running === this.#running) return;
    this.#send({ steer: running === this.#running || this.flying ? intent : { ...intent, gait: running ? "run" : "walk" } });
    this.#told = told;
    this.#toldAt = performance.now();
    this.#running = running;
  }
}
