// The Play view: the world as one's avatar perceives it, and the command line.

import { fill, h } from "../lib/dom.js";
import { empty, loading } from "../lib/states.js";
import { Steering } from "../play/steering.js";
import { Terminal } from "../play/terminal.js";
import { State } from "../world/decode.js";
import { Inspector } from "../world/inspector.js";
import { Link } from "../world/link.js";
import { add, distance, UP } from "../world/math.js";
import { lostNotice } from "../world/notices.js";
import { Tags } from "../world/tags.js";
import { Viewport } from "../world/viewport.js";

/** @import { App } from "../lib/app.js" */
/** @import { Identity, Prompt } from "../world/link.js" */
/** @import { Thing } from "../world/scene.js" */

const NOBODY = "00000000-0000-0000-0000-000000000000";
const HINT = "W A S D to walk · Shift to run · Space to jump or rise, C to sink · F to fly · Enter to type";
/** Metres within which an avatar that is no player has a name tag. */
const TAG_RANGE = 24;

/** The region that the picker had when Play was last open. Choosing another goes there. */
let picked = "";

/** @type {(root: HTMLElement, app: App) => () => void} */
export function mount(root, app) {
  const view = new PlayView(app, picked !== "" && picked !== app.region);
  picked = app.region;
  fill(root, view.element);
  view.viewport.canvas.focus();
  return () => {
    if (!location.hash.startsWith("#/play")) picked = "";
  };
}

class PlayView {
  /** @type {Identity} */
  #identity = { user: "", role: "", owners: [], players: [], current: NOBODY };
  /** The players of the account, in the world or not. @type {{id: string, name: string}[]} */
  #players;
  /** Lines that have no prompt yet. */
  #unanswered = 0;
  #picker = h("select", { "aria-label": "Player", onchange: () => this.#command(`players switch ${this.#picker.value}`) });
  #flyButton = h("button", { class: "button small", "aria-pressed": false, onclick: () => this.#fly() }, "Fly");
  /** The picker cannot be used to go to the region that it shows already. */
  #goButton = h("button", { class: "button small", hidden: true, onclick: () => this.#go() });
  #place = h("span");
  #app;
  #link;
  #terminal;
  #steering;
  #inspector;
  #tags;
  #travelling;

