// Vectors are [x, y, z], quaternions [x, y, z, w], and matrices are column-major. Z is up.

/** @typedef {[number, number, number]} Vec */
/** @typedef {[number, number, number, number]} Quat */

/** @type {Vec} */
export const ZERO = [0, 0, 0];
/** @type {Vec} */
export const UP = [0, 0, 1];
/** @type {Quat} */
export const UNTURNED = [0, 0, 0, 1];

/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vec, b: Vec) => Vec} */
export const subtract = (a, b) => add(a, b, -1);
/** @type {(a: Vec, times: number) => Vec} */
export const scale = (a, times) => add(ZERO, a, times);
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
/** @type {(a: Vec) => Vec} */
export const unit = (a) => scale(a, 1 / (length(a) || 1));
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @type {(q: Quat) => Quat} */
export const inverse = (q) => [-q[0], -q[1], -q[2], q[3]];

/** @type {(q: Quat, v: Vec) => Vec} */
export function rotate(q, v) {
  const axis = /** @type {Vec} */ ([q[0], q[1], q[2]]);
  return add(v, cross(axis, add(cross(axis, v), v, q[3])), 2);
}

/** @type {(a: Quat, b: Quat) => Quat} */
export const multiply = ([x, y, z, w], b) => [
  w * b[0] + x * b[3] + y * b[2] - z * b[1],
  w * b[1] - x * b[2] + y * b[3] + z * b[0],
  w * b[2] + x * b[1] - y * b[0] + z * b[3],
  w * b[3] - x * b[0] - y * b[1] - z * b[2],
];

/**
 * A turn about a vector, by its length in radians.
 * @type {(turn: Vec) => Quat}
 */
export function turnOf(turn) {
  const angle = length(turn);
  return angle === 0 ? UNTURNED : [...scale(turn, Math.sin(angle / 2) / angle), Math.cos(angle / 2)];
}

/**
 * The reverse of turnOf, along the shorter arc.
 * @type {(q: Quat) => Vec}
 */
export function turnVector([x, y, z, w]) {
  const sine = Math.hypot(x, y, z);
  return sine < 1e-7 ? ZERO : scale([x, y, z], ((w < 0 ? -2 : 2) * Math.atan2(sine, Math.abs(w))) / sine);
}

/** A viewpoint and the volume that it takes in. */
export class Lens {
  /**
   * @param {Vec} eye
   * @param {Vec} forward of unit length, and not vertical
   * @param {{width: number, height: number, near: number, far: number, parallel?: boolean}} volume
   *   Width and height are halves: in metres if parallel, and otherwise at a distance of 1 m.
   */
  constructor(eye, forward, volume) {
    const { width, height, near, far, parallel = false } = volume;
    this.eye = eye;
    this.forward = forward;
    this.right = unit(cross(forward, UP));
    this.up = cross(this.right, forward);
    this.volume = volume;
    const row = (/** @type {Vec} */ axis, /** @type {number} */ times, plus = 0) => [...scale(axis, times), plus - dot(axis, eye) * times];
    const rows = [
      row(this.right, 1 / width),
      row(this.up, 1 / height),
      parallel ? row(forward, 2 / (far - near), (far + near) / (near - far)) : row(forward, (far + near) / (far - near), (2 * far * near) / (near - far)),
      parallel ? [0, 0, 0, 1] : row(forward, 1),
    ];
    this.matrix = Float32Array.from({ length: 16 }, (_, i) => rows[i % 4][i >> 2]);
    this.planes = Float64Array.from(
      [0, 1, 2, 3, 4, 5].flatMap((side) => {
        const plane = rows[3].map((w, i) => w + (side % 2 ? -1 : 1) * rows[side >> 1][i]);
        return plane.map((value) => value / Math.hypot(plane[0], plane[1], plane[2]));
      }),
    );
  }

  /** @type {(centre: Vec, radius: number) => boolean} */
  sees(centre, radius) {
    const p = this.planes;
    for (let i = 0; i < 24; i += 4) {
      if (p[i] * centre[0] + p[i + 1] * centre[1] + p[i + 2] * centre[2] + p[i + 3] < -radius) return false;
    }
    return true;
  }

  /**
   * Where a point appears, from -1 to 1 rightwards and upwards, and how far ahead it is.
   * @type {(point: Vec) => Vec}
   */
  project(point) {
    const to = subtract(point, this.eye);
    const depth = dot(to, this.forward);
    return [dot(to, this.right) / depth / this.volume.width, dot(to, this.up) / depth / this.volume.height, depth];
  }

  /**
   * The direction of what appears at a place.
   * @type {(x: number, y: number) => Vec}
   */
  ray(x, y) {
    return unit(add(add(this.forward, this.right, x * this.volume.width), this.up, y * this.volume.height));
  }
}
