// Prediction between the updates of the stream. A correction is spread over a moment, so that nothing jumps.

import { add, length, multiply, scale, subtract, turnOf, turnVector, inverse, UNTURNED, ZERO } from "./math.js";

/** @import { Motion } from "./decode.js" */
/** @import { Vec } from "./math.js" */

/** Seconds that a clock runs on without a frame. One is due each second. */
const COAST = 1.5;
/** Seconds in which a correction of the clock, and of a pose, shrinks to about a third. */
const CLOCK_EASE = 0.5;
const POSE_EASE = 0.09;
/** Metres beyond which a correction is a teleport. */
const LEAP = 8;

/** A region's time. Its methods take the browser's, in seconds. */
export class Clock {
  hz = 11;
  paused = true;
  #tick = 0;
  #came = 0;
  #ahead = 0;

  /** @type {(tick: number, paused: boolean, now: number) => void} */
  set(tick, paused, now) {
    const ahead = this.since(this.#tick, now) - ((tick - this.#tick) >>> 0) / this.hz;
    this.#ahead = paused || this.paused || Math.abs(ahead) > CLOCK_EASE ? 0 : ahead;
    this.#tick = tick;
    this.#came = now;
    this.paused = paused;
  }

  /** @type {(now: number) => boolean} */
  runs(now) {
    return !this.paused && now - this.#came < COAST;
  }

  /**
   * The region's seconds since a beat.
   * @type {(tick: number, now: number) => number}
   */
  since(tick, now) {
    const waited = this.paused ? 0 : Math.min(Math.max(now - this.#came, 0), COAST);
    return ((this.#tick - tick) >>> 0) / this.hz + waited + this.#ahead * Math.exp(-waited / CLOCK_EASE);
  }
}

/** Where one object is shown, in its region. */
export class Course {
  position = ZERO;
  rotation = UNTURNED;
  /** @type {Motion | undefined} */
  motion;
  /** @type {{shift: Vec, turn: Vec, at: number} | undefined} */
  #error;

  get drifts() {
    const { motion } = this;
    return motion !== undefined && (motion.velocity !== ZERO || motion.spin !== ZERO || motion.acceleration !== ZERO);
  }

  /** @type {(motion: Motion, clock: Clock, now: number) => void} */
  steer(motion, clock, now) {
    const known = this.motion !== undefined;
    this.advance(clock, now);
    const { position, rotation } = this;
    this.motion = motion;
    this.#error = undefined;
    this.advance(clock, now);
    const shift = subtract(position, this.position);
    if (known && length(shift) < LEAP) this.#error = { shift, turn: turnVector(multiply(rotation, inverse(this.rotation))), at: now };
  }

  /**
   * Returns whether the pose will go on changing.
   * @type {(clock: Clock, now: number) => boolean}
   */
  advance(clock, now) {
    if (!this.motion) return false;
    const { tick, position, rotation, velocity, spin, acceleration } = this.motion;
    const t = clock.since(tick, now);
    this.position = add(add(position, velocity, t), acceleration, (t * t) / 2);
    this.rotation = spin === ZERO ? rotation : multiply(turnOf(scale(spin, t)), rotation);
    const left = this.#error ? Math.exp(Math.min(this.#error.at - now, 0) / POSE_EASE) : 0;
    if (this.#error && left > 0.002) {
      this.position = add(this.position, this.#error.shift, left);
      this.rotation = multiply(turnOf(scale(this.#error.turn, left)), this.rotation);
      return true;
    }
    this.#error = undefined;
    return clock.runs(now) && this.drifts;
  }
}