  /**
   * @param {App} app
   * @param {boolean} travelling whether to take the player to the chosen region
   */
  constructor(app, travelling) {
    this.#app = app;
    this.#players = app.user.players;
    this.#travelling = travelling;
    const viewport = new Viewport(app, `What your avatar sees. ${HINT}.`, {
      advance: (seconds) => this.#steering.advance(seconds),
      compose: () => ({ home: this.#avatar?.region, drape: undefined, rings: [], room: this.#steering.room() }),
      drawn: () => this.#drawn(),
    });
    this.viewport = viewport;
    this.#tags = new Tags(viewport);
    this.#inspector = new Inspector(app, viewport);
    this.#terminal = new Terminal((line) => this.#say(line), () => viewport.canvas.focus());
    this.#steering = new Steering(viewport, { avatar: () => this.#avatar, send: (frame) => this.#link.send(frame), choose: (thing) => this.#choose(thing) });
    viewport.canvas.addEventListener("keydown", (event) => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code === "KeyF") this.#fly();
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.#terminal.input.focus();
    });

    this.#goButton.textContent = `Go to ${app.region}`;
    const newPlayer = h("button", { class: "button quiet small", onclick: () => this.#addPlayer() }, "New player");
    viewport.element.append(
      h("div", { class: "world-tools panel" }, this.#picker, this.#flyButton, this.#goButton, this.#hasAccount && newPlayer),
      h("div", { class: "world-foot" }, h("div", { class: "world-status" }, h("span", { class: "grow truncate" }, HINT), this.#place)),
    );
    this.element = h("div", { class: "world" }, h("div", { class: "play" }, viewport.element, this.#terminal.element), this.#inspector.element);
    this.#link = new Link(app, {
      ready: () => {
        viewport.scene.clear();
        this.#unanswered = 0;
        this.#enter();
      },
      world: (frame) => viewport.receive(frame),
      message: (message) => this.#terminal.print(message),
      prompt: (prompt) => this.#prompted(prompt),
      identity: (identity) => this.#identify(identity),
      lost: (reason, final) => viewport.tell(lostNotice(reason, final, () => this.#link.connect())),
    });
    this.#listPlayers();
    viewport.tell(loading("Entering the world…"));
    this.#link.connect();
  }

  get #hasAccount() {
    return this.#app.user.id !== NOBODY;
  }

  get #avatar() {
    return this.viewport.scene.things.get(this.#identity.current);
  }

  /** @param {string} line */
  #say(line) {
    this.#link.send({ line });
    if (this.#link.ready) this.#unanswered++;
    return this.#link.ready;
  }

  /** @param {string} line a command of the view's own, which must not be taken for the answer to a question */
  #command(line) {
    if (this.#terminal.asking) this.#say("");
    this.#say(line);
    this.#listPlayers();
  }

  get #chosen() {
    return this.#app.regions.find(({ name }) => name === this.#app.region)?.id;
  }

  #enter() {
    this.#command(this.#hasAccount ? "players switch" : `guest ${this.#chosen}`);
    if (this.#hasAccount && this.#travelling) this.#go();
    this.#travelling = false;
  }

  #go() {
    this.#command(`teleport ${this.#chosen}`);
    this.viewport.canvas.focus();
  }

  #addPlayer() {
    if (this.#terminal.asking) this.#say("");
    this.#terminal.input.value = "players new ";
    this.#terminal.input.focus();
  }

  #fly() {
    this.#steering.toggleFlight();
    this.viewport.canvas.focus();
  }

  /** @param {Prompt} prompt */
  #prompted(prompt) {
    this.#terminal.prompt(prompt);
    if (!this.#link.ready || --this.#unanswered > 0) return;
    this.#unanswered = 0;
    this.#tellAbsence();
  }

  #tellAbsence() {
    const enter = h("button", { class: "button primary", onclick: () => this.#enter() }, "Enter the world");
    this.viewport.tell(this.#identity.current === NOBODY ? empty("You are not in the world", "The log below says why.", enter) : undefined);
  }

  /** @param {Identity} identity */
  #identify(identity) {
    if (identity.current !== this.#identity.current) this.#steering.reset();
    this.#identity = identity;
    this.#players = [...new Map([...(this.#hasAccount ? this.#players : []), ...(identity.players ?? [])].map((player) => [player.id, player])).values()];
    if (this.#hasAccount) this.#app.user.players = this.#players;
    this.#listPlayers();
    if (this.#link.ready && this.#unanswered === 0) this.#tellAbsence();
    this.viewport.redraw();
  }

  #listPlayers() {
    const picker = this.#picker;
    fill(picker, this.#players.map(({ name }) => h("option", { value: name }, name)));
    picker.selectedIndex = this.#players.findIndex(({ id }) => id === this.#identity.current);
    picker.hidden = this.#players.length === 0;
    picker.disabled = !this.#hasAccount;
  }

  /** @param {Thing} [thing] */
  #choose(thing) {
    const { role, owners } = this.#identity;
    const own = thing && (role === "admin" || (owners?.includes(thing.look.owner) && !(thing.state & State.avatar)));
    this.#inspector.select(own ? thing.look.id : "");
  }

  #drawn() {
    const { scene, camera } = this.viewport;
    const avatar = this.#avatar;
    const away = (/** @type {Thing} */ thing) => distance(thing.centre, camera.target);
    const named = [...scene.perceivers].filter((thing) => thing.look.type === "player" || away(thing) < TAG_RANGE).sort((a, b) => away(a) - away(b));
    this.#tags.show(named.map((thing) => ({ text: thing.title, at: add(thing.centre, UP, thing.look.half[2] + 0.15), kind: thing === avatar ? "own" : "" })));
    this.#inspector.drawn();
    this.#flyButton.ariaPressed = String(this.#steering.flying);
    this.#goButton.hidden = !avatar || avatar.region.id === this.#chosen;
    const region = avatar?.region.about.name.replace(/^workroom-[0-9a-f-]{36}$/i, "Workroom");
    const text = avatar ? `${region} · ${avatar.course.position.map(Math.round).join(", ")}` : "";
    if (this.#place.textContent !== text) this.#place.textContent = text;
  }
}
