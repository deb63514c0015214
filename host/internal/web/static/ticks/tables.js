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
    const { tables } = answer;
    const used = tables.filter((each) => each.rows > 0).sort((a, b) => b.rows - a.rows);
    const unused = tables.filter((each) => each.rows === 0);
    // Components that most tables have are dimmed, so that what sets a table apart stands out.
    const isCommon = (/** @type {string} */ name) => used.length > 2 && used.filter((each) => each.components.includes(name)).length > used.length * 0.6;
    const rows = used.map((each) => [
      [each.components.filter((name) => !isCommon(name)).join(", "), h("div", { class: "muted small" }, each.components.filter(isCommon).join(", "))],
      count(each.rows), count(each.capacity), bytes(each.bytes),
    ]);
    const spare = (/** @type {"capacity" | "bytes"} */ key) => unused.reduce((sum, each) => sum + each[key], 0);
    if (unused.length) rows.push([[h("div", { class: "muted" }, countOf(unused.length, "empty table"))], "0", count(spare("capacity")), bytes(spare("bytes"))]);
    fill(total, `${countOf(answer.rows, "row")} and ${bytes(answer.bytes)} in ${countOf(tables.length, "table")}`);
    update(body, rows.length ? table(["Components", "#Rows", "#Capacity", "#Memory"], rows) : empty("", "This region has held no objects."));
  }, (error) => fill(body, empty("", messageOf(error))));
  return panel("Archetype tables", body, total);
}
