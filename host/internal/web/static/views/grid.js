import { atlas } from "../grid/atlas.js";
import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, countOf } from "../lib/format.js";
import { facts, panel, table, update } from "../lib/parts.js";
import { poll } from "../lib/poll.js";
import { empty, loading } from "../lib/states.js";

/** @typedef {{id: string, name: string, cell: number[], size: number[], host: string, health: string, in_transit: number, held: {seconds: number}[]}} GridRegion */
/** @typedef {{id: string, name: string, alive: boolean, crossings: Record<"departed" | "arrived" | "refused", number> | null}} GridHost */
/** @typedef {{host: string, embedded: boolean, connected: boolean, hosts: GridHost[], regions: GridRegion[]}} Grid */

/** @type {Record<string, [tone: string, meaning: string]>} */
const healths = {
  ok: ["ok", "Running"],
  failing: ["danger", "Cannot save"],
  silent: ["warn", "Its host does not answer"],
  down: ["danger", "Its host is down"],
  released: ["muted", "No host runs it"],
};

/**
 * @param {import("../lib/app.js").App} app
 * @param {Grid} grid
 * @param {GridRegion} region
 */
function regionDetail(app, grid, region) {
  const [tone, meaning] = healths[region.health] ?? ["muted", region.health];
  const link = (/** @type {string} */ view, /** @type {string} */ text) =>
    h("a", { class: "button grow", "data-key": view, href: app.link(view, { region: region.name }) }, text);
  return [
    facts({
      Health: h("span", { class: `badge ${tone}` }, meaning),
      Host: grid.hosts.find((host) => host.id === region.host)?.name ?? "None",
      Cell: region.cell.join(", "),
      Size: `${region.size.join(" × ")} m`,
      "In transit": [countOf(region.in_transit, "object"), region.held.length > 0 && `, the oldest for ${region.held[0].seconds.toFixed(1)} s`],
    }),
    ["ok", "failing"].includes(region.health) && h("div", { class: "row" }, link("world", "Open in World"), link("ticks", "Open its ticks")),
  ];
}

/** @param {Grid} grid */
function hostsTable(grid) {
  return table(["Host", "#Arrived", "#Departed", "#Refused"], grid.hosts.map(({ id, name, alive, crossings }) => [
    [
      h("div", null, name || id),
      h("div", { class: "muted small" },
        h("span", { class: crossings ? "ok" : "danger" }, crossings ? "Up" : alive ? "Silent" : "Down"),
        `, ${countOf(grid.regions.filter((region) => region.host === id).length, "region")}`, id === grid.host && ", this one"),
    ],
    ...[crossings?.arrived, crossings?.departed, crossings?.refused].map((total) => (total === undefined ? "–" : count(total))),
  ]));
}

/**
 * @param {HTMLElement} root
 * @param {import("../lib/app.js").App} app
 */
export function mount(root, app) {
  const map = atlas(app, (id) => { selected = id; show(); });
  const summary = h("span", { class: "muted" });
  const problem = h("p", { class: "notice danger", role: "alert", hidden: true });
  const title = h("span");
  const detail = h("div", { class: "panel-body stack", id: "region" });
  const hosts = h("div", { id: "hosts" });
  const columns = h("div", { class: "columns wide-narrow grid" }, h("div", { class: "panel" }, map.element),
    h("div", { class: "stack" }, panel(title, detail), panel("Hosts and their crossings", hosts)));
  const placeholder = h("div", null, loading());
  columns.hidden = true;
  /** @type {Grid} */
  let grid;
  let selected = "";

  function show() {
    const region = grid.regions.find((each) => each.id === selected) ?? grid.regions.find((each) => each.name === app.region) ?? grid.regions.at(0);
    fill(summary, `${countOf(grid.regions.length, "region")} on ${countOf(grid.hosts.length, "host")}`);
    fill(problem, "This host cannot reach NATS, so what it knows of the others may be old.");
    problem.hidden = grid.connected;
    columns.hidden = !region;
    placeholder.hidden = Boolean(region);
    if (!region) return update(placeholder, empty("The grid has no regions", "Import an archive to make one."));
    map.show(grid.regions, region.id);
    fill(title, region.name);
    update(detail, regionDetail(app, grid, region));
    update(hosts, hostsTable(grid));
  }

  fill(root, h("div", { class: "page" }, h("div", { class: "row" }, h("h1", null, "Grid"), summary), problem, placeholder, columns));
  poll(app, 2000, async () => {
    grid = await app.api.get("/grid", app.signal);
    show();
  }, (error) => {
    fill(problem, messageOf(error));
    problem.hidden = false;
    placeholder.hidden = true;
  });
  return () => {};
}
