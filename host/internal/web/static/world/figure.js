// The simulation knows an avatar as a box, and a plant by its kind alone. These give them looks.

import { State } from "./decode.js";
import { turnOf, UNTURNED } from "./math.js";
import { BOX, CYLINDER, SPHERE } from "./shapes.js";

/** @import { Look, Motion, Part } from "./decode.js" */
/** @import { Vec } from "./math.js" */

const WHITE = 0xffffffff;
const SHIRTS = [0xff4a5fd9, 0xffd98a3d, 0xff3aa8e8, 0xffb8609a, 0xff9aa32e, 0xff8a6ae0];
const HEAD = 0xffcfdce6;
const LEGS = 0xff54423a;
const LEAVES = [0xff3f7d45, 0xff36506e];
const PLANTS = ["09", "0a"];

/** @type {(look: Look, state: number) => boolean} */
const isFigure = ({ parts }, state) => Boolean(state & State.avatar) && parts.length === 1 && parts[0].shape === BOX;

/**
 * Turns a figure to where it goes, since walking does not turn an avatar.
 * @type {(look: Look, motion: Motion, before?: Motion) => Motion}
 */
export function visibleMotion(look, motion, before) {
  if (!isFigure(look, motion.state) || motion.state & State.riding) return motion;
  const [x, y] = motion.velocity;
  return { ...motion, rotation: Math.hypot(x, y) > 0.3 ? turnOf([0, 0, Math.atan2(y, x)]) : (before ?? motion).rotation };
}

/** @type {(look: Look, state: number) => Part[]} */
export function visibleParts(look, state) {
  const [root] = look.parts;
  if (root && PLANTS.includes(root.shape) && look.parts.length === 1) return [{ ...root, colours: LEAVES }];
  if (!isFigure(look, state)) return look.parts;

  const shirt = root.colours[0] === WHITE ? SHIRTS[Number.parseInt(look.id.slice(-4), 16) % SHIRTS.length] : root.colours[0];
  const tall = root.scale[2];
  /** @type {(shape: string, colour: number, size: Vec, at: Vec) => Part} */
  const limb = (shape, colour, size, at) => ({
    shape,
    colours: [colour],
    scale: [size[0] * tall, size[1] * tall, size[2] * tall],
    offset: [at[0] * tall, at[1] * tall, at[2] * tall],
    rotation: UNTURNED,
  });
  return [
    limb(CYLINDER, shirt, [0.16, 0.24, 0.3], [0, 0, 0.11]),
    limb(SPHERE, shirt, [0.16, 0.24, 0.14], [0, 0, 0.26]),
    limb(SPHERE, HEAD, [0.17, 0.16, 0.18], [0, 0, 0.41]),
    limb(SPHERE, LEGS, [0.08, 0.125, 0.055], [0.055, 0, 0.425]),
    ...[-1, 1].flatMap((side) => [
      limb(SPHERE, shirt, [0.075, 0.07, 0.38], [0, side * 0.14, 0.1]),
      limb(CYLINDER, LEGS, [0.1, 0.1, 0.47], [0, side * 0.06, -0.265]),
    ]),
  ];
}
