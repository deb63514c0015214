// The WebSocket of docs/protocol.md. It logs in, and connects again by itself.

import { prefix } from "../lib/api.js";

/** @import { App } from "../lib/app.js" */
/** @typedef {{text: string, topic: string, context: string}} Message */
/** @typedef {{text: string, field?: string, secret?: boolean, failed?: boolean}} Prompt */
/** @typedef {{user: string, role: string, owners: string[], players: {id: string, name: string}[], current: string}} Identity */
/**
 * @typedef {object} Listener
 * @property {() => void} ready is called at each login
 * @property {(frame: ArrayBuffer) => void} world
 * @property {(message: Message) => void} message
 * @property {(reason: string, final: boolean) => void} lost unless it is final, another try follows
 * @property {(prompt: Prompt) => void} [prompt]
 * @property {(identity: Identity) => void} [identity]
 */

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;
/** The close code of a session that has ended, as by `quit`. */
const ENDED = 1000;

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {"greeting" | "login" | "ready" | "closed"} */
  #stage = "closed";
  #wait = FIRST_WAIT_MS;
  #timer = 0;
  #said = "";
  #app;
  #listener;

  /**
   * @param {App} app
   * @param {Listener} listener
   */
  constructor(app, listener) {
    this.#app = app;
    this.#listener = listener;
    app.signal.addEventListener("abort", () => this.#close());
  }

  get ready() {
    return this.#stage === "ready";
  }

  connect() {
    this.#app.setConnection("connecting");
    this.#open();
  }

  /** @param {object} frame is dropped while there is no connection */
  send(frame) {
    if (this.ready) this.#socket?.send(JSON.stringify(frame));
  }

  #open() {
    this.#close();
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${prefix}/connect`, "heartland.1");
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      try {
        if (typeof data === "string") this.#hear(JSON.parse(data));
        else this.#listener.world(data);
      } catch (error) {
        this.#lose(String(error), true);
        throw error;
      }
    };
    socket.onclose = ({ code }) => this.#lose(this.#said || "The host cannot be reached.", code === ENDED);
    this.#socket = socket;
    this.#stage = "greeting";
    this.#said = "";
  }

  #close() {
    clearTimeout(this.#timer);
    this.#stage = "closed";
    const socket = this.#socket;
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  /** @type {(reason: string, final: boolean) => void} */
  #lose(reason, final) {
    this.#close();
    this.#app.setConnection(final ? "offline" : "reconnecting");
    this.#listener.lost(reason, final);
    if (final) return;
    this.#timer = setTimeout(() => this.#open(), this.#wait * (0.75 + Math.random() / 2));
    this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT_MS);
  }

  /** @param {{message?: Message, prompt?: Prompt, state?: Identity, close?: string}} frame */
  #hear({ message, prompt, state, close }) {
    if (close) this.#said = close;
    if (state) this.#listener.identity?.(state);
    if (message && this.ready) this.#listener.message(message);
    else if (message && this.#stage === "login") this.#said = message.text;
    if (!prompt) return;
    if (this.#stage === "greeting") {
      this.#stage = "login";
      this.#socket?.send(JSON.stringify({ token: this.#app.token }));
    } else if (this.#stage === "login" && prompt.failed) {
      this.#lose(this.#said, true);
      this.#app.api.get("/me").catch(() => {}); // which signs out, if the token is at fault
    } else {
      this.#listener.prompt?.(prompt);
      if (this.ready) return;
      this.#stage = "ready";
      this.#wait = FIRST_WAIT_MS;
      this.#said = "";
      this.#app.setConnection("connected");
      this.#listener.ready();
    }
  }
}
