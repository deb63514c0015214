import { h } from "../lib/dom.js";

/** @import { Vec } from "./math.js" */
/** @import { Viewport } from "./viewport.js" */
/** @typedef {{text: string, at: Vec, kind?: string}} Tag */

const MOST_TAGS = 40;
const TAG_HEIGHT = 22;
const LETTER_WIDTH = 7;
const WIDEST = 220;

/** Texts that hover at places in the world. */
export class Tags {
  element = h("div", { class: "world-tags" });

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    viewport.canvas.after(this.element);
  }

  /** @param {Tag[]} tags a tag is left out where it would cover an earlier one */
  show(tags) {
    const { viewport, element } = this;
    /** @type {{x: number, y: number, half: number}[]} */
    const shown = [];
    for (const { text, at, kind = "" } of tags) {
      if (shown.length === MOST_TAGS) break;
      const [x, y] = viewport.onScreen(at);
      const half = Math.min(LETTER_WIDTH * (text.length + 2), WIDEST) / 2;
      if (!viewport.lens.sees(at, 0) || shown.some((other) => Math.abs(other.y - y) < TAG_HEIGHT && Math.abs(other.x - x) < half + other.half)) continue;
      const span = /** @type {HTMLElement} */ (element.children[shown.length] ?? element.appendChild(h("span")));
      if (span.textContent !== text) span.textContent = text;
      span.className = kind;
      span.style.translate = `calc(${Math.round(x)}px - 50%) calc(${Math.round(y)}px - 100%)`;
      shown.push({ x, y, half });
    }
    while (element.children.length > shown.length) element.lastChild?.remove();
  }
}
