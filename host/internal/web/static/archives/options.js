import { h } from "../lib/dom.js";
import { regionPath } from "../lib/files.js";
import { check, field, segments } from "../lib/parts.js";

const objectAsset = 6;
const newGround = 21;

/** @type {Record<string, string>} */
const modes = {
  Add: "Adds every object. Land is taken only by an untouched region.",
  Merge: "Adds the objects whose ids the region does not have.",
  Replace: "Deletes the region's objects, apart from players, and takes the land.",
};

/**
 * The form of an import's options.
 * @param {import("../lib/app.js").App} app
 * @param {import("./types.js").Inspection} inspection
 * @param {string} fileName
 * @param {() => void} changed
 */
export function importOptions(app, { kind, region_list: sources, item_list: items }, fileName, changed) {
  const isInventory = sources.length === 0;
  const regions = app.regions.filter((region) => !region.remote);
  const box = (/** @type {string} */ name) => h("input", { type: "checkbox", name });
  const number = (/** @type {string} */ name, /** @type {number | string} */ value, /** @type {number} */ most) =>
    h("input", { type: "number", name, value, step: "any", min: -most, max: most });
  const target = h("select", { name: "target" },
    regions.map(({ name }) => h("option", { value: name, selected: name === app.region }, name)), h("option", { value: "" }, "A new region"));
  const name = h("input", { name: "region", value: sources[0]?.name || fileName.replace(/\.[^.]*$/, "") });
  const item = h("select", { name: "item" }, items.filter((each) => each.asset_type === objectAsset).map((each) => h("option", { value: each.id }, each.path)));
  const vector = ["x", "y", "z"].map((axis, i) => number(axis, isInventory ? [128, 128, ""][i] : 0, 50000));
  if (isInventory) vector[2].placeholder = "ground";
  const rotation = number("rotation", 0, 359);
  const [crop, skipBad, terrain, parcels] = ["crop", "skip_bad", "merge_terrain", "merge_parcels"].map(box);
  const nameField = field("Name", name);
  const hint = h("p", { class: "muted small" });
  const merging = h("div", { class: "row wrap gapped" }, check("Take terrain", terrain), check("Take parcels", parcels));
  let mode = "Add";
  const modeChoice = h("div", { class: "field" }, segments(Object.keys(modes), (label) => { mode = label; arrange(); changed(); }), hint);

  function arrange() {
    nameField.hidden = target.value !== "";
    modeChoice.hidden = isInventory || (sources.length === 1 && !target.value);
    merging.hidden = modeChoice.hidden || mode !== "Merge";
    hint.textContent = kind === "terrain" && mode === "Replace" ? "Takes the terrain. Objects stay." : modes[mode];
  }

  const element = h("form", { class: "stack", onsubmit: (/** @type {Event} */ event) => event.preventDefault(), oninput: () => { arrange(); changed(); } },
    sources.length > 1
      ? h("p", { class: "muted" }, "Each region goes to the one of its name, which is made if need be.")
      : h("div", { class: "fields" }, field("Into", target), nameField),
    isInventory && field("Object to rez", item),
    modeChoice, merging,
    h("div", { class: "fields" }, vector.map((input, i) => field(isInventory ? `At ${input.name}` : ["East, m", "North, m", "Up, m"][i], input)),
      !isInventory && field("Turn, °", rotation)),
    !isInventory && h("div", { class: "row wrap gapped" }, check("Crop to the region", crop), check("Skip bad entries", skipBad)));
  arrange();

  /** The body of an import, as the form stands. */
  function request() {
    const place = vector.map((input) => input.valueAsNumber || 0);
    const where = sources.length > 1 ? { create: true } : { region: target.value || name.value.trim(), create: !target.value };
    const merge = !modeChoice.hidden && mode === "Merge";
    return {
      region: "", ...where, item: isInventory ? item.value : "", at: isInventory ? place : undefined,
      displacement: isInventory ? [0, 0, 0] : place, rotation: rotation.valueAsNumber || 0, crop: crop.checked, skip_bad: skipBad.checked,
      replace: !modeChoice.hidden && mode === "Replace", merge, merge_terrain: merge && terrain.checked, merge_parcels: merge && parcels.checked,
    };
  }

  /**
   * @param {number} east
   * @param {number} north
   */
  function move(east, north) {
    for (const [axis, metres] of [east, north].entries()) vector[axis].valueAsNumber = (vector[axis].valueAsNumber || 0) + metres;
    changed();
  }

  /** The request, with an item that was given no height put just above the ground. */
  async function grounded() {
    const body = request();
    if (body.at && vector[2].value === "") {
      const ground = target.value ? await app.api.get(`${regionPath(target.value)}/ground?at=${body.at[0]},${body.at[1]}`) : { height: newGround };
      body.at[2] = ground.height + 1;
    }
    return body;
  }

  return { element, request, grounded, move };
}
