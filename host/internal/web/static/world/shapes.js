// The triangles of every shape that has been seen, fetched at the detail at which it was seen.

import { Table } from "./table.js";

/** @typedef {(path: string, init?: RequestInit) => Promise<Response>} Fetch */
/** @typedef {{first: number, count: number, batch: number}} Mesh vertices in a row, three to a triangle */
/**
 * @typedef {object} Shape
 * @property {string} key
 * @property {string} region one that has its asset
 * @property {Shape | undefined} plain what stands in until it has come
 * @property {(Mesh | undefined)[]} meshes by level, finest first
 * @property {number} asked a bit for each level that is on its way
 */

export const BOX = "00";
export const CYLINDER = "01";
export const SPHERE = "03";
export const COARSEST = 3;

/** The vertices that each member of a batch is given. A mesh joins the first batch that it fits. */
export const BATCH_SIZES = [36];
while (BATCH_SIZES[BATCH_SIZES.length - 1] < 3 * 65536) BATCH_SIZES.push(6 * Math.ceil((BATCH_SIZES[BATCH_SIZES.length - 1] * 1.3) / 6));

const PRIMS = [BOX, CYLINDER, "02", SPHERE, "04", "05", "06"];
const KEYS_AT_ONCE = 256;
const REQUESTS_AT_ONCE = 3;
const MOST_VERTICES = 4_000_000;
const RETRY_MS = 3000;
/** The least time between two emptyings of a full store, so that a view too rich for it does not churn. */
const EMPTY_MS = 60_000;

export class Shapes {
  vertices = new Table(1);
  /** @type {Map<string, Shape>} */
  #byKey = new Map();
  /** @type {Map<string, {level: number, shapes: Shape[]}>} */
  #wanted = new Map();
  #requests = 0;
  #emptied = -Infinity;
  #fetch;
  #changed;

  /**
   * @param {Fetch} fetch
   * @param {() => void} changed
   */
  constructor(fetch, changed) {
    this.#fetch = fetch;
    this.#changed = changed;
  }

  get busy() {
    return this.#requests > 0;
  }

  /** @type {(key: string, region: string) => Shape} */
  named(key, region) {
    let shape = this.#byKey.get(key);
    if (!shape) {
      const kind = key.slice(0, 2);
      const plain = key === kind ? undefined : this.named({ "07": SPHERE, "08": BOX }[kind] ?? kind, region);
      shape = { key, region, plain, meshes: [undefined, undefined, undefined, undefined], asked: 0 };
      this.#byKey.set(key, shape);
    }
    shape.region = region;
    return shape;
  }

  /**
   * The best that there is for now. What is missing is noted for the next request.
   * @type {(shape: Shape, level: number) => Mesh | undefined}
   */
  mesh(shape, level) {
    const mesh = shape.meshes[level];
    if (mesh) return mesh;
    if (!(shape.asked & (1 << level))) {
      const group = `${level} ${shape.region}`;
      const wanted = this.#wanted.get(group) ?? { level, shapes: [] };
      shape.asked |= 1 << level;
      wanted.shapes.push(shape);
      this.#wanted.set(group, wanted);
    }
    return shape.meshes.findLast(Boolean) ?? (shape.plain && this.mesh(shape.plain, COARSEST));
  }

  /**
   * Fetches the plain prims, so that the first frame with parts has them.
   * @param {string} region
   */
  prepare(region) {
    for (const kind of PRIMS) this.mesh(this.named(kind, region), COARSEST);
    this.request();
  }

  /** Asks for some of what was missed since the last call. The rest is noted again if it is still in view. */
  request() {
    if (this.#wanted.size > 0 && this.vertices.count > MOST_VERTICES && performance.now() - this.#emptied > EMPTY_MS) {
      this.#emptied = performance.now();
      this.vertices = new Table(1);
      for (const shape of this.#byKey.values()) shape.meshes.fill(undefined);
    }
    for (const { level, shapes } of this.#wanted.values()) {
      shapes.sort((a, b) => a.key.length - b.key.length);
      while (shapes.length > 0 && this.#requests < REQUESTS_AT_ONCE && this.vertices.count <= MOST_VERTICES) {
        void this.#load(shapes.splice(0, KEYS_AT_ONCE), level);
      }
      for (const shape of shapes) shape.asked &= ~(1 << level);
    }
    this.#wanted.clear();
  }

  /** @type {(shapes: Shape[], level: number) => Promise<void>} */
  async #load(shapes, level) {
    this.#requests++;
    try {
      const body = JSON.stringify({ keys: shapes.map((shape) => shape.key), detail: level });
      const response = await this.#fetch(`/regions/${shapes[0].region}/geometry`, { method: "POST", body });
      const words = new Uint32Array(await response.arrayBuffer());
      for (let i = 0, at = 2; i < words[1]; i++) {
        const vertices = words.subarray(at + 3, at + 3 + 4 * words[at + 1]);
        const corners = words.subarray(at + 3 + vertices.length).subarray(0, 3 * words[at + 2]);
        shapes[i].meshes[level] = this.#store(vertices, corners);
        at += 3 + vertices.length + corners.length;
      }
    } catch {
      // Stand-ins show meanwhile, and the stream reports a host that has gone.
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    for (const shape of shapes) shape.asked &= ~(1 << level);
    this.#requests--;
    this.#changed();
  }

  /** @type {(vertices: Uint32Array, corners: Uint32Array) => Mesh} */
  #store(vertices, corners) {
    const count = corners.length;
    const first = this.vertices.extend(count);
    const at = this.vertices.edit(first, count);
    const { words } = this.vertices;
    for (let i = 0; i < 4 * count; i++) words[at + i] = vertices[4 * corners[i >> 2] + (i & 3)];
    return { first, count, batch: BATCH_SIZES.findIndex((size) => size >= count) };
  }
}
