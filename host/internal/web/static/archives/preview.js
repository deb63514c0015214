import { drawMap, painted } from "../lib/canvas.js";
import { cssValue, fill, h } from "../lib/dom.js";
import { count, countOf } from "../lib/format.js";

/**
 * @typedef {object} Scene
 * @property {number[]} source the size of what comes in
 * @property {number[]} target
 * @property {number[]} displacement
 * @property {number} rotation
 * @property {boolean} crop
 * @property {boolean} takesTerrain
 * @property {number[]} [at] where an item is rezzed
 * @property {ImageBitmap} [sourceMap]
 * @property {ImageBitmap} [targetMap]
 * @property {import("./types.js").Outline} [outline]
 */

/**
 * Whether an object's root survives a placement, by the rules of the Go package formats/archive.
 * @param {Scene} scene
 * @param {number[]} root
 */
function isKept({ source, target, displacement, rotation, crop }, [x, y, z]) {
  if (!crop && rotation === 0 && displacement.every((metres) => metres === 0)) return true;
  const exact = rotation % 90 === 0 ? Math.round : Number;
  const [sine, cosine] = [Math.sin, Math.cos].map((ratio) => exact(ratio((rotation * Math.PI) / 180)));
  const [east, north] = [x - source[0] / 2, y - source[1] / 2];
  const turned = [source[0] / 2 + east * cosine - north * sine, source[1] / 2 + east * sine + north * cosine, z];
  const inside = (/** @type {number[]} */ p) => p[0] >= 0 && p[0] < target[0] && p[1] >= 0 && p[1] < target[1] && p[2] >= -100 && p[2] < 50000;
  return inside(turned) && inside(turned.map((metres, axis) => metres + displacement[axis]));
}

/**
 * Draws an archive over its target.
 * @param {AbortSignal} signal
 * @param {(east: number, north: number) => void} move is told of each drag, in whole metres
 */
export function preview(signal, move) {
  const canvas = h("canvas", { class: "preview", role: "img", "aria-label": "The archive over the region's map" });
  const legend = h("div", { class: "row wrap small muted legend", id: "legend" });
  /** @type {Scene | undefined} */
  let scene;
  let scale = 1;

  const repaint = painted(canvas, signal, (pen, width, height) => {
    if (!scene) return;
    const { source, target, displacement, rotation, sourceMap, targetMap, at } = scene;
    const span = target.map((metres, axis) => Math.max(metres, source[axis]));
    scale = 0.88 * Math.min(width / span[0], height / span[1]);
    pen.transform(scale, 0, 0, -scale, (width - span[0] * scale) / 2, (height + span[1] * scale) / 2);
    const region = new Path2D();
    region.rect(0, 0, target[0], target[1]);
    pen.fillStyle = cssValue("--border");
    pen.fill(region);
    if (targetMap) drawMap(pen, targetMap, target);
    pen.lineWidth = 1 / scale;
    pen.strokeStyle = "#0009";
    if (at) {
      pen.fillStyle = "#ffd45e";
      pen.arc(at[0], at[1], 6 / scale, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
      return;
    }

    const turn = () => {
      pen.translate(source[0] / 2, source[1] / 2);
      pen.rotate((rotation * Math.PI) / 180);
      pen.translate(-source[0] / 2, -source[1] / 2);
    };
    if (sourceMap && scene.takesTerrain) {
      pen.save();
      pen.clip(region);
      pen.translate(displacement[0], displacement[1]);
      pen.clip(region);
      turn();
      drawMap(pen, sourceMap, source);
      pen.restore();
    }
    pen.translate(displacement[0], displacement[1]);
    turn();
    const footprints = scene.outline?.footprints ?? [];
    // A crowd is drawn faintly, so that the map shows through.
    const isCrowd = footprints.length > 500;
    for (const { at: root, box: [west, south, east, north] } of footprints) {
      const [wide, deep] = [east - west, north - south].map((metres) => Math.max(metres, 4 / scale));
      const corner = [(west + east - wide) / 2, (south + north - deep) / 2];
      pen.fillStyle = isKept(scene, root) ? "#ffd45e" : "#e5483a";
      pen.globalAlpha = isCrowd ? 0.15 : wide * deep * scale * scale > 600 ? 0.35 : 0.9;
      pen.fillRect(corner[0], corner[1], wide, deep);
      pen.globalAlpha = 1;
      if (!isCrowd) pen.strokeRect(corner[0], corner[1], wide, deep);
    }
    pen.strokeStyle = cssValue("--text");
    pen.setLineDash([6 / scale, 4 / scale]);
    pen.strokeRect(0, 0, source[0], source[1]);
  });

  let from = [0, 0];
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    from = [event.clientX, event.clientY];
  };
  canvas.onpointermove = (event) => {
    const [east, south] = [event.clientX - from[0], event.clientY - from[1]].map((pixels) => Math.trunc(pixels / scale));
    if (!canvas.hasPointerCapture(event.pointerId) || (!east && !south)) return;
    from = [from[0] + east * scale, from[1] + south * scale];
    move(east, -south);
  };

  /** @param {Scene} latest */
  function show(latest) {
    scene = latest;
    const { objects = 0, footprints = [] } = latest.outline ?? {};
    const cut = footprints.filter((each) => !isKept(latest, each.at)).length;
    const key = (/** @type {string} */ color, /** @type {string} */ text) => h("span", { class: "row" }, h("i", { class: "swatch", style: { background: color } }), text);
    fill(legend,
      footprints.length > 0 && key("#ffd45e", `${countOf(footprints.length - cut, "object")} placed`),
      cut > 0 && key("#e5483a", `${count(cut)} cropped`),
      objects > footprints.length && `Only the largest of ${count(objects)} are drawn`,
      h("span", { class: "grow" }), "Drag to move");
    repaint();
  }

  return { show, element: h("div", { class: "preview-frame" }, canvas, legend) };
}
