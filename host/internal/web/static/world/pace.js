// Fits the work of a frame to the machine, by how long frames take.

const LEAST_BUDGET = 250_000;
const MOST_BUDGET = 16_000_000;
const QUICK_MS = 25;
const SLOW_MS = 45;
const CRAWLING_MS = 100;
/** How many frames' work a picture at rest may take. */
const REST_SHARE = 24;

export class Pace {
  /** Whether even the least budget is too slow, so that a moving picture should have fewer pixels. */
  crawling;
  #budget;
  /** @type {{fence: WebGLSync, began: number, vertices: number} | undefined} */
  #frame;
  #gl;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    const info = gl.getParameter(gl.RENDERER) === "WebKit WebGL" && gl.getExtension("WEBGL_debug_renderer_info");
    this.crawling = /swiftshader|llvmpipe|software|basic render/i.test(gl.getParameter(info ? info.UNMASKED_RENDERER_WEBGL : gl.RENDERER));
    this.#budget = this.crawling ? LEAST_BUDGET : MOST_BUDGET / 4;
    this.#gl = gl;
  }

  get pending() {
    return this.#frame !== undefined;
  }

  /**
   * The vertices for the parts of a frame.
   * @param {boolean} atRest
   */
  budget(atRest) {
    return Math.min(this.#budget * (atRest ? REST_SHARE : 1), MOST_BUDGET);
  }

  /** @type {(began: number, vertices: number) => void} */
  submit(began, vertices) {
    const gl = this.#gl;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    if (fence) this.#frame = { fence, began, vertices };
  }

  /**
   * Whether the last frame is done.
   * @param {number} now
   */
  ready(now) {
    const gl = this.#gl;
    if (!this.#frame) return true;
    const { fence, began, vertices } = this.#frame;
    if (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
    gl.deleteSync(fence);
    this.#frame = undefined;
    const took = now - began;
    if (vertices > this.#budget) return true; // it was at rest
    if (took > CRAWLING_MS && this.#budget === LEAST_BUDGET) this.crawling = true;
    if (took > SLOW_MS) this.#budget = Math.max(this.#budget * (took > CRAWLING_MS ? 0.6 : 0.85), LEAST_BUDGET);
    else if (took < QUICK_MS && vertices > this.#budget / 2) this.#budget = Math.min(this.#budget * 1.25, MOST_BUDGET);
    if (this.#budget > 4 * LEAST_BUDGET) this.crawling = false;
    return true;
  }
}
