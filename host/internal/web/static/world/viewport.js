// A canvas that shows a scene. It draws only after a change, and never before the last frame is done.

import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty } from "../lib/states.js";
import { Camera } from "./camera.js";
import { add, distance } from "./math.js";
import { Pace } from "./pace.js";
import { pick } from "./pick.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";
import { Shapes } from "./shapes.js";
import { Terrain } from "./terrain.js";

/** @import { App } from "../lib/app.js" */
/** @import { Vec } from "./math.js" */
/** @import { Shot } from "./renderer.js" */
/** @import { Region } from "./scene.js" */
/**
 * @typedef {object} Director
 * @property {(seconds: number) => boolean} advance moves the camera, and says whether it did
 * @property {() => Pick<Shot, "home" | "drape" | "rings"> & {room?: number}} compose
 * @property {() => void} drawn
 */

/** After this long with no change, a picture that was drawn in haste is drawn again in full. */
const REST_MS = 600;
const RETRY_MS = 3000;
const MOST_PIXELS = 4_000_000;

export class Viewport {
  camera = new Camera();
  lens = this.camera.lens(1, () => undefined);
  /** In CSS pixels. */
  width = 1;
  height = 1;
  canvas;
  notice = h("div", { class: "world-notice panel", hidden: true });
  element;
  scene;
  shapes;
  /** @type {Renderer | undefined} */
  #renderer;
  /** @type {Pace | undefined} */
  #pace;
  #hurriedUntil = 0;
  #frames = 0;
  #stale = false;
  #request = 0;
  #restTimer = 0;
  #resting = false;
  #stepped = 0;
  #app;
  #director;

  /**
   * @param {App} app
   * @param {string} label says what the canvas is, and its keys
   * @param {Director} director
   */
  constructor(app, label, director) {
    this.#app = app;
    this.#director = director;
    this.canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.element = h("div", { class: "world-viewport" }, this.canvas, this.notice);
    this.shapes = new Shapes((path, init) => app.api.fetch(path, { ...init, signal: app.signal }), () => this.redraw());
    this.scene = new Scene(this.shapes, (region) => this.#survey(region));
    const gl = this.canvas.getContext("webgl2", { alpha: false, powerPreference: "high-performance" });
    const equip = () => {
      if (!gl) return;
      this.#renderer = new Renderer(gl);
      this.#pace = new Pace(gl);
      this.redraw();
    };
    if (gl) equip();
    else this.canvas.after(empty("This browser cannot draw the world", "It needs WebGL 2. Turn on graphics acceleration, or try another browser."));

    this.canvas.addEventListener("webglcontextlost", (event) => {
      if (!app.signal.aborted) event.preventDefault(); // which asks for it back
      this.#renderer = this.#pace = undefined;
    });
    this.canvas.addEventListener("webglcontextrestored", equip);
    const sizes = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.max(contentRect.width, 1);
      this.height = Math.max(contentRect.height, 1);
      this.redraw();
    });
    sizes.observe(this.element);
    app.signal.addEventListener("abort", () => {
      sizes.disconnect();
      cancelAnimationFrame(this.#request);
      gl?.getExtension("WEBGL_lose_context")?.loseContext();
    });
  }

  /** Whether all that was in view at first has come. */
  get loaded() {
    const regions = [...this.scene.regions.values()];
    return regions.length > 0 && regions.every((region) => region.loaded && region.terrain);
  }

