import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { picture, regionPath } from "../lib/files.js";
import { count, countOf } from "../lib/format.js";
import { action, confirmed, panel } from "../lib/parts.js";
import { poll } from "../lib/poll.js";
import { importOptions } from "./options.js";
import { preview } from "./preview.js";

/** @import { App } from "../lib/app.js" */
/** @import { ImportResult, Inspection, Outline, Upload } from "./types.js" */

/** A dry run reads the whole file, so a larger one waits to be asked. */
const mostBytesRehearsed = 64 << 20;

/**
 * An import's report, as a sentence for each region.
 * @param {ImportResult} result
 */
function describe({ regions, created, skipped_entries: bad }) {
  const lines = regions.map((each) => [
    `${created.includes(each.region) ? "New region " : ""}${each.region}: ${countOf(each.added, "object")} (${countOf(each.parts, "prim")}) added`,
    each.assets_added > 0 && `${countOf(each.assets_added, "asset")} added`,
    ...Object.entries({ deleted: each.replaced, cropped: each.cropped, skipped: each.skipped, "given new ids": each.new_ids, repaired: each.repaired })
      .map(([what, objects]) => objects > 0 && `${countOf(objects, "object")} ${what}`),
    each.land_taken.length > 0 && `${each.land_taken.join(", ")} taken`,
    each.land_skipped.length > 0 && `${each.land_skipped.join(", ")} not taken`,
  ].filter(Boolean).join("; ").concat("."));
  return bad.length ? [...lines, `Bad entries left out: ${count(bad.length)}.`] : lines;
}

/**
 * Previews an upload's placement, and imports it.
 * @param {App} app
 * @param {Upload} upload
 * @param {Inspection} inspection
 * @param {AbortSignal} signal ends when the upload is no longer shown
 */
export function importer(app, upload, inspection, signal) {
  const path = `/uploads/${upload.id}`;
  const sources = inspection.region_list;
  const options = importOptions(app, inspection, upload.name, changed);
  const view = preview(signal, (east, north) => controls.disabled || options.move(east, north));
  const outcome = h("div", { class: "outcome", id: "outcome", role: "status" });
  const chosen = h("select", { "aria-label": "Region shown", onchange: draw }, sources.map((each, i) => h("option", null, each.name || `Region ${i + 1}`)));
  const start = action(app, "Import", run, "primary grow");
  const controls = h("fieldset", { class: "stack" }, options.element, outcome,
    h("div", { class: "row" }, start, upload.bytes > mostBytesRehearsed && action(app, "Dry run", rehearse)));
  /** @type {Map<string, any>} */
  const fetched = new Map();
  /** @type {ImportResult | undefined} */
  let rehearsed;
  let rehearsal = new AbortController();
  let timer = 0;
  let regions = app.regions;

  /**
   * What a route gave, or undefined until it has. The preview does without what fails.
   * @param {string} route
   */
  function resource(route) {
    if (!fetched.has(route)) {
      fetched.set(route, undefined);
      const answer = /\/map(\?|$)/.test(route) ? picture(app.api, route, signal) : app.api.get(route, signal);
      answer.then((value) => { fetched.set(route, value); draw(); }, () => {});
    }
    return fetched.get(route);
  }

  function draw() {
    const request = options.request();
    const index = Math.max(chosen.selectedIndex, 0);
    const source = sources.at(index);
    const name = (request.region || source?.name || "").toLowerCase();
    const target = regions.find((region) => !region.remote && region.name.toLowerCase() === name);
    const size = source?.size ?? target?.size ?? [256, 256];
    const takesTerrain = rehearsed?.regions[index]?.land_taken.includes("terrain") ?? (!target || request.replace || request.merge_terrain);
    view.show({
      ...request, source: size, target: target?.size ?? size, takesTerrain,
      targetMap: target && resource(`${regionPath(target.name)}/map`),
      sourceMap: source?.terrain && takesTerrain ? resource(`${path}/map?index=${index}`) : undefined,
      outline: /** @type {Outline | undefined} */ (source && resource(`${path}/footprints?index=${index}`)),
    });
  }

  /**
   * @param {string} title
   * @param {string} tone
   * @param {...import("../lib/dom.js").Child} lines
   */
  function tell(title, tone, ...lines) {
    fill(outcome, h("h3", { class: tone }, title), lines.map((line) => h("p", null, line)));
  }

  function stopRehearsal() {
    clearTimeout(timer);
    rehearsal.abort();
    rehearsal = new AbortController();
  }

  async function rehearse() {
    stopRehearsal();
    const stale = AbortSignal.any([signal, rehearsal.signal]);
    try {
      /** @type {ImportResult} */
      const result = await app.api.send("POST", `${path}/import`, { ...(await options.grounded()), dry_run: true }, stale);
      rehearsed = result;
      tell("What an import would do", "", ...describe(result));
      draw();
    } catch (error) {
      if (!stale.aborted) tell("An import would be refused", "danger", messageOf(error));
    }
  }

  function changed() {
    stopRehearsal();
    start.disabled = false;
    if (upload.bytes > mostBytesRehearsed) {
      rehearsed = undefined;
      tell("This is a large file", "", "A dry run says what an import would do.");
    } else {
      tell("Working out what an import would do…", "");
      timer = setTimeout(rehearse, 400);
    }
    draw();
  }

  /**
   * Shows the import's progress, and locks the form, until the signal.
   * @param {AbortSignal} ended
   * @param {() => void} [idle] is called if the host is not importing
   */
  function follow(ended, idle) {
    const bar = h("progress", { "aria-label": "Progress of the import" });
    controls.disabled = true;
    tell("Importing…", "", bar);
    ended.addEventListener("abort", () => { controls.disabled = false; });
    const over = AbortSignal.any([signal, ended]);
    poll(app, 250, async () => {
      const { progress } = /** @type {Upload} */ (await app.api.get(path, over));
      if (!progress) return idle?.();
      if (progress.total > 0) bar.value = progress.done / progress.total;
      tell(`${progress.stage}…`, "", bar);
    }, () => idle?.(), over);
  }

  async function run() {
    if (!options.element.reportValidity()) return;
    const request = await options.grounded();
    const loss = inspection.kind === "terrain" ? "Its terrain is overwritten" : "Its objects are deleted and its land is overwritten";
    if (request.replace && !(await confirmed(`Replace ${request.region || "each region"}?`, `${loss}. This cannot be undone.`, "Replace it"))) return;
    stopRehearsal();
    const importing = new AbortController();
    follow(importing.signal);
    try {
      // It has no signal, so that it goes on while another view is shown.
      /** @type {ImportResult} */
      const result = await app.api.send("POST", `${path}/import`, request);
      importing.abort();
      start.disabled = true; // until an option changes, so that a stray click doubles nothing
      if (signal.aborted) app.toast(`${upload.name} was imported.`);
      tell("Imported", "ok", ...describe(result), h("a", { href: app.link("world", { region: result.regions[0].region }) }, "See it in the world"));
    } catch (error) {
      importing.abort();
      if (signal.aborted) throw error;
      return tell("The import failed", "danger", messageOf(error));
    }
    regions = await app.refreshRegions();
    for (const region of regions) fetched.delete(`${regionPath(region.name)}/map`);
    if (!signal.aborted) draw();
  }

  if (upload.progress) {
    const importing = new AbortController();
    follow(importing.signal, () => { importing.abort(); start.disabled = true; tell("The import has ended", ""); });
    draw();
  } else {
    changed();
  }
  return panel("Placement", h("div", { class: "placement" }, view.element, controls), sources.length > 1 && chosen);
}
