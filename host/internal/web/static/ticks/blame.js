import { drawMap, painted } from "../lib/canvas.js";
import { cssValue, fill, h } from "../lib/dom.js";
import { picture, regionPath } from "../lib/files.js";
import { ms, shortId } from "../lib/format.js";
import { panel, segments, table, update } from "../lib/parts.js";
import { empty, loading } from "../lib/states.js";

/** @import { App } from "../lib/app.js" */
/** @import { Blame, Heat, Offender } from "./types.js" */

/** @param {number[]} position */
function spot([x, y]) {
  return { at: `${Math.round(x)},${Math.round(y)}`, overlay: "cost" };
}

/**
 * The objects, owners, parcels and behaviours that cost most.
 * @param {App} app
 */
export function offenders(app) {
  /** @type {Record<string, keyof Blame>} */
  const kinds = { Objects: "linksets", Owners: "owners", Parcels: "parcels", Behaviours: "behaviours" };
  const body = h("div", { class: "scroll", id: "offenders" }, loading());
  /** @type {Map<string, string>} */
  const users = new Map();
  /** @type {Blame | undefined} */
  let latest;
  let kind = kinds.Objects;

  /** @param {Offender} offender */
  function nameOf({ id, name, position }) {
    const text = kind === "owners" ? (users.get(id) ?? shortId(id)) : name || id;
    const params = kind === "linksets" ? { select: id } : position && spot(position);
    return params ? h("a", { href: app.link("world", params), title: id, "data-key": id }, text) : text;
  }

  /** @param {Blame | undefined} blame */
  function show(blame) {
    latest = blame;
    if (!blame) return;
    update(body, blame[kind].length
      ? table(["Name", "Most in", "#ms a tick"], blame[kind].map((each) => [nameOf(each), each.system, ms(each.ms)]))
      : empty("", "None has cost any time lately."));
  }

  app.api.get("/users?limit=1000", app.signal).then((/** @type {{users: App["user"][]}} */ answer) => {
    for (const user of answer.users) for (const id of [user.id, ...user.owners]) users.set(id, user.name);
  }, () => {}); // ids will do
  return { show, element: panel("Top", body, segments(Object.keys(kinds), (label) => { kind = kinds[label]; show(latest); })) };
}

/**
 * Cost over the region's map. A click leads to the spot in the World view.
 * @param {App} app
 */
export function heatMap(app) {
  const canvas = h("canvas", { class: "heat", role: "img", "aria-label": "Cost by place" });
  const hottest = h("span", { class: "muted small" });
  const element = panel("Heat map", h("div", { class: "heat-frame" }, canvas), hottest);
  /** @type {Heat} */
  let heat = { size: [256, 256], cell_size: 16, cells: [] };
  /** @type {ImageBitmap | undefined} */
  let map;

  const repaint = painted(canvas, app.signal, (pen, width, height) => {
    const side = heat.cell_size;
    pen.transform(width / heat.size[0], 0, 0, -height / heat.size[1], 0, height);
    pen.filter = "grayscale(1)";
    if (map) drawMap(pen, map, heat.size);
    pen.filter = "none";
    pen.fillStyle = cssValue("--surface");
    pen.globalAlpha = 0.55;
    pen.fillRect(0, 0, heat.size[0], heat.size[1]);
    pen.globalAlpha = 1;
    for (const cell of heat.cells) {
      const share = cell.ms / (heat.cells[0].ms || 1);
      pen.fillStyle = `hsl(${40 - 36 * share} 90% 54% / ${0.08 + 0.82 * Math.sqrt(share)})`;
      pen.fillRect(cell.x, cell.y, side, side);
    }
  });

  /** @param {MouseEvent} event */
  function under(event) {
    const at = [(event.offsetX / canvas.clientWidth) * heat.size[0], (1 - event.offsetY / canvas.clientHeight) * heat.size[1]];
    const [x, y] = at.map((metres) => metres - (metres % heat.cell_size));
    const cell = heat.cells.find((each) => each.x === x && each.y === y);
    return { place: spot(cell?.position ?? at), cell };
  }
  canvas.onclick = (event) => app.go("world", under(event).place);
  canvas.onpointermove = (event) => {
    const { place, cell } = under(event);
    canvas.title = cell ? `${place.at}: ${ms(cell.ms)} ms a tick, most in ${cell.system}` : place.at;
  };

  /** @param {Heat} latest */
  function show(latest) {
    heat = latest;
    const [cell] = heat.cells;
    const place = cell && spot(cell.position ?? [cell.x, cell.y]);
    if (place) update(hottest, "Hottest at ", h("a", { id: "hottest", "data-key": "hottest", href: app.link("world", place) }, place.at));
    else fill(hottest, "All is at rest");
    repaint();
  }

  // Only once, since the capture behind it would show in the ticks that are being watched.
  picture(app.api, `${regionPath(app.region)}/map`, app.signal).then((drawn) => {
    map = drawn;
    repaint();
  }, () => {}); // the heat shows without it
  return { show, element };
}
