// The panel of the selected object: its parts and its namespaces, which can be edited.

import { ApiError, isOutage, messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { failure, loading } from "../lib/states.js";
import { State } from "./decode.js";
import { field, kindOf } from "./fields.js";
import { Handles } from "./handles.js";

/** @import { App } from "../lib/app.js" */
/** @import { Field } from "./fields.js" */
/** @import { Thing } from "./scene.js" */
/** @import { Viewport } from "./viewport.js" */
/**
 * @typedef {object} Details
 * @property {string} id
 * @property {string} name
 * @property {string} [label]
 * @property {string} template
 * @property {string} state
 * @property {boolean} persistent
 * @property {string | null} parent
 * @property {string[]} [children]
 * @property {{id: string, link: number, label: string}[]} [parts]
 * @property {Record<string, Record<string, unknown>>} [namespaces]
 */

const POLL_MS = 1000;
const MOST_ROWS = 300;
const KINDS = ["box", "cylinder", "prism", "sphere", "torus", "tube", "ring", "sculpt", "mesh", "tree", "grass"];
const FIRST_KEYS = ["label", "position", "rotation", "scale", "shape", "physical", "phantom"];
const FIRST_NAMESPACES = ["world", "physics"];
const FIXED = ["world.instance", "world.parts", "physics.asleep", "avatar.on_ground", "avatar.standing_on", "path.elapsed"];
/** The keys that an owner may set, as in package permit, with none listed where all may be. The host decides. @type {Record<string, string[]>} */
const OWNERS_KEYS = {
  world: ["name", "label", "position", "rotation", "scale", "shape", "prim", "mesh", "materials"],
  physics: ["physical", "phantom", "temporary", "angular_velocity", "buoyancy", "gravity", "locked_axes", "material", "shape_type", "density", "friction", "restitution"],
  animation: [],
  light: [],
  sound: [],
};

/** @type {(values: object, first: string[]) => string[]} */
const ordered = (values, first) => [...new Set([...first.filter((key) => key in values), ...Object.keys(values)])];

/** @param {number} state */
const motionOf = (state) => (state & State.awake ? "awake" : state & State.asleep ? "asleep" : state & State.kinematic ? "kinematic" : "static");

export class Inspector {
  element = h("aside", { class: "world-inspector panel", "aria-label": "Selected object", hidden: true });
  /** The id of the object, or empty. */
  id = "";
  #title = h("h2", { class: "truncate grow" });
  #badges = h("div", { class: "row wrap" });
  #problem = h("p", { class: "notice danger small", role: "alert", hidden: true });
  #actions = h("div", { class: "row" });
  #body = h("div", { class: "world-inspector-body" });
  /** @type {Map<string, Field>} */
  #fields = new Map();
  /** What the body was built for. While that stays the same, only values are written, and the focus is kept. */
  #layout = "";
  #open = new Set(["world"]);
  #asking = new AbortController();
  #timer = 0;
  /** The id for each change that is under way. The last to end reads the object again. @type {string[]} */
  #sending = [];
  #app;
  #viewport;
  #handles;
  #frame;

  /**
   * @param {App} app
   * @param {Viewport} viewport
   * @param {(thing: Thing) => void} [frame] takes the camera to a thing
   */
  constructor(app, viewport, frame) {
    this.#app = app;
    this.#viewport = viewport;
    this.#frame = frame;
    this.#handles = new Handles(viewport, (position) => this.#set("world", "position", position));
    const close = h("button", { class: "button quiet small", "aria-label": "Close", onclick: () => this.#close() }, "✕");
    fill(this.element, h("div", { class: "panel-head" }, this.#title, close), h("div", { class: "panel-body stack" }, this.#badges, this.#actions, this.#problem), this.#body);
    for (const each of [this.element, viewport.canvas]) each.addEventListener("keydown", (event) => /** @type {KeyboardEvent} */ (event).key === "Escape" && this.#close());
    app.signal.addEventListener("abort", () => this.#stop());
  }

  get thing() {
    return this.#viewport.scene.things.get(this.id);
  }

  get #editable() {
    return this.#app.user.role === "admin" || !((this.thing?.state ?? 0) & State.avatar);
  }

  select(id = "") {
    if (id === this.id) return;
    // A field that is being edited saves on losing the focus, which must be to its own object.
    if (this.element.contains(document.activeElement)) this.#viewport.canvas.focus();
    this.#stop();
    this.id = id;
    this.#layout = "";
    this.element.hidden = !id;
    this.#problem.hidden = true;
    this.#title.textContent = this.thing?.title ?? "";
    fill(this.#badges);
    fill(this.#actions);
    fill(this.#body, loading());
    this.#viewport.redraw();
    if (id) void this.#refresh();
  }

  drawn() {
    this.#handles.show(this.thing, this.#editable);
  }

  #close() {
    this.select();
    this.#viewport.canvas.focus();
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
  }

  get #path() {
    return `/objects/${encodeURIComponent(this.id)}`;
  }

  async #refresh() {
    this.#stop();
    const { signal } = this.#asking;
    try {
      if (!document.hidden || !this.#layout) this.#show(await this.#app.api.get(this.#path, signal));
    } catch (error) {
      if (signal.aborted) return;
      if (!isOutage(error)) {
        const gone = error instanceof ApiError && [404, 410].includes(error.status);
        this.#layout = "";
        fill(this.#badges);
        fill(this.#actions);
        return fill(this.#body, failure(gone ? "This object is gone" : "This object cannot be shown", error, () => this.#refresh()));
      }
    }
    this.#timer = setTimeout(() => this.#refresh(), POLL_MS);
  }

  /** @type {(method: string, path: string, body?: unknown) => Promise<unknown>} undefined after a refusal, which is shown */
  async #send(method, path, body) {
    const { id } = this;
    this.#stop();
    this.#problem.hidden = true;
    this.#sending.push(id);
    try {
      return await this.#app.api.send(method, this.#path + path, body);
    } catch (error) {
      if (id !== this.id) return void this.#app.toast(messageOf(error), "error");
      this.#problem.textContent = messageOf(error);
      this.#problem.hidden = false;
      return undefined;
    } finally {
      this.#sending.splice(this.#sending.indexOf(id), 1);
    }
  }

  /** @type {(namespace: string, key: string, value: unknown) => Promise<boolean>} */
  async #set(namespace, key, value) {
    const answer = await this.#send("PATCH", "/properties", { [namespace]: { [key]: value } });
    if (this.id && !this.#sending.includes(this.id) && !this.#app.signal.aborted) void this.#refresh();
    return answer !== undefined;
  }

  async #delete() {
    const [id, title] = [this.id, this.#title.textContent];
    const answer = await this.#send("DELETE", "");
    if (answer !== undefined) this.#app.toast(answer === null ? `“${title}” was deleted.` : `A behaviour of “${title}” has delayed its deletion.`);
    if (id !== this.id || this.#app.signal.aborted) return;
    if (answer === null) return this.#close();
    this.#offer();
    await this.#refresh();
  }

  #offer() {
    const frame = this.#frame;
    const button = (/** @type {string} */ text, /** @type {() => unknown} */ onclick, kind = "") => h("button", { class: `button small ${kind}`, onclick }, text);
    const confirm = () => {
      const keep = button("Keep it", () => this.#offer());
      fill(this.#actions, button("Delete for good", () => this.#delete(), "danger"), keep);
      keep.focus();
    };
    fill(this.#actions, frame && this.thing && button("Zoom to", () => this.thing && frame(this.thing)), this.#editable && button("Delete", confirm, "danger"));
  }

  /** @param {Details} details */
  #show(details) {
    const { thing } = this;
    const namespaces = details.namespaces ?? {};
    this.#title.textContent = this.#title.title = details.label || details.name;
    const badges = [thing ? motionOf(thing.state) : details.state, details.persistent ? "persistent" : "not saved", details.template];
    fill(this.#badges, badges.filter(Boolean).map((text) => h("span", { class: "badge muted" }, text)));
    const kinds = Object.entries(namespaces).map(([name, values]) => [name, Object.entries(values ?? {}).map(([key, value]) => [key, kindOf(value)])]);
    const layout = JSON.stringify([kinds, details.parts, details.parent, details.children, Boolean(thing)]);
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#fields.clear();
      this.#offer();
      const sections = ordered(namespaces, FIRST_NAMESPACES).map((name) => this.#namespace(name, namespaces[name] ?? {}));
      fill(this.#body, this.#linkset(details), sections, this.#family(details), h("p", { class: "panel-body mono muted" }, details.id));
    }
    for (const [name, values] of Object.entries(namespaces)) {
      for (const [key, value] of Object.entries(values ?? {})) this.#fields.get(`${name}.${key}`)?.show(value);
    }
  }

  /** @type {(name: string, count: number, content: Node) => HTMLElement} */
  #section(name, count, content) {
    const section = h("details", { open: this.#open.has(name) }, h("summary", null, name, h("span", { class: "muted small" }, count)), content);
    section.addEventListener("toggle", () => this.#open[section.open ? "add" : "delete"](name));
    return section;
  }

  /** @type {(namespace: string, values: Record<string, unknown>) => HTMLElement} */
  #namespace(namespace, values) {
    const allowed = Object.hasOwn(OWNERS_KEYS, namespace) ? OWNERS_KEYS[namespace] : undefined;
    const rows = ordered(values, FIRST_KEYS).map((key) => {
      const name = `${namespace}.${key}`;
      const writable = this.#editable && !FIXED.includes(name) && (this.#app.user.role === "admin" || allowed?.length === 0 || allowed?.includes(key));
      const editor = field(name, values[key], writable ? (value) => this.#set(namespace, key, value) : undefined);
      this.#fields.set(name, editor);
      return [h("span", { class: "muted truncate", title: key }, key), editor.element];
    });
    return this.#section(namespace, rows.length, h("div", { class: "world-properties" }, rows));
  }

  /** @param {Details} details */
  #linkset({ parts = [] }) {
    const looks = this.thing?.look.parts ?? [];
    const rows = parts.slice(0, MOST_ROWS).map(({ link, label, id }, i) => {
      const { shape = "", scale = [] } = looks[i] ?? {};
      const cells = [link, label, KINDS[Number.parseInt(shape.slice(0, 2), 16)], scale.map((side) => Number(side.toFixed(2))).join(" × ")];
      return h("tr", { title: id }, cells.map((text, column) => h("td", { class: column === 1 ? null : "number muted" }, text)));
    });
    if (parts.length > MOST_ROWS) rows.push(h("tr", null, h("td", { colspan: 4, class: "muted" }, `and ${parts.length - MOST_ROWS} more`)));
    return parts.length > 0 && this.#section("linkset", parts.length, h("table", { class: "table" }, h("tbody", null, rows)));
  }

  /** @param {Details} details */
  #family({ parent, children = [] }) {
    const row = (/** @type {string} */ role, /** @type {string} */ id) => [
      h("span", { class: "muted" }, role),
      h("button", { class: "button quiet small mono", onclick: () => this.select(id) }, id.slice(0, 18), "…"),
    ];
    const rows = [...(parent ? [row("parent", parent)] : []), ...children.slice(0, MOST_ROWS).map((id) => row("child", id))];
    return rows.length > 0 && this.#section("family", rows.length, h("div", { class: "world-properties" }, rows));
  }
}
