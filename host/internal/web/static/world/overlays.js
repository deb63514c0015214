// What can be laid over the World view: the state of bodies, perception, parcels and cost.

import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { State } from "./decode.js";
import { add, distance } from "./math.js";
import { MOST_RINGS } from "./shaders.js";

/** @import { App } from "../lib/app.js" */
/** @import { Region, Thing } from "./scene.js" */
/** @import { Tag } from "./tags.js" */
/** @import { Viewport } from "./viewport.js" */
/** @typedef {{name: string, inside: number[], rings: number[][][]}} Parcel */
/** @typedef {{cell_size: number, cells: {x: number, y: number, ms: number}[]}} Heat */

const TITLES = { bodies: "Bodies", perception: "Perception", parcels: "Parcels", cost: "Cost" };
const BODIES = [
  { state: State.awake, name: "awake", colour: "#ff7a1a" },
  { state: State.asleep, name: "asleep", colour: "#3d7bff" },
  { state: State.kinematic, name: "kinematic", colour: "#19c2b0" },
];
const PARCELS = ["#ffd23f", "#ff6b8b", "#4cc9ff", "#b58cff", "#ff9d4d", "#4dffd0"];
const HEAT = ["#ffe66d", "#ffb84a", "#ff8636", "#f4502f", "#d01641"];
const COST_WINDOW = "5s";
const POLL_MS = 2000;
const PICTURE_SIZE = 1024;

/** @type {(colour: string, opacity: number) => number} */
const tintOf = (colour, opacity) => [1, 3, 5].reduce((word, at, i) => word | (Number.parseInt(colour.slice(at, at + 2), 16) << (8 * i)), opacity << 24);
const BODY_TINTS = BODIES.map(({ colour }) => tintOf(colour, 255));
const FADED = tintOf("#d8d8d8", 215);
/** @param {number} share of the greatest cost */
const heatOf = (share) => HEAT[Math.min(Math.floor(share * HEAT.length), HEAT.length - 1)];
/** @param {number} ms */
const time = (ms) => `${Number(ms.toPrecision(2))} ms`;
/** @type {(colours: string[], text: string) => HTMLElement} */
const key = (colours, text) => h("span", { class: "row" }, h("span", { class: "world-swatch" }, colours.map((background) => h("i", { style: { background } }))), text);

export class Overlays {
  legend = h("div", { class: "world-legend panel small", hidden: true });
  buttons;
  /** @type {{picture: HTMLCanvasElement, region: Region} | undefined} */
  drape;
  /** @type {Set<string>} */
  #on;
  /** @type {Parcel[]} */
  #parcels = [];
  /** @type {Heat | undefined} */
  #heat;
  /** @type {Map<string, number>} */
  #costTints = new Map();
  #problem = "";
  #timer = 0;
  #asking = new AbortController();
  #app;
  #viewport;
  #home;

