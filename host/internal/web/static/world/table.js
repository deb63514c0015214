/** Texels in a row of a table's texture. The shaders count on it. */
export const TABLE_WIDTH = 2048;

/** Records of 16-byte texels, which are kept here and copied to a texture for the shaders. */
export class Table {
  words = new Uint32Array(4 * TABLE_WIDTH);
  floats = new Float32Array(this.words.buffer);
  /** Records up to the last that has been claimed. */
  count = 0;
  /** @type {number[]} */
  #free = [];
  #low = Infinity;
  #high = 0;
  /** @type {{texture: WebGLTexture, rows: number} | undefined} */
  #copy;

  /** @param {number} texels in a record */
  constructor(texels) {
    this.stride = 4 * texels;
  }

  claim() {
    return this.#free.pop() ?? this.extend(1);
  }

  /** @param {number} record */
  release(record) {
    this.#free.push(record);
  }

  /**
   * Claims records in a row, and returns the first.
   * @param {number} records
   */
  extend(records) {
    this.count += records;
    let size = this.words.length;
    while (size < this.count * this.stride) size *= 2;
    if (size > this.words.length) {
      const words = new Uint32Array(size);
      words.set(this.words);
      this.words = words;
      this.floats = new Float32Array(words.buffer);
    }
    return this.count - records;
  }

  /**
   * Notes that records are to change, and returns the index of their first word.
   * @param {number} first
   */
  edit(first, records = 1) {
    this.#low = Math.min(this.#low, first);
    this.#high = Math.max(this.#high, first + records);
    return first * this.stride;
  }

  /**
   * Brings a texture up to date. It must be the one that is bound.
   * @type {(gl: WebGL2RenderingContext, texture: WebGLTexture) => void}
   */
  upload(gl, texture) {
    const row = 4 * TABLE_WIDTH;
    const rows = this.words.length / row;
    if (this.#copy?.texture !== texture || this.#copy.rows !== rows) {
      this.#copy = { texture, rows };
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32UI, TABLE_WIDTH, rows, 0, gl.RGBA_INTEGER, gl.UNSIGNED_INT, this.words);
    } else if (this.#low < this.#high) {
      const first = Math.floor((this.#low * this.stride) / row);
      const end = Math.ceil((this.#high * this.stride) / row);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, first, TABLE_WIDTH, end - first, gl.RGBA_INTEGER, gl.UNSIGNED_INT, this.words, first * row);
    }
    this.#low = Infinity;
    this.#high = 0;
  }
}
