import { messageOf } from "./api.js";
import { h } from "./dom.js";

/**
 * @param {string} title
 * @param {string} text
 * @param {...import("./dom.js").Child} actions
 */
export function empty(title, text, ...actions) {
  return h("div", { class: "empty" }, title && h("h2", null, title), h("p", null, text), ...actions);
}

export function loading(text = "Loading…") {
  return h("div", { class: "empty", role: "status" }, h("div", { class: "spinner" }), text);
}

/**
 * @param {string} title
 * @param {unknown} error
 * @param {() => void} retry
 */
export function failure(title, error, retry) {
  return empty(title, messageOf(error), h("button", { class: "button", onclick: retry }, "Try again"));
}
