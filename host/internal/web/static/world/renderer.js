// Draws a scene with WebGL2. All that it holds can be made again, as after a lost context.

import { Batches } from "./batches.js";
import { add, clamp, distance, dot, Lens, scale, unit } from "./math.js";
import { Program } from "./program.js";
import { MOST_RINGS, SOURCES } from "./shaders.js";

/** @import { Batch } from "./batches.js" */
/** @import { Uniforms } from "./program.js" */
/** @import { Region, Scene } from "./scene.js" */
/** @import { Shapes } from "./shapes.js" */
/** @import { Table } from "./table.js" */
/** @import { Terrain } from "./terrain.js" */
/**
 * @typedef {object} Shot
 * @property {Lens} lens
 * @property {number} reach metres from the eye to what is being looked at
 * @property {number} budget vertices for the parts
 * @property {Region | undefined} home the region whose sea is drawn
 * @property {{picture: HTMLCanvasElement, region: Region} | undefined} drape is laid over a region, with south at its top
 * @property {number[][]} rings spheres to outline, as centre and radius
 */

const SUN = unit([0.55, -0.42, 0.72]);
const SHADOW_SIZE = 2048;
const GRAIN_SIZE = 64;
/** Each texture keeps to one unit. */
const UNITS = { list: 0, vertices: 1, parts: 2, poses: 3, shadows: 4, drape: 5, grain: 6 };

