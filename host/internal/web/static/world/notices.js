// What a viewport says while it has nothing live to show.

import { messageOf } from "../lib/api.js";
import { failure, loading } from "../lib/states.js";

/** @type {(reason: string, final: boolean, reconnect: () => void) => HTMLElement} */
export function lostNotice(reason, final, reconnect) {
  return final ? failure("Disconnected", reason, reconnect) : loading(`${messageOf(reason)} Reconnecting…`);
}
