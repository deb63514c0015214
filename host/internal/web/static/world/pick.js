// Finds what a ray meets, by the same triangles that are drawn.

import { add, cross, dot, inverse, rotate, subtract } from "./math.js";

/** @import { Vec } from "./math.js" */
/** @import { Piece, Scene, Thing } from "./scene.js" */
/** @import { Shapes } from "./shapes.js" */
/** @typedef {{away: number, thing?: Thing}} Hit without a thing, the ground */

/**
 * @param {Scene} scene
 * @param {Shapes} shapes
 * @param {Vec} from
 * @param {Vec} along of unit length
 * @param {number} limit in metres
 * @param {(thing: Thing) => boolean} [counts]
 * @returns {Hit | undefined}
 */
export function pick(scene, shapes, from, along, limit, counts) {
  /** @type {Hit} */
  let hit = { away: groundAlong(scene, from, along, limit) };
  for (const thing of scene.things.values()) {
    if (!nears(subtract(thing.centre, from), along, thing.radius, hit.away) || counts?.(thing) === false) continue;
    const back = inverse(thing.course.rotation);
    const [start, heading] = [rotate(back, subtract(from, thing.position)), rotate(back, along)];
    for (const piece of thing.pieces) {
      // A twisted or sheared prim reaches beyond its size.
      if (!(piece.solid || piece.clear) || !nears(subtract(piece.part.offset, start), heading, 1.5 * piece.radius, hit.away)) continue;
      const away = pieceAlong(shapes, piece, start, heading);
      if (away < hit.away) hit = { away, thing };
    }
  }
  return hit.away < limit ? hit : undefined;
}

/** @type {(centre: Vec, along: Vec, radius: number, limit: number) => boolean} */
function nears(centre, along, radius, limit) {
  const ahead = dot(centre, along);
  return ahead > -radius && ahead < limit + radius && dot(centre, centre) - ahead * ahead <= radius * radius;
}

/** @type {(scene: Scene, from: Vec, along: Vec, limit: number) => number} */
function groundAlong(scene, from, along, limit) {
  const buried = (/** @type {number} */ away) => {
    const at = add(from, along, away);
    return at[2] < (scene.groundAt(at) ?? -Infinity);
  };
  for (let near = 0, far = 0.25; near < limit; near = far, far += 0.25 + far / 200) {
    if (!buried(far)) continue;
    for (let i = 0; i < 10; i++) {
      if (buried((near + far) / 2)) far = (near + far) / 2;
      else near = (near + far) / 2;
    }
    return near;
  }
  return limit;
}

/** @type {(shapes: Shapes, piece: Piece, from: Vec, along: Vec) => number} */
function pieceAlong(shapes, { part, shape }, from, along) {
  const { first = 0, count = 0 } = shape.meshes.find(Boolean) ?? shape.plain?.meshes.find(Boolean) ?? {};
  const { floats } = shapes.vertices;
  const inUnits = (/** @type {Vec} */ v) => /** @type {Vec} */ (rotate(inverse(part.rotation), v).map((value, axis) => value / part.scale[axis]));
  const corner = (/** @type {number} */ at) => /** @type {Vec} */ ([floats[4 * at], floats[4 * at + 1], floats[4 * at + 2]]);
  const [start, heading] = [inUnits(subtract(from, part.offset)), inUnits(along)];
  let nearest = Infinity;
  for (let at = first; at < first + count; at += 3) {
    const a = corner(at);
    const [ab, ac, to] = [subtract(corner(at + 1), a), subtract(corner(at + 2), a), subtract(start, a)];
    const [p, q] = [cross(heading, ac), cross(to, ab)];
    const [facing, u, v] = [dot(ab, p), dot(to, p), dot(heading, q)];
    if (facing > 0 && u >= 0 && v >= 0 && u + v <= facing && dot(ac, q) > 0) nearest = Math.min(nearest, dot(ac, q) / facing);
  }
  return nearest;
}
