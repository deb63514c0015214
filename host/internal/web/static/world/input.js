// The pointer and the keyboard on a canvas.

/**
 * @typedef {object} Gestures
 * @property {(right: number, down: number, sliding: boolean) => void} drag in pixels; sliding is with Shift or another button
 * @property {(factor: number, event: MouseEvent) => void} zoom
 * @property {(event: MouseEvent) => void} click
 */

/** Pixels that a pointer may stray in a click. */
const SLIP = 4;

/** @type {(canvas: HTMLElement, gestures: Gestures) => void} */
export function watchPointer(canvas, gestures) {
  /** @type {Map<number, PointerEvent>} */
  const held = new Map();
  let travelled = 0;
  canvas.addEventListener("pointerdown", (event) => {
    travelled = held.size > 0 ? Infinity : 0;
    held.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
    canvas.focus();
  });
  canvas.addEventListener("pointermove", (event) => {
    const before = held.get(event.pointerId);
    if (!before) return;
    held.set(event.pointerId, event);
    const [right, down] = [event.x - before.x, event.y - before.y];
    const other = [...held.values()].find((each) => each !== event);
    travelled += Math.hypot(right, down);
    if (other) {
      const apart = (/** @type {PointerEvent} */ finger) => Math.hypot(finger.x - other.x, finger.y - other.y) + 1;
      gestures.zoom(apart(before) / apart(event), event);
      gestures.drag(right / 2, down / 2, true);
    } else if (travelled > SLIP) {
      gestures.drag(right, down, event.shiftKey || event.buttons !== 1);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (held.delete(event.pointerId) && travelled <= SLIP && event.button === 0) gestures.click(event);
  });
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  const wheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    gestures.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0015)), event);
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}

/** The keys that are held, by their place on the keyboard. */
export class Keys {
  /** @type {Set<string>} */
  #held = new Set();
  shift = false;

  /**
   * @param {HTMLElement} canvas
   * @param {string[]} codes the keys to watch
   * @param {() => void} changed
   */
  constructor(canvas, codes, changed) {
    const note = (/** @type {KeyboardEvent} */ event) => {
      const chord = event.ctrlKey || event.metaKey || event.altKey;
      this.shift = event.shiftKey;
      if (event.type === "keydown" && !chord && codes.includes(event.code)) {
        this.#held.add(event.code);
        event.preventDefault();
      } else if (event.metaKey) {
        this.#held.clear(); // macOS reports no release while Command is down
      } else {
        this.#held.delete(event.code);
      }
      changed();
    };
    canvas.addEventListener("keydown", note);
    canvas.addEventListener("keyup", note);
    canvas.addEventListener("blur", () => {
      this.#held.clear();
      this.shift = false;
      changed();
    });
  }

  get any() {
    return this.#held.size > 0;
  }

  /**
   * 1, -1 or 0.
   * @type {(less: string, more: string) => number}
   */
  axis(less, more) {
    return Number(this.#held.has(more)) - Number(this.#held.has(less));
  }
}
