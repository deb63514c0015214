import { fill, h } from "../lib/dom.js";
import { bytes, count, countOf, shortId } from "../lib/format.js";
import { figures, panel, segments, table } from "../lib/parts.js";
import { empty, failure, loading } from "../lib/states.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Finding, Inspection, Share } from "./types.js" */

const mostRows = 200;

/**
 * @template Item
 * @param {string[]} headings
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} row
 */
function firstRows(headings, items, row) {
  return [
    table(headings, items.slice(0, mostRows).map(row)),
    items.length > mostRows && h("p", { class: "panel-body muted" }, `And ${count(items.length - mostRows)} more, which “heartland archive” lists.`),
  ];
}

/** @param {Inspection} inspection */
export function totals({ kind, version, created, region_list: regions, item_list: items, ...counts }) {
  const size = regions.length === 1 ? { Size: `${regions[0].size.join(" × ")} m` } : { Regions: count(regions.length) };
  return h("div", { class: "panel figures", id: "totals" }, figures({
    Format: `${kind === "terrain" ? "Terrain" : kind.toUpperCase()} ${version}`,
    ...(created && { Saved: created.slice(0, 10) }),
    ...(regions.length
      ? { ...size, Objects: count(counts.linksets), Prims: count(counts.parts), Parcels: count(counts.parcels) }
      : { Folders: count(counts.folders), Items: count(items.length) }),
    Assets: count(counts.assets),
    "Size of assets": bytes(counts.asset_bytes),
  }));
}

/** @param {Inspection} inspection */
export function contents({ heaviest, by_owner: owners, by_parcel: parcels, region_list: regions, item_list: items }) {
  const shares = (/** @type {Share[]} */ list) => list.length > 0 && firstRows(["Name", "#Objects", "#Prims"], list,
    (each) => [h("span", { title: each.id }, each.name || shortId(each.id)), count(each.linksets), count(each.parts)]);
  const lists = new Map(Object.entries({
    Heaviest: heaviest.length > 0 && firstRows(["Object", "#Prims"], heaviest, (each) => [each.name || each.id, count(each.parts)]),
    Owners: shares(owners),
    Parcels: shares(parcels),
    Regions: regions.length > 1 && firstRows(["Name", "#Size", "#Objects", "#Prims"], regions,
      (each) => [each.name, each.size.join(" × "), count(each.linksets), count(each.parts)]),
    Items: items.length > 0 && firstRows(["Path"], items, (each) => [each.path]),
  }).filter(([, list]) => list));
  const body = h("div", { class: "scroll", id: "contents" }, lists.values().next().value ?? empty("", "It has no objects, parcels or items."));
  return panel("Contents", body, lists.size > 1 && segments([...lists.keys()], (label) => fill(body, lists.get(label))));
}

/** @param {() => Promise<{problems: Finding[], notes: Finding[]}>} ask */
export function findings(ask) {
  const body = h("div", { class: "scroll", id: "findings" });
  const verdict = h("span", { class: "row", id: "verdict" });

  /** @param {Finding & {tone: string}} finding */
  function row({ kind, id, detail, objects = [], tone }) {
    const users = objects.slice(0, 3).map((each) => each.name || each.id).join(", ") + (objects.length > 3 ? ` and ${count(objects.length - 3)} more` : "");
    return [h("span", { class: `badge ${tone}` }, kind), [users && h("div", null, users), h("div", { class: "muted small" }, id && !detail.includes(id) && `${id}: `, detail)]];
  }

  function load() {
    fill(body, loading("Checking…"));
    ask().then(({ problems, notes }) => {
      const all = [...problems.map((each) => ({ ...each, tone: "danger" })), ...notes.map((each) => ({ ...each, tone: "muted" }))];
      fill(verdict,
        h("span", { class: `badge ${problems.length ? "danger" : "ok"}` }, problems.length ? countOf(problems.length, "problem") : "No problems"),
        notes.length > 0 && h("span", { class: "badge muted" }, countOf(notes.length, "note")));
      fill(body, all.length ? firstRows(["Kind", "Concerns"], all, row) : empty("", "No missing assets, duplicate ids or bad values were found."));
    }, (error) => fill(body, failure("The check failed", error, load)));
  }

  load();
  return panel("Check", body, verdict);
}
