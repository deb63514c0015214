// The World view: a region through an admin's camera.

import { fill, h } from "../lib/dom.js";
import { failure, loading } from "../lib/states.js";
import { Inspector } from "../world/inspector.js";
import { Link } from "../world/link.js";
import { add, distance, subtract, UP, ZERO } from "../world/math.js";
import { Navigation } from "../world/navigation.js";
import { lostNotice } from "../world/notices.js";
import { Overlays } from "../world/overlays.js";
import { search } from "../world/search.js";
import { Tags } from "../world/tags.js";
import { Viewport } from "../world/viewport.js";

/** @import { App, Region as Listed } from "../lib/app.js" */
/** @import { Vec } from "../world/math.js" */

const HINTS = {
  Orbit: "Drag to orbit · Shift-drag to pan · Scroll to zoom · Click to select",
  Fly: "W A S D to fly · Q E down and up · Drag to look · Shift for speed",
};
/** The host sends what is nearest to the eye first. It is told of moves this long, this often at most. */
const AIM_METRES = 8;
const AIM_MS = 250;

/** Where the camera was in each region, so that it is there again after a look at another view. @type {Map<string, {target: Vec, distance: number, yaw: number, pitch: number}>} */
const left = new Map();

/** @type {(root: HTMLElement, app: App) => () => void} */
export function mount(root, app) {
  const region = app.regions.find(({ name }) => name === app.region);
  if (!region) throw new Error(`there is no region “${app.region}”`);
  const view = new WorldView(app, region);
  fill(root, view.element);
  view.viewport.canvas.focus();
  return () => view.remember();
}

class WorldView {
  #hint = h("span", { class: "grow truncate" }, HINTS.Orbit);
  #count = h("span");
  /** Whether the camera has yet to be set on the ground, and then on the object that the address selects. */
  #landing = true;
  #seeking = false;
  #aimed = { eye: ZERO, at: 0 };
  #app;
  #region;
  #link;
  #navigation;
  #inspector;
  #overlays;
  #tags;

