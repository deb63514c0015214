// The log and the command line.

import { h } from "../lib/dom.js";

/** @import { Message, Prompt } from "../world/link.js" */

const MOST_LINES = 500;
const MOST_HISTORY = 100;

export class Terminal {
  input = h("input", { name: "line", "aria-label": "Command", maxlength: 4096, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  #log = h("div", { class: "play-log", role: "log", "aria-label": "Messages", tabindex: 0 });
  #label = h("span", { class: "muted truncate" });
  element = h("section", { class: "play-terminal" }, this.#log, h("label", { class: "play-line" }, this.#label, this.input));
  /** @type {Prompt} */
  #prompt = { text: "" };
  /** @type {string[]} */
  #history = [];
  /** How far back in the history the line is, and what was typed before going there. */
  #back = 0;
  #draft = "";

  /**
   * @param {(line: string) => boolean} send says whether it could
   * @param {() => void} leave gives the keyboard back to the world
   */
  constructor(send, leave) {
    this.input.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape" || (event.key === "Enter" && !this.input.value && !this.asking)) leave();
      else if (event.key === "Enter") this.#submit(send);
      else if (event.key === "ArrowUp") this.#recall(1);
      else if (event.key === "ArrowDown") this.#recall(-1);
      else return;
      event.preventDefault();
    });
    this.prompt(this.#prompt);
  }

  /** Whether a command waits for an answer. */
  get asking() {
    return Boolean(this.#prompt.field || this.#prompt.secret);
  }

  /** @param {Message} message */
  print({ text, topic, context }) {
    const log = this.#log;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    log.append(h("p", { "data-topic": topic, "data-context": context }, text));
    if (log.children.length > MOST_LINES) log.firstChild?.remove();
    if (following || topic === "echo") log.scrollTop = log.scrollHeight;
  }

  /** @param {Prompt} prompt */
  prompt(prompt) {
    if (this.#prompt.secret && !prompt.secret) this.input.value = "";
    this.#prompt = prompt;
    this.#label.textContent = prompt.text.trim();
    this.input.type = prompt.secret ? "password" : "text";
    this.input.placeholder = this.asking ? "" : "say Hello, or help";
  }

  /** @param {(line: string) => boolean} send */
  #submit(send) {
    const line = this.input.value;
    if (!send(line)) return;
    const shown = this.#prompt.secret ? "" : line;
    this.print({ text: `${this.#label.textContent} ${shown}`, topic: "echo", context: "stdout" });
    if (shown && !this.asking && shown !== this.#history.at(-1)) this.#history = [...this.#history.slice(1 - MOST_HISTORY), shown];
    this.input.value = "";
    this.#back = 0;
  }

  /** @param {number} steps */
  #recall(steps) {
    const back = this.#back + steps;
    if (this.#prompt.secret || back < 0 || back > this.#history.length) return;
    if (this.#back === 0) this.#draft = this.input.value;
    this.#back = back;
    this.input.value = back === 0 ? this.#draft : this.#history[this.#history.length - back];
  }
}
