// Chooses what to draw and how finely. Meshes of about the same size share a draw call whatever
// their shapes, since the shader looks up each vertex, so the calls are bounded by BATCH_SIZES.

import { distance } from "./math.js";
import { BATCH_SIZES, BOX, COARSEST } from "./shapes.js";
import { Table } from "./table.js";

/** @import { Lens } from "./math.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Shapes } from "./shapes.js" */
/** @typedef {{first: number, members: number, size: number}} Batch a run of a list, and the vertices of each member */

/** The radii in pixels above which a part has each level of detail, or else is a box. Below them it is a dot. */
const FINE = 28;
const MIDDLING = 9;
const COARSE = 2.2;
const BOXED = 1.2;
/** The radius in pixels below which a part is left out. */
const UNSEEN = 0.2;
const DOTS = 2 * BATCH_SIZES.length;

export class Batches {
  /** For each member: its part, and its mesh's first vertex and count of them. */
  list = new Table(1);
  /** @type {Batch[]} */
  solid = [];
  /** @type {Batch[]} */
  clear = [];
  /** @type {Batch} */
  dots = { first: 0, members: 0, size: 1 };
  /** What sizes are multiplied by to stay within the budget: 1 is full detail. */
  detail = 1;
  vertices = 0;
  /** As the list, but unsorted and with each member's batch. */
  #found = new Table(1);
  #counts = new Uint32Array(DOTS + 1);

  /**
   * @param {Scene} scene
   * @param {Shapes} shapes
   * @param {Lens} lens
   * @param {number} pixels the height of the picture
   * @param {number} budget in vertices
   */
  gather(scene, shapes, lens, pixels, budget) {
    if (this.vertices < 0.6 * budget) this.detail = this.vertices < 0.2 * budget ? 1 : Math.min(this.detail * 1.1, 1);
    for (this.#find(scene, shapes, lens, pixels); this.vertices > budget && this.detail > 0.01; this.#find(scene, shapes, lens, pixels)) {
      this.detail *= Math.max(0.9 * Math.sqrt(budget / this.vertices), 0.4);
    }
    this.#sort();
  }

  /** @type {(scene: Scene, shapes: Shapes, lens: Lens, pixels: number) => void} */
  #find(scene, shapes, lens, pixels) {
    const { parallel, height } = lens.volume;
    const [region] = scene.regions.keys();
    this.#found.count = this.vertices = 0;
    this.#counts.fill(0);
    if (!region) return;
    const box = shapes.named(BOX, region);
    for (const thing of scene.things.values()) {
      if (!lens.sees(thing.centre, thing.radius)) continue;
      const away = parallel ? 1 : distance(thing.centre, lens.eye);
      const perMetre = pixels / 2 / height / (parallel ? 1 : Math.max(away - thing.radius, away / 4, 0.1));
      for (const piece of thing.pieces) {
        const size = piece.radius * perMetre * this.detail;
        if (size < BOXED) {
          if (piece.solid && !parallel && size > UNSEEN * this.detail) this.#add(DOTS, piece.record, 0, 1);
          continue;
        }
        const level = size > FINE ? 0 : size > MIDDLING ? 2 : COARSEST;
        const mesh = size < COARSE || piece.shape === box ? shapes.mesh(box, COARSEST) : shapes.mesh(piece.shape, level);
        if (mesh && piece.solid) this.#add(mesh.batch, piece.record, mesh.first, mesh.count);
        if (mesh && piece.clear && !parallel) this.#add(BATCH_SIZES.length + mesh.batch, piece.record, mesh.first, mesh.count);
      }
    }
  }

  /** @type {(batch: number, part: number, first: number, count: number) => void} */
  #add(batch, part, first, count) {
    const at = 4 * this.#found.extend(1);
    const { words } = this.#found;
    words[at] = part;
    words[at + 1] = first;
    words[at + 2] = count;
    words[at + 3] = batch;
    this.#counts[batch]++;
    if (batch !== DOTS) this.vertices += count;
  }

  #sort() {
    const { count, words: found } = this.#found;
    this.list.count = 0;
    const all = Array.from(this.#counts, (members, batch) => ({
      first: this.list.extend(members),
      members,
      size: batch === DOTS ? 1 : BATCH_SIZES[batch % BATCH_SIZES.length],
    }));
    const next = all.map((batch) => batch.first);
    const { words } = this.list;
    this.list.edit(0, count);
    for (let from = 0; from < 4 * count; from += 4) {
      const to = 4 * next[found[from + 3]]++;
      for (let i = 0; i < 3; i++) words[to + i] = found[from + i];
    }
    this.solid = all.slice(0, BATCH_SIZES.length).filter((batch) => batch.members > 0);
    this.clear = all.slice(BATCH_SIZES.length, DOTS).filter((batch) => batch.members > 0);
    this.dots = all[DOTS];
  }
}
