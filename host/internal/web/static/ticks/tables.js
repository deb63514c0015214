import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { regionPath } from "../lib/files.js";
import { bytes, count, countOf } from "../lib/format.js";
import { panel, table, update } from "../lib/parts.js";
import { poll } from "../lib/poll.js";
import { empty, loading } from "../lib/states.js";

/** @typedef {{components: string[], rows: number, capacity: number, bytes: number}} Table */

/** @param {import("../lib/app.js").App} app */
export function archetypes(app) {
  const body = h("div", { class: "scroll", id: "tables" }, loading());
  const total = h("span", { class: "muted small" });
  poll(app, 5000, async () => {
    /** @type {{tables: Table[], rows: number, bytes: number}} */
    const answer = await app.api.get(`${regionPath(app.region)}/tables`, app.signal);
    const tables = answer.tables.sort((a, b) => b.rows - a.rows || b.bytes - a.bytes);
    const used = tables.filter((each) => each.rows > 0);
    // Components that most rows have are dimmed, so that what sets a table apart stands out.
    const isCommon = (/** @type {string} */ name) => used.length > 1 && used.filter((each) => each.components.includes(name)).length > 0.8 * used.length;
    const components = (/** @type {Table} */ each) => [
      each.components.filter((name) => !isCommon(name)).join(", "), " ",
      h("span", { class: "muted small" }, each.components.filter(isCommon).join(", ")),
    ];
    fill(total, `${countOf(answer.rows, "row")} and ${bytes(answer.bytes)} in ${countOf(tables.length, "table")}`);
    update(body, tables.length
      ? table(["Components", "#Rows", "#Capacity", "#Memory"], tables.map((each) => [components(each), count(each.rows), count(each.capacity), bytes(each.bytes)]))
      : empty("", "This region has held no objects."));
  }, (error) => fill(body, empty("", messageOf(error))));
  return panel("Archetype tables", body, total);
}