export class Renderer {
  /** The draw calls of the last frame. */
  calls = 0;
  seen = new Batches();
  #casters = new Batches();
  #gl;
  #programs;
  #textures;
  #casterList;
  #shadowBuffer;
  /** @type {HTMLCanvasElement | undefined} */
  #drape;
  /** @type {Map<Terrain, Map<number, {array: WebGLVertexArrayObject, buffers: WebGLBuffer[], count: number}>>} by stride */
  #lands = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    const link = (/** @type {keyof typeof SOURCES} */ name) => new Program(gl, SOURCES[name]);
    this.#programs = { part: link("part"), dot: link("dot"), shadow: link("shadow"), land: link("land"), sky: link("sky") };
    /** @type {(unit: number, settings?: number[][]) => WebGLTexture} */
    const texture = (unit, settings = []) => {
      const made = gl.createTexture();
      const filter = unit < UNITS.shadows ? gl.NEAREST : gl.LINEAR;
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, made);
      for (const [name, value] of [[gl.TEXTURE_MIN_FILTER, filter], [gl.TEXTURE_MAG_FILTER, filter], ...settings]) gl.texParameteri(gl.TEXTURE_2D, name, value);
      return made;
    };
    this.#textures = [UNITS.list, UNITS.vertices, UNITS.parts, UNITS.poses].map((unit) => texture(unit));
    this.#casterList = texture(UNITS.list);

    const clamped = [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].map((axis) => [axis, gl.CLAMP_TO_EDGE]);
    const shadows = texture(UNITS.shadows, [...clamped, [gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE]]);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, SHADOW_SIZE, SHADOW_SIZE);
    this.#shadowBuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, shadows, 0);

    texture(UNITS.drape, clamped);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    texture(UNITS.grain, [[gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST]]);
    const grain = Uint8Array.from({ length: GRAIN_SIZE ** 2 }, (_, i) => Math.abs(Math.sin(i * 12.9898) * 4375853));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, GRAIN_SIZE, GRAIN_SIZE, 0, gl.RED, gl.UNSIGNED_BYTE, grain);
    gl.generateMipmap(gl.TEXTURE_2D);

    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
  }

  /** @type {(scene: Scene, shapes: Shapes, shot: Shot) => void} */
  draw(scene, shapes, shot) {
    const gl = this.#gl;
    const { lens, budget, home, drape } = shot;
    const { part, dot, shadow, land, sky } = this.#programs;
    const sunLens = sunLensOf(shot);
    this.calls = 0;
    this.seen.gather(scene, shapes, lens, gl.drawingBufferHeight, budget);
    this.#casters.gather(scene, shapes, sunLens, SHADOW_SIZE / 2, budget / 2);
    this.#upload(UNITS.vertices, shapes.vertices);
    this.#upload(UNITS.parts, scene.parts);
    this.#upload(UNITS.poses, scene.poses);
    if (drape && drape.picture !== this.#drape) {
      this.#drape = drape.picture;
      gl.activeTexture(gl.TEXTURE0 + UNITS.drape);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, drape.picture);
    }

    this.#begin(this.#shadowBuffer, SHADOW_SIZE, SHADOW_SIZE);
    this.#upload(UNITS.list, this.#casters.list, this.#casterList);
    this.#drawBatches(shadow, { ...UNITS, lens: sunLens.matrix, clearFaces: 0 }, this.#casters.solid);

    const rings = new Float32Array(4 * MOST_RINGS);
    rings.set(shot.rings.flat());
    /** @type {Uniforms} */
    const uniforms = {
      ...UNITS,
      lens: lens.matrix,
      eye: lens.eye,
      sun: SUN,
      sunLens: sunLens.matrix,
      shadowTexel: (2 * sunLens.volume.width) / SHADOW_SIZE,
      water: home?.about.water ?? 0,
      haze: 1 / (1200 + 3 * shot.reach),
      drapeArea: drape ? [drape.region.corner[0], drape.region.corner[1], ...drape.region.about.size] : [0, 0, 0, 0],
      rings,
      ringCount: shot.rings.length,
      pixelsPerMetre: gl.drawingBufferHeight / 2 / lens.volume.height,
      clearFaces: 0,
    };
    this.#begin(null, gl.drawingBufferWidth, gl.drawingBufferHeight);
    this.#upload(UNITS.list, this.seen.list);
    this.#drawBatches(part, uniforms, this.seen.solid);
    if (this.seen.dots.members > 0) this.#drawBatches(dot, uniforms, [this.seen.dots], gl.POINTS);
    land.use(uniforms);
    this.#drawLands(scene, shot);
    sky.use({ ...uniforms, forward: lens.forward, right: scale(lens.right, lens.volume.width), up: scale(lens.up, lens.volume.height) });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    this.calls++;

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#drawBatches(part, { ...uniforms, clearFaces: 1 }, this.seen.clear);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /** @type {(target: WebGLFramebuffer | null, width: number, height: number) => void} */
  #begin(target, width, height) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  /** @type {(unit: number, table: Table, texture?: WebGLTexture) => void} */
  #upload(unit, table, texture = this.#textures[unit]) {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    table.upload(gl, texture);
  }

  /** @type {(program: Program, uniforms: Uniforms, batches: Batch[], mode?: number) => void} */
  #drawBatches(program, uniforms, batches, mode = this.#gl.TRIANGLES) {
    program.use(uniforms);
    for (const { first, members, size } of batches) {
      program.use({ first, size });
      this.#gl.drawArrays(mode, 0, members * size);
      this.calls++;
    }
  }

  /** @type {(scene: Scene, shot: Shot) => void} */
  #drawLands(scene, { lens, budget }) {
    const gl = this.#gl;
    const unused = new Map(this.#lands);
    for (const { terrain, corner, about } of scene.regions.values()) {
      if (!terrain) continue;
      unused.delete(terrain);
      const [x, y] = [0, 1].map((axis) => clamp(lens.eye[axis] - corner[axis], 0, about.size[axis]));
      const away = distance(lens.eye, add(corner, [x, y, terrain.heightAt(x, y)]));
      let stride = 1;
      while (stride < 8 && (away > 90 * stride * terrain.step || terrain.samples.length / stride ** 2 > budget / 4)) stride *= 2;
      const { array, count } = this.#land(terrain, stride);
      this.#programs.land.use({ corner, water: about.water });
      gl.bindVertexArray(array);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0);
      this.calls++;
    }
    gl.bindVertexArray(null);
    for (const [terrain, meshes] of unused) {
      this.#lands.delete(terrain);
      for (const { array, buffers } of meshes.values()) {
        gl.deleteVertexArray(array);
        for (const buffer of buffers) gl.deleteBuffer(buffer);
      }
    }
  }

  /**
   * @param {Terrain} terrain
   * @param {number} stride
   */
  #land(terrain, stride) {
    const made = this.#lands.get(terrain)?.get(stride);
    if (made) return made;
    const gl = this.#gl;
    const { vertices, indexes } = terrain.mesh(stride);
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const buffers = [vertices, indexes].map((data) => {
      const [buffer, target] = [gl.createBuffer(), data === indexes ? gl.ELEMENT_ARRAY_BUFFER : gl.ARRAY_BUFFER];
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, gl.STATIC_DRAW);
      return buffer;
    });
    for (const attribute of [0, 1]) {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, 12 * attribute);
    }
    const mesh = { array, buffers, count: indexes.length };
    this.#lands.set(terrain, (this.#lands.get(terrain) ?? new Map()).set(stride, mesh));
    return mesh;
  }
}

/**
 * The sun's view of what the camera looks at. It moves by whole texels, so that shadows do not shimmer.
 * @param {Shot} shot
 */
function sunLensOf({ lens, reach }) {
  const half = 1.25 ** Math.ceil(Math.log(clamp(reach * 1.1, 40, 2000)) / Math.log(1.25));
  const volume = { width: half, height: half, near: -2 * half - 60, far: 2 * half, parallel: true };
  const down = scale(SUN, -1);
  const { right, up } = new Lens(lens.eye, down, volume);
  let centre = add(lens.eye, lens.forward, Math.max(reach, 18));
  for (const axis of [right, up]) centre = add(centre, axis, -(dot(centre, axis) % ((2 * half) / SHADOW_SIZE)));
  return new Lens(centre, down, volume);
}
