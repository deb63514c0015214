import { fill, h } from "../lib/dom.js";
import { save } from "../lib/files.js";
import { count, countOf } from "../lib/format.js";
import { action, check, field, panel } from "../lib/parts.js";
import { empty } from "../lib/states.js";

const formats = {
  oar: "OpenSimulator archive", hla: "Heartland archive", iar: "Inventory of objects", xml: "Object XML",
  glb: "3D model", png: "Map from above", r32: "Terrain heights",
};

/** @param {import("../lib/app.js").App} app */
export function exporter(app) {
  const regions = app.regions.filter((each) => !each.remote);
  if (regions.length === 0) return panel("Export", empty("", "This host has no region to export."));
  const region = h("select", null,
    regions.map(({ name }) => h("option", { value: name, selected: name === app.region }, name)),
    regions.length > 1 && h("option", { value: "" }, "All of this host's regions"));
  const format = h("select", { name: "format" }, Object.entries(formats).map(([value, title]) => h("option", { value }, `${title} (.${value})`)));
  const [noAssets, publish] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  const outcome = h("div", { class: "muted small", id: "exported", role: "status" });

  async function download() {
    const request = { region: region.value, all: !region.value, format: format.value, no_assets: noAssets.checked, publish: publish.checked };
    fill(outcome, h("progress", { "aria-label": "Exporting" }));
    try {
      const response = await app.api.fetch("/export", { method: "POST", body: JSON.stringify(request) });
      /** @type {{objects: number, parts: number, assets: number, left_out: {what: string, count: number}[]}} */
      const report = JSON.parse(response.headers.get("Heartland-Report") ?? "");
      await save(response, `${request.region || "regions"}.${request.format}`);
      fill(outcome, `Exported ${countOf(report.objects, "object")} (${countOf(report.parts, "prim")}) and ${countOf(report.assets, "asset")}.`,
        report.left_out.length > 0 && h("p", { class: "warn" }, `This format cannot hold ${report.left_out.map((each) => `${count(each.count)} ${each.what}`).join(", ")}.`));
    } catch (error) {
      fill(outcome);
      throw error;
    }
  }

  return panel("Export", h("div", { class: "panel-body stack" },
    field("Region", region), field("Format", format),
    check("Leave out assets", noAssets), check("Remove owners, for publishing", publish),
    action(app, "Download", download), outcome));
}
