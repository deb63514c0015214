import { add, clamp, distance, Lens, subtract, UP, ZERO } from "./math.js";

/** @import { Vec } from "./math.js" */

/** The most that is seen to each side, and above and below, at a distance of 1 m. */
const HALF_WIDTH = 0.9;
const HALF_HEIGHT = 0.46;
const STEEPEST = 1.55;
const GLIDE_SECONDS = 0.45;

/** Looks at a target from a distance. Orbiting turns it about the target, and flying about the eye. */
export class Camera {
  target = ZERO;
  distance = 100;
  /** Anticlockwise from east. */
  yaw = 1;
  /** Above the horizontal. */
  pitch = -0.5;
  /** @type {{from: Vec, to: Vec, near: number, far: number, done: number} | undefined} */
  #glide;

  /** @returns {Vec} */
  get forward() {
    return [Math.cos(this.yaw) * Math.cos(this.pitch), Math.sin(this.yaw) * Math.cos(this.pitch), Math.sin(this.pitch)];
  }

  /** @returns {Vec} */
  get ahead() {
    return [Math.cos(this.yaw), Math.sin(this.yaw), 0];
  }

  /** @returns {Vec} */
  get right() {
    return [Math.sin(this.yaw), -Math.cos(this.yaw), 0];
  }

  get eye() {
    return add(this.target, this.forward, -this.distance);
  }

  /** @type {(yaw: number, pitch: number, aboutEye?: boolean) => void} */
  turn(yaw, pitch, aboutEye = false) {
    const { eye } = this;
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -STEEPEST, STEEPEST);
    if (aboutEye) this.shift(subtract(eye, this.eye));
  }

  /** @type {(way: Vec, times?: number) => void} */
  shift(way, times = 1) {
    this.#glide = undefined;
    this.target = add(this.target, way, times);
  }

  /**
   * Comes nearer to a point, which stays where it is in the picture.
   * @type {(factor: number, point?: Vec) => void}
   */
  zoom(factor, point = this.target) {
    const wanted = clamp(this.distance * factor, 1, 8000);
    this.shift(subtract(point, this.target), 1 - wanted / this.distance);
    this.distance = wanted;
  }

  /** @type {(target: Vec, distance: number) => void} */
  glideTo(target, distance) {
    const done = matchMedia("(prefers-reduced-motion)").matches ? 1 : 0;
    this.#glide = { from: this.target, to: target, near: this.distance, far: distance, done };
  }

  /**
   * Returns whether it has moved.
   * @param {number} seconds
   */
  advance(seconds) {
    const glide = this.#glide;
    if (!glide) return false;
    glide.done = Math.min(glide.done + seconds / GLIDE_SECONDS, 1);
    const share = glide.done ** 2 * (3 - 2 * glide.done);
    this.target = add(glide.from, subtract(glide.to, glide.from), share);
    this.distance = glide.near + (glide.far - glide.near) * share;
    if (glide.done === 1) this.#glide = undefined;
    return true;
  }

  /**
   * @param {number} aspect width over height
   * @param {(place: Vec) => number | undefined} groundAt
   * @param {number} [room] how far behind the target the eye can be
   */
  lens(aspect, groundAt, room = this.distance) {
    let eye = add(this.target, this.forward, -room);
    eye = add(eye, UP, Math.max((groundAt(eye) ?? -Infinity) + 0.4 - eye[2], 0));
    const near = clamp(distance(eye, this.target) / 100, 0.1, 2);
    const height = Math.min(HALF_HEIGHT, HALF_WIDTH / aspect);
    return new Lens(eye, this.forward, { width: height * aspect, height, near, far: 20_000 });
  }
}