  /**
   * @param {App} app
   * @param {Viewport} viewport
   * @param {() => Region | undefined} home
   */
  constructor(app, viewport, home) {
    this.#app = app;
    this.#viewport = viewport;
    this.#home = home;
    this.#on = new Set(app.params.get("overlay")?.split(","));
    const buttons = Object.entries(TITLES).map(([name, title]) => {
      const button = h("button", { "aria-pressed": this.#on.has(name) }, title);
      button.addEventListener("click", () => {
        if (!this.#on.delete(name)) this.#on.add(name);
        button.ariaPressed = String(this.#on.has(name));
        this.#restyle();
        void this.refresh();
      });
      return button;
    });
    this.buttons = h("div", { class: "segments world-toggles", role: "group", "aria-label": "Overlays" }, buttons);
  }

  /** @param {Thing | undefined} selected */
  rings(selected) {
    if (!this.#on.has("perception")) return [];
    const { scene, camera } = this.#viewport;
    const all = selected?.look.sight ? [selected] : [...scene.perceivers].filter((thing) => scene.things.get(thing.look.id) === thing);
    const byDistance = all.map((thing) => ({ thing, away: distance(thing.position, camera.target) })).sort((a, b) => a.away - b.away);
    return byDistance.slice(0, MOST_RINGS).map(({ thing }) => [...thing.position, thing.look.sight]);
  }

  /** @returns {Tag[]} */
  tags() {
    const region = this.#home();
    if (!region || !this.#on.has("parcels")) return [];
    return this.#parcels.map(({ name, inside: [x, y] }) => {
      const height = Math.max(region.terrain?.heightAt(x, y) ?? 0, region.about.water);
      return { text: name || "(no name)", at: add(region.corner, [x, y, height]), kind: "place" };
    });
  }

  /** Fetches what the overlays that are on need, and goes on doing so. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
    const signal = AbortSignal.any([this.#asking.signal, this.#app.signal]);
    const get = (/** @type {string} */ path) => this.#app.api.get(`/regions/${encodeURIComponent(this.#app.region)}${path}`, signal);
    const facts = () => JSON.stringify([this.#parcels, this.#heat, [...this.#costTints], this.#problem]);
    const before = facts();
    try {
      if (this.#on.has("parcels") && !document.hidden) this.#parcels = (await get("/outlines")).parcels;
      if (this.#on.has("cost") && !document.hidden) {
        /** @type {[Heat, {linksets: {id: string, ms: number}[]}]} */
        const [heat, { linksets }] = await Promise.all([get(`/profile/heat?window=${COST_WINDOW}`), get(`/profile/blame?window=${COST_WINDOW}&limit=200`)]);
        this.#heat = { cell_size: heat.cell_size, cells: heat.cells.filter((cell) => cell.ms > 0) };
        this.#costTints = new Map(linksets.filter(({ ms }) => ms > 0).map(({ id, ms }) => [id, tintOf(heatOf(ms / linksets[0].ms), 255)]));
      }
      this.#problem = "";
    } catch (error) {
      this.#problem = messageOf(error);
    }
    if (signal.aborted) return;
    if (facts() !== before || this.legend.hidden || this.drape?.region !== this.#home()) this.#restyle();
    if (this.#on.has("parcels") || this.#on.has("cost")) this.#timer = setTimeout(() => this.refresh(), POLL_MS);
  }

  #restyle() {
    const [bodies, perception, parcels, cost] = Object.keys(TITLES).map((name) => this.#on.has(name));
    const region = this.#home();
    this.drape = region && (parcels || cost) ? { region, picture: this.#picture(region) } : undefined;
    this.#viewport.scene.paint((thing) => {
      const body = bodies ? BODY_TINTS[BODIES.findIndex(({ state }) => thing.state & state)] : undefined;
      return (cost ? this.#costTints.get(thing.look.id) : undefined) ?? body ?? (bodies || cost ? FADED : 0);
    });
    this.#viewport.redraw();
    const [worst] = this.#heat?.cells ?? [];
    fill(this.legend,
      bodies && h("div", { class: "row wrap" }, BODIES.map(({ name, colour }) => key([colour], name))),
      perception && key(["#dc9cff"], `Sight of the selected object, or of the ${MOST_RINGS} nearest that perceive`),
      parcels && key(PARCELS.slice(0, 3), this.#parcels.length === 1 ? "1 parcel" : `${this.#parcels.length} parcels`),
      cost && key(HEAT, worst ? `Up to ${time(worst.ms)} a tick in a ${this.#heat?.cell_size} m cell, over the last ${COST_WINDOW}` : `No cost in the last ${COST_WINDOW}`),
      (parcels || cost) && this.#problem !== "" && h("span", { class: "danger" }, this.#problem));
    this.legend.hidden = !this.legend.firstChild;
  }

  /** @param {Region} region */
  #picture({ about: { size } }) {
    const picture = h("canvas", { width: PICTURE_SIZE, height: PICTURE_SIZE });
    const pen = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d", { willReadFrequently: true }));
    pen.scale(PICTURE_SIZE / size[0], PICTURE_SIZE / size[1]);
    pen.lineWidth = (8 * Math.max(...size)) / PICTURE_SIZE;
    for (const [i, { rings }] of this.#on.has("parcels") ? this.#parcels.entries() : []) {
      const path = new Path2D(rings.map((ring) => `M${ring.join("L")}Z`).join(""));
      pen.save();
      pen.clip(path);
      pen.fillStyle = pen.strokeStyle = PARCELS[i % PARCELS.length];
      pen.stroke(path);
      pen.globalAlpha = 0.1;
      pen.fill(path);
      pen.restore();
    }
    const { cells = [], cell_size: side = 0 } = (this.#on.has("cost") && this.#heat) || {};
    for (const { x, y, ms } of cells) {
      pen.fillStyle = heatOf(ms / cells[0].ms);
      pen.globalAlpha = 0.15 + (0.45 * ms) / cells[0].ms;
      pen.fillRect(x, y, side, side);
    }
    return picture;
  }
}
