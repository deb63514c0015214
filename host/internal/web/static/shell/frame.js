import { fill, h } from "../lib/dom.js";
import { empty, failure, loading } from "../lib/states.js";
import { brand } from "./signin.js";
import { toast } from "./toast.js";

/** @import { App, Connection, Region, User } from "../lib/app.js" */

const views = [
  { name: "world", title: "World", forAdmins: true, needsRegion: true },
  { name: "play", title: "Play", forAdmins: false, needsRegion: true },
  { name: "ticks", title: "Tick budget", forAdmins: true, needsRegion: true },
  { name: "archives", title: "Archives", forAdmins: true, needsRegion: false },
  { name: "grid", title: "Grid", forAdmins: true, needsRegion: false },
];

/** @type {Record<string, string>} */
const connectionLabels = { connecting: "Connecting…", reconnecting: "Reconnecting…", offline: "Disconnected" };

/** The bar, and the view that the address names. */
export class Frame {
  /** @type {Region[]} */
  regions = [];
  region = "";
  view = "";
  mounted = new AbortController();
  main = h("main");
  nav = h("nav", { "aria-label": "Views" });
  connection = h("span", { class: "badge warn", role: "status", hidden: true });
  picker = h("select", { "aria-label": "Region", onchange: () => this.go(this.view, { region: this.picker.value }) });

  /**
   * @param {import("../lib/api.js").Api} api
   * @param {User} user
   * @param {AbortSignal} signal ends the session
   * @param {() => void} signOut
   */
  constructor(api, user, signal, signOut) {
    this.api = api;
    this.user = user;
    this.signal = signal;
    this.views = views.filter((view) => !view.forAdmins || user.role === "admin");
    this.bar = h("header", { class: "bar" },
      brand(24), this.picker, this.nav, this.connection,
      h("span", { class: "row" }, user.name, user.name !== user.role && h("span", { class: "badge muted" }, user.role)),
      h("span", null,
        h("button", { class: "button quiet", title: "Switch between light and dark", onclick: () => dispatchEvent(new Event("themetoggle")) }, "Theme"),
        h("button", { class: "button quiet", onclick: signOut }, "Sign out")));
  }

  /** @param {HTMLElement} root */
  async show(root) {
    await this.refreshRegions();
    fill(this.nav, this.views.map((view) => h("a", null, view.title)));
    fill(root, this.bar, this.main);
    addEventListener("hashchange", () => this.route(), { signal: this.signal });
    this.signal.addEventListener("abort", () => this.mounted.abort());
    this.route();
    this.findRemoteRegions().catch(() => {}); // it is tried again when one is asked for
  }

  async refreshRegions() {
    /** @type {Region[]} */
    const own = (await this.api.get("/regions", this.signal)).regions;
    this.regions = [...own, ...this.regions.filter((region) => region.remote && !own.some(({ id }) => id === region.id))];
    this.showRegions();
    return this.regions;
  }

  /** Adds the regions of other hosts. That waits for each of them, so the first view does not wait for it. */
  async findRemoteRegions() {
    if (this.user.role !== "admin") return;
    /** @type {{host: string, regions: (Region & {host: string})[]}} */
    const grid = await this.api.get("/grid", this.signal);
    const remote = grid.regions.filter((region) => region.host !== grid.host).map((region) => ({ ...region, remote: true }));
    this.regions = [...this.regions.filter((region) => !region.remote), ...remote];
    this.showRegions();
  }

  showRegions() {
    const names = new Set([...this.regions.map((region) => region.name), this.region].filter(Boolean));
    fill(this.picker, [...names].map((name) => h("option", { value: name }, name)));
    this.picker.value = this.region;
    this.picker.hidden = names.size === 0;
  }

  /** @type {App["link"]} */
  link = (view, params) => {
    const query = new URLSearchParams({ ...(this.region && { region: this.region }), ...params }).toString();
    return `#/${view}${query && "?"}${query}`;
  };

  /** @type {App["go"]} */
  go = (view, params) => {
    location.hash = this.link(view, params);
  };

  /** @param {Connection} state */
  setConnection(state) {
    this.connection.textContent = connectionLabels[state] ?? "";
    this.connection.hidden = !this.connection.textContent;
  }

  async route() {
    this.mounted.abort();
    this.mounted = new AbortController();
    const { signal } = this.mounted;
    const [, name, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
    const params = new URLSearchParams(query);
    const view = views.find((each) => each.name === (name || this.views[0].name));
    this.view = view?.name ?? this.views[0].name;
    this.region = params.get("region") || this.region || (this.regions[0]?.name ?? "");
    this.showRegions();
    this.setConnection("connected");
    for (const [i, link] of this.nav.querySelectorAll("a").entries()) {
      link.href = this.link(this.views[i].name);
      link.ariaCurrent = this.views[i] === view ? "page" : null;
    }
    document.title = [view?.title, this.region, "Heartland"].filter(Boolean).join(" · ");

    // Each view has an element of its own, so that a late answer cannot draw over the next view.
    const root = h("main", null, loading());
    this.main.replaceWith(root);
    this.main = root;
    try {
      const obstacle = view ? await this.obstacle(view) : empty("There is no such page", "Choose a view from the bar above.");
      if (obstacle) return fill(root, obstacle);
      const { mount } = await import(`../views/${this.view}.js`);
      if (signal.aborted) return;
      fill(root);
      const unmount = await mount(root, this.app(params, signal));
      if (signal.aborted) unmount?.();
      else signal.addEventListener("abort", () => unmount?.());
    } catch (error) {
      if (signal.aborted) return;
      console.error(error);
      // A browser remembers that a module failed to load, until the page does again.
      fill(root, failure("This view could not be opened", error, () => location.reload()));
    }
  }

  /**
   * What to show in place of a view, if it cannot be shown.
   * @param {typeof views[number]} view
   */
  async obstacle(view) {
    const known = () => this.regions.some((region) => region.name === this.region);
    if (!this.views.includes(view)) return empty(`${view.title} is for admins`, `You are signed in as a ${this.user.role}.`);
    if (!known()) await this.refreshRegions();
    if (!known()) await this.findRemoteRegions();
    this.region ||= this.regions[0]?.name ?? "";
    if (known() || !view.needsRegion) return null;
    if (this.region) return empty(`There is no region “${this.region}”`, "Choose another from the bar above.");
    return empty("There are no regions yet", "An admin can make one by importing an archive.");
  }

  /**
   * @param {URLSearchParams} params
   * @param {AbortSignal} signal
   * @returns {App}
   */
  app(params, signal) {
    const { api, user, regions, region, go, link } = this;
    return {
      api, token: api.token, user, regions, region, params, go, link, toast, signal,
      setConnection: (state) => signal.aborted || this.setConnection(state),
      refreshRegions: () => this.refreshRegions(),
    };
  }
}
