import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { regionPath, save } from "../lib/files.js";
import { bytes, clock, count } from "../lib/format.js";
import { action, confirmed, panel, table, update } from "../lib/parts.js";
import { poll } from "../lib/poll.js";
import { empty, loading } from "../lib/states.js";

/** @typedef {{id: string, region: string, state: string, time: string, rolling: boolean, ticks: number, bytes: number, note: string}} Recording */

/** @param {import("../lib/app.js").App} app */
export function recordings(app) {
  const body = h("div", { class: "scroll", id: "recordings" }, loading());

  /** @param {Recording} recording */
  function row({ id, state, time, rolling, ticks, bytes: size, note }) {
    const path = `/recordings/${id}`;
    const actions = {
      Download: state === "saved" && (async () => save(await app.api.fetch(`${path}/file`), `${id}.hlr`)),
      Stop: state === "recording" && (() => app.api.send("POST", `${path}/stop`)),
      Delete: state !== "recording" && (async () => (await confirmed("Delete this recording?", id, "Delete")) && app.api.send("DELETE", path)),
    };
    const buttons = Object.entries(actions).map(([label, work]) => {
      const button = work && action(app, label, () => work().then(refresh), "quiet small");
      if (button) button.dataset.key = label + id;
      return button;
    });
    const kind = state === "saved" ? rolling && "overrun" : state;
    return [
      h("span", { class: "row", title: `${id} ${note}` }, clock(time), kind && h("span", { class: `badge ${state === "failed" ? "danger" : "warn"}` }, kind)),
      count(ticks), size ? bytes(size) : "", buttons,
    ];
  }

  async function refresh() {
    /** @type {Recording[]} */
    const all = (await app.api.get("/recordings", app.signal)).recordings;
    const rows = all.filter((each) => each.region === app.region).reverse().map(row);
    update(body, rows.length ? table(["Time", "#Ticks", "#Size", "#"], rows) : empty("", "None yet. With a recording, “heartland replay” runs these ticks again on any machine."));
  }

  if (app.regions.find((region) => region.name === app.region)?.remote) {
    fill(body, empty("", "This region's recordings are in the console of the host that runs it."));
    return panel("Recordings", body);
  }
  poll(app, 3000, refresh, (error) => fill(body, empty("", messageOf(error))));
  return panel("Recordings", body, action(app, "Record 30 s", () => app.api.send("POST", `${regionPath(app.region)}/recordings`).then(refresh), "small"));
}
