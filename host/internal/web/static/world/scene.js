// A mirror of every region in view. Places are in metres from the corner of one cell of the grid, the origin.

import { FACES, Flag, Frame, Kind } from "./decode.js";
import { visibleMotion, visibleParts } from "./figure.js";
import { add, length, rotate, ZERO } from "./math.js";
import { Clock, Course } from "./motion.js";
import { Table } from "./table.js";

/** @import { Description, Look, Part } from "./decode.js" */
/** @import { Lens, Vec } from "./math.js" */
/** @import { Shape, Shapes } from "./shapes.js" */
/** @import { Terrain } from "./terrain.js" */
/** @typedef {{part: Part, record: number, shape: Shape, radius: number, solid: boolean, clear: boolean}} Piece a part, ready to draw */

const CELL = 256;
/** Cells from the origin beyond which 32-bit places would be too coarse. */
const FAR = 64;

export class Region {
  /** @type {Description} */
  about = { size: [0, 0], cell: [0, 0], hz: 11, water: 0, revision: -1, name: "" };
  corner = ZERO;
  clock = new Clock();
  loaded = false;
  /** @type {Terrain | undefined} */
  terrain;
  /** @type {Map<number, Thing>} by handle */
  things = new Map();

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  /**
   * Whether a place, measured from this region's corner, is on its land.
   * @param {Vec} place
   */
  holds([x, y]) {
    return x >= 0 && y >= 0 && x < this.about.size[0] && y < this.about.size[1];
  }
}

/** An object in the view of one region. */
export class Thing {
  course = new Course();
  /** @type {Piece[]} */
  pieces = [];
  position = ZERO;
  centre = ZERO;
  radius = 0;
  /** Where a preview has put it. @type {Vec | undefined} */
  heldAt;

  /**
   * @param {Region} region
   * @param {Look} look
   * @param {number} record
   */
  constructor(region, look, record) {
    this.region = region;
    this.look = look;
    this.record = record;
  }

  get state() {
    return this.course.motion?.state ?? 0;
  }

  get title() {
    return this.look.label || this.look.name;
  }
}

export class Scene {
  /** @type {Map<string, Region>} */
  regions = new Map();
  /** One copy of each object, by id. @type {Map<string, Thing>} */
  things = new Map();
  /** @type {Set<Thing>} */
  perceivers = new Set();
  /** A position and a tint; a rotation. */
  poses = new Table(2);
  /** An offset and a pose; a rotation; a scale and face 0's colour; those of the other faces. */
  parts = new Table(5);
  /** @type {[number, number]} */
  origin = [0, 0];
  /** Set when something has come, gone or been restyled. */
  changed = false;
  /** @type {(thing: Thing) => number} */
  #tint = () => 0;
  /** @type {Map<string, Thing[]>} */
  #copies = new Map();
  /** @type {Set<Thing>} */
  #moving = new Set();
  #shapes;
  #reshaped;

  /**
   * @param {Shapes} shapes
   * @param {(region: Region) => void} reshaped is told of a region whose heights are to be fetched
   */
  constructor(shapes, reshaped) {
    this.#shapes = shapes;
    this.#reshaped = reshaped;
  }

  get moving() {
    return this.#moving.size > 0;
  }

  /** @type {(buffer: ArrayBuffer, now: number) => void} */
  apply(buffer, now) {
    const frame = new Frame(buffer);
    const before = this.regions.get(frame.region);
    if (before && frame.flags & (Flag.reset | Flag.ended)) this.#forget(before);
    if (frame.flags & Flag.reset) this.regions.set(frame.region, Object.assign(new Region(frame.region), { terrain: before?.terrain }));
    const region = this.regions.get(frame.region);
    if (!region) return;
    const paused = Boolean(frame.flags & Flag.paused);
    // What was left standing when the clock stopped goes on.
    if (!region.clock.runs(now)) for (const thing of region.things.values()) if (thing.course.drifts) this.#moving.add(thing);
    region.clock.set(frame.tick, paused, now);
    region.loaded = Boolean(frame.flags & Flag.loaded);
    /** @type {Set<Thing>} */
    const undressed = new Set();
    frame.records((kind, handle) => {
      const thing = region.things.get(handle);
      if (kind === Kind.region) {
        this.#describe(region, frame.description());
      } else if (kind === Kind.enter) {
        const entered = new Thing(region, frame.look(), this.poses.claim());
        region.things.set(handle, entered);
        this.#copies.set(entered.look.id, [...(this.#copies.get(entered.look.id) ?? []), entered]);
        undressed.add(entered);
      } else if (thing && kind === Kind.look) {
        thing.look = frame.look();
        undressed.add(thing);
      } else if (thing && kind === Kind.motion) {
        thing.course.steer(visibleMotion(thing.look, frame.motion(), thing.course.motion), region.clock, now);
        this.#moving.add(thing);
        this.#elect(thing.look.id);
      } else if (thing && kind === Kind.leave) {
        region.things.delete(handle);
        undressed.delete(thing);
        this.#remove(thing);
      }
    });
    for (const thing of undressed) this.#dress(thing);
  }

