import { h } from "../lib/dom.js";
import { clock, count, ms, percent } from "../lib/format.js";
import { facts, table } from "../lib/parts.js";
import { seriesColor } from "./chart.js";

/** @import { Report, Tick } from "./types.js" */

/**
 * @param {string} name
 * @param {number} index
 * @param {boolean} isOver
 */
function systemName(name, index, isOver) {
  return h("span", { class: "row" }, h("i", { class: "swatch", style: { background: `var(${seriesColor(index)})` } }), name,
    isOver && h("span", { class: "badge danger", title: "Over its own budget" }, "over"));
}

/**
 * Every system over many ticks, which is also the chart's legend.
 * @param {Report} report
 */
export function systemsTable(report) {
  return table(["System", "#Mean ms", "#p99 ms", "#Of budget"], report.systems.map((system, i) => [
    systemName(system.name, i, Boolean(system.over_budget)), ms(system.mean_ms), ms(system.p99_ms), percent(system.budget_share),
  ]));
}

/**
 * One tick in full.
 * @param {import("../lib/app.js").App} app
 * @param {Tick} tick
 */
export function tickDetail(app, tick) {
  const longestFirst = [...tick.systems.entries()].sort(([, a], [, b]) => b.ms - a.ms);
  const rows = longestFirst.flatMap(([i, system]) => [
    [systemName(system.name, i, system.ms > (system.budget_ms ?? Infinity)), ms(system.ms), percent(system.ms / (tick.ms || 1)), count(system.entities ?? 0)],
    ...(system.stages ?? []).map((stage) => [h("span", { class: "stage muted" }, stage.name), ms(stage.ms), "", ""]),
  ]);
  const heaviest = tick.blame?.linksets[0];
  return [
    table(["System", "#ms", "#Share", "#Entities"], rows),
    h("div", { class: "panel-body" }, facts({
      Began: [clock(tick.start), tick.overrun && ", and overran"],
      Event: tick.marks?.map((mark) => mark.text).join("; ") ?? false,
      "Top object": heaviest ? h("a", { href: app.link("world", { select: heaviest.id }) }, heaviest.name || heaviest.id) : false,
      "Awake bodies": count(tick.awake_bodies),
      Contacts: count(tick.contacts),
      Commands: count(tick.commands),
      "Updates sent": count(tick.updates),
      Allocations: count(tick.allocations),
      "GC pause": `${ms(tick.gc_pause_ms)} ms`,
    })),
  ];
}