  /**
   * @param {App} app
   * @param {Listed} region
   */
  constructor(app, region) {
    this.#app = app;
    this.#region = region;
    const viewport = new Viewport(app, `The region ${region.name}. W, A, S and D move, the arrows turn, plus and minus zoom, and slash searches.`, {
      advance: (seconds) => this.#advance(seconds),
      compose: () => ({ home: this.#home, drape: this.#overlays.drape, rings: this.#overlays.rings(this.#inspector.thing) }),
      drawn: () => this.#drawn(),
    });
    this.viewport = viewport;
    viewport.scene.origin = region.cell;
    this.#tags = new Tags(viewport);
    this.#navigation = new Navigation(viewport, (thing) => this.#inspector.select(thing?.look.id));
    this.#inspector = new Inspector(app, viewport, (thing) => this.#navigation.frame(thing));
    this.#overlays = new Overlays(app, viewport, () => this.#home);
    const finder = search(app, (id) => {
      this.#seek(id);
      viewport.canvas.focus();
    });
    viewport.canvas.addEventListener("keydown", (event) => {
      if (event.key !== "/") return;
      event.preventDefault();
      finder.input.focus();
    });
    const whole = h("button", { class: "button quiet small", onclick: () => this.#showWhole() }, "Whole region");
    viewport.element.append(
      h("div", { class: "world-tools panel" }, finder.element, this.#cameraButtons(), this.#overlays.buttons, whole),
      h("div", { class: "world-foot" }, this.#overlays.legend, h("div", { class: "world-status" }, this.#hint, this.#count)),
    );
    this.element = h("div", { class: "world" }, viewport.element, this.#inspector.element);

    this.#link = new Link(app, {
      ready: () => this.#begin(),
      world: (frame) => {
        const known = this.#home;
        viewport.receive(frame);
        if (known || !this.#home) return;
        viewport.tell();
        void this.#overlays.refresh();
      },
      message: ({ topic, text }) => topic === "camera" && viewport.tell(failure("The region cannot be shown", text, () => this.#begin())),
      lost: (reason, final) => viewport.tell(lostNotice(reason, final, () => this.#link.connect())),
    });
    this.#place();
    viewport.tell(loading(`Opening ${region.name}…`));
    this.#link.connect();
  }

  remember() {
    const { target, distance, yaw, pitch } = this.viewport.camera;
    if (!this.#landing) left.set(this.#region.id, { target, distance, yaw, pitch });
  }

  get #home() {
    return this.viewport.scene.regions.get(this.#region.id);
  }

  /** @returns {[Vec, number]} a target and a distance that take in the region */
  get #whole() {
    const [x, y] = this.#region.size;
    return [[x * 0.45, y * 0.42, this.#home?.about.water ?? 20], Math.max(x, y) * 1.1];
  }

  #cameraButtons() {
    const buttons = Object.entries(HINTS).map(([name, hint]) => {
      const button = h("button", { "aria-pressed": name === "Orbit" }, name);
      button.addEventListener("click", () => {
        for (const each of buttons) each.ariaPressed = String(each === button);
        this.#navigation.flying = name === "Fly";
        this.#hint.textContent = hint;
        this.viewport.canvas.focus();
      });
      return button;
    });
    return h("div", { class: "segments", role: "group", "aria-label": "Camera" }, buttons);
  }

  /** Sets the camera by the address, or else where it was left. */
  #place() {
    const { camera } = this.viewport;
    const { params } = this.#app;
    const at = params.get("at")?.split(",").map(Number) ?? [];
    [camera.target, camera.distance] = this.#whole;
    if (at.length >= 2 && at.every((value) => Math.abs(value) < 1e6)) {
      Object.assign(camera, { target: [at[0], at[1], at[2] ?? camera.target[2]], distance: 60, pitch: -0.65 });
      this.#landing = at.length === 2;
    } else if (left.has(this.#region.id)) {
      Object.assign(camera, left.get(this.#region.id));
      this.#landing = false;
    }
    this.#seek(params.get("select") ?? "");
  }

  /** @param {string} id */
  #seek(id) {
    this.#inspector.select(id.toLowerCase());
    this.#seeking = id !== "";
    this.viewport.wake();
  }

  #showWhole() {
    const { camera, scene } = this.viewport;
    const [target, away] = this.#whole;
    camera.pitch = Math.min(camera.pitch, -0.5);
    camera.glideTo([target[0], target[1], Math.max(scene.groundAt(target) ?? 0, target[2])], away);
    this.viewport.wake();
  }

  #begin() {
    this.viewport.scene.clear();
    this.#aim();
  }

  #aim() {
    const { eye } = this.viewport.camera;
    this.#aimed = { eye, at: performance.now() };
    this.#link.send({ camera: { region: this.#region.id, eye: subtract(eye, this.#home?.corner ?? ZERO), radius: 0 } });
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { camera, scene, loaded } = this.viewport;
    const home = this.#home;
    if (this.#landing && home?.terrain) {
      this.#landing = false;
      camera.shift(UP, Math.max(scene.groundAt(camera.target) ?? 0, home.about.water) - camera.target[2]);
    }
    const { thing } = this.#inspector;
    if (this.#seeking && !this.#landing && (thing || loaded)) {
      this.#seeking = false;
      if (thing) this.#navigation.frame(thing);
    }
    if (home && distance(camera.eye, this.#aimed.eye) > AIM_METRES && performance.now() - this.#aimed.at > AIM_MS) this.#aim();
    return this.#navigation.advance(seconds);
  }

  #drawn() {
    const { scene, loaded } = this.viewport;
    const players = [...scene.perceivers].filter((thing) => thing.look.type === "player");
    this.#inspector.drawn();
    this.#tags.show([...players.map((thing) => ({ text: thing.title, at: add(thing.centre, UP, thing.look.half[2] + 0.2) })), ...this.#overlays.tags()]);
    const { size } = scene.things;
    const count = `${size.toLocaleString("en")} ${size === 1 ? "object" : "objects"}`;
    const text = this.#home ? (loaded ? count : `Loading… ${count}`) : "";
    if (this.#count.textContent !== text) this.#count.textContent = text;
  }
}
