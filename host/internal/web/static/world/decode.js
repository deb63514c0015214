// The binary frames of the world stream, as docs/protocol.md describes them.

import { UNTURNED, ZERO } from "./math.js";

/** @import { Quat, Vec } from "./math.js" */
/** @typedef {{size: [number, number], cell: [number, number], hz: number, water: number, revision: number, name: string}} Description */
/** @typedef {{tick: number, state: number, position: Vec, rotation: Quat, velocity: Vec, spin: Vec, acceleration: Vec}} Motion */
/**
 * @typedef {object} Part
 * @property {string} shape its key, in hexadecimal
 * @property {Vec} scale
 * @property {Vec} offset
 * @property {Quat} rotation
 * @property {number[]} colours one for all faces, or one for each; red is the low byte
 */
/** @typedef {{id: string, owner: string, name: string, label: string, type: string, sight: number, centre: Vec, half: Vec, parts: Part[]}} Look */

export const Flag = { reset: 1, ended: 2, settled: 4, paused: 8, loaded: 16 };
export const Kind = { region: 1, enter: 2, look: 3, motion: 4, leave: 7 };
export const State = { awake: 1, asleep: 2, kinematic: 4, physical: 8, avatar: 16, flying: 32, riding: 64 };
export const FACES = 9;

const VERSION = 1;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads one frame, and throws a RangeError if it is damaged. */
export class Frame {
  #at = 0;
  #end;
  #view;
  #bytes;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.#view = new DataView(buffer);
    this.#bytes = new Uint8Array(buffer);
    this.#end = buffer.byteLength;
    const version = this.#byte();
    if (version !== VERSION) throw new RangeError(`the world stream has version ${version}, not ${VERSION}`);
    this.flags = this.#byte();
    this.region = this.#id();
    this.tick = this.#word();
  }

  /**
   * Calls a function for each record, which may read the body with description, look or motion.
   * @param {(kind: number, handle: number) => void} visit
   */
  records(visit) {
    while (this.#at < this.#bytes.length) {
      const kind = this.#byte();
      const handle = this.#varint();
      const size = this.#varint();
      this.#at = this.#take(size);
      this.#end = this.#at + size;
      visit(kind, handle);
      this.#at = this.#end;
      this.#end = this.#bytes.length;
    }
  }

  /** @returns {Description} */
  description() {
    return {
      size: [this.#word(), this.#word()],
      cell: [this.#word() | 0, this.#word() | 0],
      hz: this.#float(),
      water: this.#float(),
      revision: this.#word(),
      name: this.#text(),
    };
  }

  /** @returns {Motion} */
  motion() {
    const tick = this.#word();
    const state = this.#byte();
    const rates = this.#byte();
    const rate = (/** @type {number} */ bit) => (rates & bit ? this.#vec() : ZERO);
    return { tick, state, position: this.#vec(), rotation: this.#quat(), velocity: rate(1), spin: rate(2), acceleration: rate(4) };
  }

  /** @returns {Look} */
  look() {
    /** @type {Look} */
    const look = {
      id: this.#id(),
      owner: this.#id(),
      name: this.#text(),
      label: this.#text(),
      type: this.#text(),
      sight: this.#float(),
      centre: this.#vec(),
      half: this.#vec(),
      parts: [],
    };
    for (let materials = this.#varint(); materials > 0; materials--) this.#take(this.#varint());
    for (let parts = this.#varint(); parts > 0; parts--) look.parts.push(this.#part());
    return look;
  }

  /** @returns {Part} */
  #part() {
    const has = this.#byte();
    const scale = this.#vec();
    const shape = this.#hex(this.#varint());
    const colours = [this.#word()];
    const offset = has & 1 ? this.#vec() : ZERO;
    const rotation = has & 2 ? this.#quat() : UNTURNED;
    if (has & 4) {
      const listed = this.#byte();
      for (let face = 1; face < FACES; face++) colours.push((listed >> (face - 1)) & 1 ? this.#word() : colours[0]);
    }
    this.#take((has & 8 ? 24 : 0) + (has & 16 ? 25 : 0)); // a light and a sound
    return { shape, scale, offset, rotation, colours };
  }

  /** @param {number} size */
  #take(size) {
    if (this.#at + size > this.#end) throw new RangeError("a frame of the world stream is damaged");
    this.#at += size;
    return this.#at - size;
  }

  #byte() {
    return this.#bytes[this.#take(1)];
  }

  #word() {
    return this.#view.getUint32(this.#take(4), true);
  }

  #float() {
    return this.#view.getFloat32(this.#take(4), true);
  }

  /** @returns {Vec} */
  #vec() {
    return [this.#float(), this.#float(), this.#float()];
  }

  /** @returns {Quat} */
  #quat() {
    return [this.#float(), this.#float(), this.#float(), this.#float()];
  }

  #varint() {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = this.#byte();
      value |= (byte & 0x7f) << shift;
    }
    return value >>> 0;
  }

  #text() {
    return utf8.decode(this.#bytes.subarray(this.#take(this.#varint()), this.#at));
  }

  /** @param {number} size */
  #hex(size) {
    let text = "";
    for (let at = this.#take(size); at < this.#at; at++) text += HEX[this.#bytes[at]];
    return text;
  }

  #id() {
    return `${this.#hex(4)}-${this.#hex(2)}-${this.#hex(2)}-${this.#hex(2)}-${this.#hex(6)}`;
  }
}
