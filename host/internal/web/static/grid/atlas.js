import { fill, h } from "../lib/dom.js";
import { picture, regionPath } from "../lib/files.js";

/** @import { GridRegion } from "../views/grid.js" */

const cellMetres = 256;
const tileAge = 60000;

/**
 * Gives each cell that a region covers on an axis a track of the layout. Any run of empty
 * cells becomes one narrow track, so that distant regions are all in sight.
 * @param {GridRegion[]} regions
 * @param {number} axis
 */
function tracks(regions, axis) {
  const covered = regions.flatMap((region) => Array.from({ length: region.size[axis] / cellMetres }, (_, i) => region.cell[axis] + i));
  const cells = [...new Set(covered)].sort((a, b) => a - b);
  return cells.flatMap((cell, i) => (i > 0 && cell > cells[i - 1] + 1 ? [null, cell] : [cell]));
}

/**
 * The regions' tiles, each where it lies, with north at the top.
 * @param {import("../lib/app.js").App} app
 * @param {(id: string) => void} select
 */
export function atlas(app, select) {
  const sheet = h("div", { class: "sheet" });
  const element = h("div", { class: "atlas" }, sheet);
  /** @type {Map<string, {button: HTMLElement, canvas: HTMLCanvasElement, label: HTMLElement, asked: number}>} */
  const tiles = new Map();
  let layout = "";
  /** Tiles come slowly, so all at once would take every connection that the browser allows. @type {Promise<unknown>} */
  let queue = Promise.resolve();

  /** @param {GridRegion} region */
  function tileOf(region) {
    let tile = tiles.get(region.id);
    if (!tile) {
      const [canvas, label] = [h("canvas"), h("span")];
      tile = { canvas, label, asked: 0, button: h("button", { class: "tile", onclick: () => select(region.id) }, canvas, label) };
      tiles.set(region.id, tile);
    }
    return tile;
  }

  /** @param {GridRegion[]} regions */
  function arrange(regions) {
    const [columns, rows] = [tracks(regions, 0), tracks(regions, 1).reverse()];
    const template = (/** @type {(number | null)[]} */ all) => all.map((cell) => (cell === null ? "16px" : "var(--cell)")).join(" ");
    sheet.style.gridTemplate = `${template(rows)} / ${template(columns)}`;
    sheet.style.setProperty("--cell", `clamp(64px, min((100cqw - 48px) / ${columns.length}, (100cqh - 48px) / ${rows.length}) - 2px, 512px)`);
    fill(sheet, regions.map((region) => {
      const [wide, high] = region.size.map((metres) => metres / cellMetres);
      const { button } = tileOf(region);
      button.style.gridArea = `${rows.indexOf(region.cell[1] + high - 1) + 1} / ${columns.indexOf(region.cell[0]) + 1} / span ${high} / span ${wide}`;
      return button;
    }));
  }

  /**
   * Fetches a tile that is in sight and old, or else leaves the last one.
   * @param {GridRegion} region
   */
  async function refresh(region) {
    const tile = tileOf(region);
    const [own, frame] = [tile.button.getBoundingClientRect(), element.getBoundingClientRect()];
    const inSight = own.right > frame.left && own.left < frame.right && own.bottom > frame.top && own.top < frame.bottom;
    if (!inSight || Date.now() - tile.asked < tileAge || !["ok", "failing"].includes(region.health)) return;
    tile.asked = Infinity;
    const fetched = queue.then(() => picture(app.api, `${regionPath(region.name)}/map`, app.signal)).catch(() => null);
    queue = fetched;
    const map = await fetched;
    tile.asked = Date.now();
    if (!map) return;
    Object.assign(tile.canvas, { width: map.width, height: map.height }).getContext("2d")?.drawImage(map, 0, 0);
    tile.button.classList.add("drawn");
  }

  /**
   * @param {GridRegion[]} regions
   * @param {string} selected
   */
  function show(regions, selected) {
    const latest = JSON.stringify(regions.map((region) => [region.id, region.cell, region.size]));
    if (layout !== latest) arrange(regions);
    layout = latest;
    for (const region of regions) {
      const { button, label } = tileOf(region);
      button.ariaPressed = String(region.id === selected);
      button.dataset.health = region.health;
      label.textContent = button.title = region.health === "ok" ? region.name : `${region.name} (${region.health})`;
      refresh(region);
    }
  }

  return { element, show };
}
