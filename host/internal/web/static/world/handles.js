// The box around the selected object, and an arrow on each axis to drag it by.

import { add, dot, rotate, subtract } from "./math.js";

/** @import { Vec } from "./math.js" */
/** @import { Thing } from "./scene.js" */
/** @import { Viewport } from "./viewport.js" */

/** @type {Vec[]} */
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const ARROW_PIXELS = 80;
/** Long enough for the stream to bring a move that the API has accepted. */
const SETTLE_MS = 400;

/** @type {(tag: string, name: string) => SVGElement} */
function svg(tag, name) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.setAttribute("class", name);
  return element;
}

export class Handles {
  #element = svg("svg", "world-handles");
  #box = svg("path", "box");
  #arrows = ["x", "y", "z"].map((axis) => svg("g", `arrow ${axis}`));
  /** @type {Thing | undefined} */
  #thing;
  #settling = 0;
  #viewport;
  #move;

  /**
   * @param {Viewport} viewport
   * @param {(position: Vec) => Promise<unknown>} move
   */
  constructor(viewport, move) {
    this.#viewport = viewport;
    this.#move = move;
    this.#element.append(this.#box, ...this.#arrows);
    viewport.canvas.after(this.#element);
    for (const [axis, arrow] of this.#arrows.entries()) {
      arrow.append(svg("path", "grip"), svg("path", "line"));
      arrow.addEventListener("pointerdown", (event) => this.#drag(arrow, AXES[axis], event));
    }
  }

  /** @type {(thing: Thing | undefined, movable: boolean) => void} */
  show(thing, movable) {
    if (thing !== this.#thing && this.#thing?.heldAt) this.#hold(this.#thing);
    this.#thing = thing;
    this.#box.setAttribute("d", thing ? this.#outline(thing) : "");
    for (const [axis, arrow] of this.#arrows.entries()) {
      for (const path of arrow.children) path.setAttribute("d", thing && movable ? this.#arrow(thing.position, AXES[axis]) : "");
    }
  }

  /** @param {Thing} thing */
  #outline({ centre, look: { half }, course }) {
    const corners = Array.from({ length: 8 }, (_, i) =>
      this.#viewport.onScreen(add(centre, rotate(course.rotation, [i & 1 ? half[0] : -half[0], i & 2 ? half[1] : -half[1], i & 4 ? half[2] : -half[2]]))),
    );
    const edges = corners.flatMap((from, i) => [1, 2, 4].filter((bit) => !(i & bit)).map((bit) => [from, corners[i | bit]]));
    return edges.map(([a, b]) => (a[2] > 0.1 && b[2] > 0.1 ? `M${a[0]} ${a[1]}L${b[0]} ${b[1]}` : "")).join("");
  }

  /** @type {(from: Vec, axis: Vec) => string} */
  #arrow(from, axis) {
    const { lens, height } = this.#viewport;
    const [x, y, depth] = this.#viewport.onScreen(from);
    const [tipX, tipY] = this.#viewport.onScreen(add(from, axis, (2 * ARROW_PIXELS * depth * lens.volume.height) / height));
    const size = Math.hypot(tipX - x, tipY - y);
    if (depth < 0.1 || size < 16) return "";
    const [u, v] = [(6 * (tipX - x)) / size, (6 * (tipY - y)) / size];
    return `M${x} ${y}L${tipX} ${tipY}l${-v} ${u}l${2.5 * u + v} ${2.5 * v - u}l${v - 2.5 * u} ${-u - 2.5 * v}L${tipX} ${tipY}`;
  }

  /** @type {(thing: Thing, place?: Vec) => void} */
  #hold(thing, place) {
    this.#viewport.scene.hold(thing, place);
    this.#viewport.redraw();
  }

  /** @type {(arrow: SVGElement, axis: Vec, first: PointerEvent) => void} */
  #drag(arrow, axis, first) {
    const thing = this.#thing;
    if (!thing || first.button !== 0) return;
    const viewport = this.#viewport;
    const [origin, start] = [thing.position, subtract(thing.position, thing.region.corner)];
    /** Metres to the point of the axis that is nearest to the pointer's ray. */
    const along = (/** @type {PointerEvent} */ event) => {
      const [ray, to] = [viewport.rayAt(event), subtract(viewport.lens.eye, origin)];
      return (dot(to, axis) - dot(to, ray) * dot(ray, axis)) / Math.max(1 - dot(ray, axis) ** 2, 0.01);
    };
    const grip = along(first);
    const dragging = new AbortController();
    const { signal } = dragging;
    /** @type {Vec | undefined} */
    let place;
    clearTimeout(this.#settling);
    arrow.setPointerCapture(first.pointerId);
    arrow.addEventListener("pointermove", (event) => {
      place = add(start, axis, Math.round((along(event) - grip) * 100) / 100);
      this.#hold(thing, place);
    }, { signal });
    arrow.addEventListener("lostpointercapture", async () => {
      dragging.abort();
      viewport.canvas.focus();
      if (place && this.#thing === thing) await this.#move(place);
      this.#settling = setTimeout(() => this.#hold(thing), SETTLE_MS);
    }, { signal });
  }
}
