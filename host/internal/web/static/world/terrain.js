// A region's heights, and the triangles that show them.

import { clamp, unit } from "./math.js";

/** How far the sides of the land reach down. */
const BEDROCK = -40;

export class Terrain {
  /** @param {ArrayBuffer} buffer as the API sends it */
  constructor(buffer) {
    const [, columns, rows, step] = new Uint32Array(buffer, 0, 4);
    this.columns = columns;
    this.rows = rows;
    this.step = step;
    this.samples = new Float32Array(buffer, 16);
  }

  /** @type {(column: number, row: number) => number} */
  #sample(column, row) {
    return this.samples[clamp(row, 0, this.rows - 1) * this.columns + clamp(column, 0, this.columns - 1)];
  }

  /** @type {(x: number, y: number) => number} */
  heightAt(x, y) {
    const [column, row] = [Math.floor(x / this.step), Math.floor(y / this.step)];
    const [east, north] = [x / this.step - column, y / this.step - row];
    const along = (/** @type {number} */ at) => this.#sample(column, at) * (1 - east) + this.#sample(column + 1, at) * east;
    return along(row) * (1 - north) + along(row + 1) * north;
  }

  /**
   * A grid of positions and normals. Its two outer rings are the top and the foot of the land's sides.
   * @param {number} stride samples to a cell
   */
  mesh(stride) {
    const [across, along] = [this.columns / stride + 5, this.rows / stride + 5];
    const vertices = new Float32Array(6 * across * along);
    const indexes = new Uint32Array(6 * (across - 1) * (along - 1));
    for (let j = 0, corner = 0; j < along; j++) {
      for (let i = 0; i < across; i++) {
        const [cellX, cellY] = [clamp(i - 2, 0, across - 5), clamp(j - 2, 0, along - 5)];
        const [outX, outY, x, y] = [i - 2 - cellX, j - 2 - cellY, cellX * stride, cellY * stride];
        const height = this.#sample(x, y);
        const slopeX = this.#sample(x - stride, y) - this.#sample(x + stride, y);
        const slopeY = this.#sample(x, y - stride) - this.#sample(x, y + stride);
        const at = j * across + i;
        vertices[6 * at] = x * this.step;
        vertices[6 * at + 1] = y * this.step;
        vertices[6 * at + 2] = Math.abs(outX) === 2 || Math.abs(outY) === 2 ? Math.min(BEDROCK, height) : height;
        vertices.set(unit(outX || outY ? [Math.sign(outX), Math.sign(outY), 0] : [slopeX, slopeY, 2 * stride * this.step]), 6 * at + 3);
        if (i > 0 && j > 0) {
          indexes.set([at - across - 1, at - across, at, at - across - 1, at, at - 1], corner);
          corner += 6;
        }
      }
    }
    return { vertices, indexes };
  }
}
