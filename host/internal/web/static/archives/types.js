// The parts of the upload routes' answers that the view reads.

/** @typedef {{id: string, name: string, bytes: number, progress?: {stage: string, done: number, total: number}}} Upload */
/** @typedef {{id: string, name?: string, linksets: number, parts: number}} Share */
/** @typedef {{name: string, size: number[], linksets: number, parts: number, parcels: number, terrain: boolean}} Source */
/** @typedef {{kind: string, id?: string, detail: string, objects?: {id: string, name: string}[]}} Finding */
/** @typedef {{objects: number, footprints: {at: number[], box: number[]}[]}} Outline */

/**
 * @typedef {object} Inspection
 * @property {string} kind
 * @property {string} version
 * @property {string} [created]
 * @property {number} linksets
 * @property {number} parts
 * @property {number} assets
 * @property {number} asset_bytes
 * @property {number} parcels
 * @property {number} folders
 * @property {Source[]} region_list
 * @property {Share[]} heaviest
 * @property {Share[]} by_owner
 * @property {Share[]} by_parcel
 * @property {{id: string, path: string, asset_type: number}[]} item_list
 */

/**
 * @typedef {object} RegionReport
 * @property {string} region
 * @property {number} added
 * @property {number} parts
 * @property {number} new_ids
 * @property {number} replaced
 * @property {number} skipped
 * @property {number} cropped
 * @property {number} repaired
 * @property {number} assets_added
 * @property {string[]} land_taken
 * @property {string[]} land_skipped
 */

/** @typedef {{dry_run: boolean, regions: RegionReport[], created: string[], skipped_entries: string[]}} ImportResult */

export {};
