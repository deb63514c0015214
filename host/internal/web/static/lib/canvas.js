import { cssValue } from "./dom.js";

/**
 * Keeps a canvas painted, in CSS pixels, as its size and the theme change.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} paint
 * @returns {() => void} paints it again
 */
export function painted(canvas, signal, paint) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const repaint = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(canvas.width / width, canvas.height / height);
    pen.font = `11px ${cssValue("--font")}`;
    pen.imageSmoothingQuality = "high";
    paint(pen, width, height);
  };
  const observer = new ResizeObserver(repaint);
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  addEventListener("themechange", repaint, { signal });
  return repaint;
}

/**
 * Draws a map, whose north is at the top, with a pen whose units are metres and whose y points north.
 * @param {CanvasRenderingContext2D} pen
 * @param {ImageBitmap} map
 * @param {number[]} size
 */
export function drawMap(pen, map, [width, height]) {
  pen.save();
  pen.scale(1, -1);
  pen.drawImage(map, 0, -height, width, height);
  pen.restore();
}
