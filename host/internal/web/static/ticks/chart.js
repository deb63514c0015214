import { painted } from "../lib/canvas.js";
import { cssValue, fill, h } from "../lib/dom.js";
import { count, ms } from "../lib/format.js";

/** @import { Tick } from "./types.js" */

const keptTicks = 512;
const barWidth = 4;
const margin = { left: 56, right: 16, top: 22, bottom: 24 };

/**
 * The variable that has the colour of the system at a place in the schedule.
 * @param {number} index
 */
export function seriesColor(index) {
  return `--series-${index % 10}`;
}

/**
 * The smallest of 1, 2 and 5 times a power of ten that is at least a value.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** A bar for each tick, stacked by system. It holds still under the pointer, so that a bar can be hit. */
export class Chart {
  /** @type {Tick[]} */
  ticks = [];
  /** @type {Tick[]} */
  shown = [];
  budget = 0;
  /** Whether the axis reaches the budget even if every tick is far below it. */
  wholeBudget = false;
  selected = 0;
  /** @type {number | null} */
  pointer = null;
  readout = h("span", { class: "muted small truncate" });
  canvas = h("canvas", { class: "chart", tabindex: 0, role: "img", "aria-label": "Time of each tick, by system. The left and right arrows choose a tick." });

  /**
   * @param {AbortSignal} signal
   * @param {(tick: number) => void} select is given 0 for none
   */
  constructor(signal, select) {
    const { canvas } = this;
    this.repaint = painted(canvas, signal, (pen, width, height) => this.paint(pen, width, height));
    canvas.onpointermove = canvas.onpointerleave = (event) => {
      this.pointer = event.type === "pointermove" ? event.offsetX : null;
      this.repaint();
    };
    canvas.onclick = (event) => select(this.tickAt(event.offsetX)?.tick ?? 0);
    canvas.onkeydown = (event) => {
      const at = this.shown.findIndex((tick) => tick.tick === this.selected);
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) select(this.shown.at(at < 0 ? -1 : Math.max(at + step, 0))?.tick ?? this.selected);
      else if (event.key === "Escape") select(0);
      if (step) event.preventDefault();
    };
  }

  /**
   * @param {Tick[]} ticks
   * @param {number} budget
   */
  add(ticks, budget) {
    const restarted = ticks.length > 0 && ticks[0].tick <= (this.ticks.at(-1)?.tick ?? 0);
    this.ticks = [...(restarted ? [] : this.ticks), ...ticks].slice(-keptTicks);
    this.budget = budget;
    this.repaint();
  }

  /** @param {number} x */
  tickAt(x) {
    return this.shown[this.shown.length - Math.ceil((this.canvas.clientWidth - margin.right - x) / barWidth)];
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const right = width - margin.right;
    const bottom = height - margin.bottom;
    if (this.pointer === null || this.shown.length === 0) this.shown = this.ticks.slice(-Math.floor((right - margin.left) / barWidth));
    const peak = Math.max(0.01, ...this.shown.map((tick) => tick.ms));
    const top = 1.05 * (this.wholeBudget || peak > this.budget / 4 ? Math.max(peak, this.budget) : peak);
    const yOf = (/** @type {number} */ time) => bottom - (time / top) * (bottom - margin.top);
    const [muted, border, danger, text] = ["--muted", "--border", "--danger", "--text"].map(cssValue);
    const colors = Array.from({ length: 10 }, (_, i) => cssValue(seriesColor(i)));
    const pointed = this.pointer === null ? undefined : this.tickAt(this.pointer);

    pen.textAlign = "right";
    for (let line = 0, step = roundUp(top / 5); line * step <= top; line++) {
      const y = Math.round(yOf(line * step));
      pen.fillStyle = border;
      pen.fillRect(margin.left, y, right - margin.left, 1);
      pen.fillStyle = muted;
      pen.fillText(`${Number((line * step).toPrecision(3))} ms`, margin.left - 6, y + 4);
    }

    pen.textAlign = "center";
    for (const [i, tick] of this.shown.entries()) {
      const x = right - (this.shown.length - i) * barWidth;
      if (tick === pointed || tick.tick === this.selected) {
        pen.fillStyle = tick === pointed ? border : text;
        pen.fillRect(x + 1, margin.top, 1, bottom - margin.top);
      }
      // In whole pixels, since slivers would blend to grey. A bar of less than one has its culprit's colour.
      pen.fillStyle = colors[tick.systems.findIndex((system) => system.name === tick.culprit) % colors.length] ?? muted;
      pen.fillRect(x, bottom - 1, barWidth - 1, 1);
      let sum = 0;
      for (const [index, system] of tick.systems.entries()) {
        const [low, high] = [sum, sum + system.ms].map((time) => Math.round(yOf(time)));
        sum += system.ms;
        pen.fillStyle = colors[index % colors.length];
        if (high < low) pen.fillRect(x, high, barWidth - 1, low - high);
      }
      pen.fillStyle = danger;
      if (tick.slow) pen.fillRect(x, bottom + 3, barWidth - 1, 3);
      pen.fillStyle = muted;
      if (tick.marks) pen.fillText("▾", x + 1, margin.top - 2);
      if (tick.tick % 50 === 0 && x < right - 16) pen.fillText(count(tick.tick), x, bottom + 18);
    }

    if (this.budget) {
      const inView = this.budget <= top;
      const y = inView ? Math.round(yOf(this.budget)) : margin.top - 4;
      pen.fillStyle = inView ? danger : muted;
      for (let x = margin.left; inView && x < right; x += 8) pen.fillRect(x, y, 5, 1);
      const label = inView ? `Budget ${ms(this.budget)} ms` : `↑ The budget of ${ms(this.budget)} ms is ${Math.round(this.budget / peak)} times the highest bar`;
      pen.textAlign = "left";
      pen.clearRect(margin.left, y - 16, pen.measureText(label).width + 8, 15);
      pen.fillText(label, margin.left + 4, y - 5);
    }
    fill(this.readout, pointed
      ? [`Tick ${count(pointed.tick)}: ${ms(pointed.ms)} ms, most in ${pointed.culprit}`, pointed.marks?.map((mark) => `; ${mark.text}`)]
      : "Click a tick for its breakdown");
  }
}