  /** @param {ArrayBuffer} frame */
  receive(frame) {
    const { loaded } = this;
    this.scene.apply(frame, performance.now() / 1000);
    if (loaded !== this.loaded) this.#stale = true;
    if (this.#stale || this.scene.changed || this.scene.moving) this.wake();
  }

  /** @param {Node} [content] is shown over the picture */
  tell(content) {
    fill(this.notice, content);
    this.notice.hidden = !content;
  }

  redraw() {
    this.#stale = true;
    this.wake();
  }

  /** Looks for changes at the next chance to draw. */
  wake() {
    if (!this.#app.signal.aborted) this.#request ||= requestAnimationFrame((now) => this.#step(now));
  }

  /** @param {MouseEvent} event */
  rayAt(event) {
    const { x, y } = this.canvas.getBoundingClientRect();
    return this.lens.ray((2 * (event.x - x)) / this.width - 1, 1 - (2 * (event.y - y)) / this.height);
  }

  /** @param {MouseEvent} event */
  pick(event) {
    const along = this.rayAt(event);
    const hit = pick(this.scene, this.shapes, this.lens.eye, along, this.lens.volume.far);
    return hit && { thing: hit.thing, point: add(this.lens.eye, along, hit.away) };
  }

  /**
   * Where a point is on the canvas, in CSS pixels, and how far ahead it is.
   * @type {(point: Vec) => Vec}
   */
  onScreen(point) {
    const [x, y, depth] = this.lens.project(point);
    return [((1 + x) / 2) * this.width, ((1 - y) / 2) * this.height, depth];
  }

  /** @param {Region} region */
  async #survey(region) {
    const { revision } = region.about;
    const { api, signal, toast } = this.#app;
    const wanted = () => !signal.aborted && this.scene.regions.get(region.id) === region && region.about.revision === revision;
    this.shapes.prepare(region.id);
    for (let tries = 0; wanted(); tries++) {
      try {
        const heights = await (await api.fetch(`/regions/${region.id}/heights`, { signal })).arrayBuffer();
        if (wanted()) region.terrain = new Terrain(heights);
        return this.redraw();
      } catch (error) {
        if (wanted() && tries === 0) toast(`The terrain could not be loaded. ${messageOf(error)}`, "error");
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
  }

  /** @param {number} now */
  #step(now) {
    this.#request = 0;
    if (this.#pace?.ready(now) === false) return this.wake();
    const seconds = this.#stepped ? Math.min((now - this.#stepped) / 1000, 0.5) : 1 / 60;
    const seen = this.scene.advance(performance.now() / 1000, this.lens);
    const steered = this.#director.advance(seconds);
    const changed = seen || steered || this.scene.changed || this.#stale;
    if (changed || this.#resting) this.#draw(now, !changed);
    this.#stepped = changed || this.scene.moving ? now : 0;
    if (this.#stepped || this.#pace?.pending) this.wake();
  }

  /** @type {(now: number, atRest: boolean) => void} */
  #draw(now, atRest) {
    const { canvas, scene, shapes, camera, width, height, lens: before } = this;
    const [pace, renderer] = [this.#pace, this.#renderer];
    const { room, ...shot } = this.#director.compose();
    const lens = camera.lens(width / height, (place) => scene.groundAt(place), room);
    this.lens = lens;
    this.#stale = scene.changed = this.#resting = false;
    if (!this.loaded || shapes.busy || distance(lens.eye, before.eye) > 0.01 || distance(lens.forward, before.forward) > 0) this.#hurriedUntil = now + REST_MS;
    clearTimeout(this.#restTimer);
    if (pace && renderer) {
      const coarse = pace.crawling && !atRest && now < this.#hurriedUntil;
      const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / width / height)) / (coarse ? 2 : 1);
      const [across, down] = [Math.ceil(width * density), Math.ceil(height * density)];
      if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
      renderer.draw(scene, shapes, { ...shot, lens, reach: distance(lens.eye, camera.target), budget: pace.budget(atRest) });
      pace.submit(now, renderer.seen.vertices);
      shapes.request();
      this.#report(renderer);
      if (!atRest && (coarse || renderer.seen.detail < 1) && this.loaded) this.#restTimer = setTimeout(() => this.#rest(), REST_MS);
    }
    this.#director.drawn();
  }

  #rest() {
    this.#resting = true;
    this.wake();
  }

  /**
   * Puts the frame's figures where tests and curious people can read them.
   * @param {Renderer} renderer
   */
  #report({ calls, seen }) {
    const { canvas, scene, shapes } = this;
    const figures = { frames: ++this.#frames, calls, objects: scene.things.size, parts: seen.list.count, vertices: seen.vertices, detail: seen.detail.toFixed(2) };
    Object.assign(canvas.dataset, figures, { complete: this.loaded && !shapes.busy });
  }
}
