// What the shell gives a view. A view is a module in views/ that exports `mount(root, app)`,
// which returns the function that unmounts it.

/**
 * @typedef {object} User
 * @property {string} id
 * @property {string} name
 * @property {"visitor" | "builder" | "admin"} role
 * @property {string[]} owners
 * @property {{id: string, name: string}[]} players
 */

/**
 * @typedef {object} Region
 * @property {string} name
 * @property {string} id
 * @property {[number, number]} size in metres
 * @property {[number, number]} cell of the south-west corner, in 256 m
 * @property {boolean} [remote] says that another host of the grid runs it
 */

/** @typedef {"connected" | "connecting" | "reconnecting" | "offline"} Connection */

/**
 * @typedef {object} App
 * @property {import("./api.js").Api} api
 * @property {string} token
 * @property {User} user
 * @property {Region[]} regions
 * @property {string} region the name in the picker; the view is mounted again when it changes
 * @property {URLSearchParams} params of the route
 * @property {(view: string, params?: Record<string, string>) => void} go
 * @property {(view: string, params?: Record<string, string>) => string} link the address that `go` goes to
 * @property {(text: string, kind?: string) => void} toast of the kind "error" stays longer
 * @property {AbortSignal} signal is aborted when the view is unmounted
 * @property {(state: Connection) => void} setConnection
 * @property {() => Promise<Region[]>} refreshRegions
 */

export {};