  clear() {
    for (const region of this.regions.values()) this.#forget(region);
  }

  /**
   * Moves things on, and returns whether any of them is in sight.
   * @type {(now: number, lens: Lens) => boolean}
   */
  advance(now, lens) {
    let seen = false;
    for (const thing of this.#moving) {
      seen ||= lens.sees(thing.centre, thing.radius);
      if (!thing.course.advance(thing.region.clock, now)) this.#moving.delete(thing);
      this.#place(thing);
      seen ||= lens.sees(thing.centre, thing.radius);
    }
    return seen;
  }

  /** @param {(thing: Thing) => number} tint gives a colour whose opacity is how much of it shows */
  paint(tint) {
    this.#tint = tint;
    for (const thing of this.things.values()) this.#place(thing);
    this.changed = true;
  }

  /**
   * Shows a thing at a place in its region, or with none where it really is.
   * @type {(thing: Thing, place?: Vec) => void}
   */
  hold(thing, place) {
    thing.heldAt = place;
    if (this.things.get(thing.look.id) === thing) this.#moving.add(thing);
  }

  /** @type {(place: Vec) => number | undefined} */
  groundAt(place) {
    for (const region of this.regions.values()) {
      const local = add(place, region.corner, -1);
      if (region.terrain && region.holds(local)) return region.terrain.heightAt(local[0], local[1]);
    }
    return undefined;
  }

  /** @type {(region: Region, about: Description) => void} */
  #describe(region, about) {
    const { revision } = region.about;
    region.about = about;
    region.clock.hz = about.hz;
    if (about.cell.some((cell, axis) => Math.abs(cell - this.origin[axis]) > FAR)) this.origin = about.cell;
    for (const each of this.regions.values()) {
      const [x, y] = each.about.cell;
      each.corner = [(x - this.origin[0]) * CELL, (y - this.origin[1]) * CELL, 0];
    }
    this.paint(this.#tint);
    if (revision !== about.revision) this.#reshaped(region);
  }

  /** @param {Region} region */
  #forget(region) {
    this.regions.delete(region.id);
    for (const thing of region.things.values()) this.#remove(thing);
    this.changed = true;
  }

  /** @param {Thing} thing */
  #remove(thing) {
    const { id } = thing.look;
    const others = this.#copies.get(id)?.filter((copy) => copy !== thing) ?? [];
    if (others.length > 0) this.#copies.set(id, others);
    else this.#copies.delete(id);
    this.#elect(id);
    this.#undress(thing);
    this.#moving.delete(thing);
    this.poses.release(thing.record);
  }

  /**
   * Of the copies of an object, shows the latest that stands on its own region's land.
   * @param {string} id
   */
  #elect(id) {
    const copies = this.#copies.get(id) ?? [];
    const chosen = copies.findLast((copy) => copy.region.holds(copy.course.position)) ?? copies.at(-1);
    if (chosen === this.things.get(id)) return;
    if (chosen) {
      this.things.set(id, chosen);
      this.#moving.add(chosen);
    } else {
      this.things.delete(id);
    }
    this.changed = true;
  }

  /** @param {Thing} thing */
  #undress(thing) {
    for (const piece of thing.pieces) this.parts.release(piece.record);
    this.perceivers.delete(thing);
    this.changed = true;
  }

  /** @param {Thing} thing */
  #dress(thing) {
    this.#undress(thing);
    if (thing.look.sight > 0) this.perceivers.add(thing);
    thing.radius = length(thing.look.half);
    thing.pieces = visibleParts(thing.look, thing.state).map((part) => {
      const { offset, rotation, scale, colours } = part;
      const record = this.parts.claim();
      const at = this.parts.edit(record);
      const { words, floats } = this.parts;
      for (let i = 0; i < 3; i++) {
        floats[at + i] = offset[i];
        floats[at + 8 + i] = scale[i];
      }
      for (let i = 0; i < 4; i++) floats[at + 4 + i] = rotation[i];
      for (let face = 0; face < FACES; face++) words[at + 11 + face] = colours[face < colours.length ? face : 0];
      words[at + 3] = thing.record;
      const shape = this.#shapes.named(part.shape, thing.region.id);
      return { part, record, shape, radius: length(scale) / 2, solid: colours.some(isSolid), clear: colours.some(isClear) };
    });
    this.#place(thing);
  }

  /** @param {Thing} thing */
  #place(thing) {
    const { rotation, position } = thing.course;
    thing.position = add(thing.heldAt ?? position, thing.region.corner);
    thing.centre = add(thing.position, rotate(rotation, thing.look.centre));
    const at = this.poses.edit(thing.record);
    this.poses.floats.set(thing.position, at);
    this.poses.words[at + 3] = this.#tint(thing);
    this.poses.floats.set(rotation, at + 4);
  }
}

/** @param {number} colour */
const isSolid = (colour) => colour >>> 24 === 255;
/** @param {number} colour */
const isClear = (colour) => colour >>> 24 > 0 && !isSolid(colour);
