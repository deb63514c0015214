// The parts of the profile routes' answers that the view reads.

/** @typedef {{name: string, ms: number, budget_ms?: number, entities?: number, stages?: SystemTime[]}} SystemTime */
/** @typedef {{name: string, mean_ms: number, p99_ms: number, max_ms: number, budget_share: number, over_budget?: number}} Stats */
/** @typedef {{id: string, name?: string, ms: number, system: string, objects: number, position?: number[]}} Offender */
/** @typedef {Record<"linksets" | "owners" | "parcels" | "behaviours", Offender[]>} Blame */
/** @typedef {{tick: number, text: string}} Mark */
/** @typedef {{size: number[], cell_size: number, cells: (Offender & {x: number, y: number})[]}} Heat */

/**
 * @typedef {object} Tick
 * @property {number} tick
 * @property {string} start
 * @property {number} ms
 * @property {boolean} overrun
 * @property {boolean} slow
 * @property {string} culprit
 * @property {SystemTime[]} systems
 * @property {Mark[]} [marks]
 * @property {Blame} [blame]
 * @property {number} dilation
 * @property {number} parts
 * @property {number} awake_bodies
 * @property {number} contacts
 * @property {number} commands
 * @property {number} updates
 * @property {number} allocations
 * @property {number} gc_pause_ms
 */

/** @typedef {{budget_ms: number, ticks: number, overruns: number, last: Tick, tick: Stats, systems: Stats[], blame: Blame}} Report */

export {};
