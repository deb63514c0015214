import { messageOf } from "./api.js";
import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {Child} title
 * @param {Child} body
 * @param {...Child} tools
 */
export function panel(title, body, ...tools) {
  return h("section", { class: "panel" }, h("div", { class: "panel-head" }, h("h2", { class: "truncate" }, title), ...tools), body);
}

/**
 * @param {string[]} headings of which a "#" in front marks a column of numbers
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const attributes = headings.map((heading) => (heading.startsWith("#") ? { class: "number" } : null));
  return h("table", { class: "table" },
    h("thead", null, h("tr", null, headings.map((heading, i) => h("th", attributes[i], heading.replace(/^#/, ""))))),
    h("tbody", null, rows.map((row) => h("tr", null, row.map((cell, i) => h("td", attributes[i], cell))))));
}

/** @param {Record<string, Child>} values by label; one that is false is left out */
export function facts(values) {
  const present = Object.entries(values).filter(([, value]) => value !== false);
  return h("dl", { class: "facts" }, present.map(([label, value]) => [h("dt", null, label), h("dd", null, value)]));
}

/** @param {Record<string, Child>} values by label */
export function figures(values) {
  return Object.entries(values).map(([label, value]) => h("div", { class: "figure" }, h("span", null, label), h("strong", null, value)));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", null, label), control);
}

/**
 * @param {string} label
 * @param {HTMLElement} box
 */
export function check(label, box) {
  return h("label", { class: "check" }, box, label);
}

/**
 * Buttons of which one is pressed, at first the first.
 * @param {string[]} labels
 * @param {(label: string) => void} choose
 */
export function segments(labels, choose) {
  const buttons = labels.map((label, i) => h("button", { type: "button", "aria-pressed": i === 0, onclick: () => {
    for (const button of buttons) button.ariaPressed = String(button === buttons[i]);
    choose(label);
  } }, label));
  return h("div", { class: "segments" }, buttons);
}

/**
 * A button that rests while its work goes on, and shows a failure as a toast.
 * @param {import("./app.js").App} app
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @param {string} [style] further classes
 */
export function action(app, label, work, style = "") {
  const button = h("button", { type: "button", class: `button ${style}`, onclick: async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await work().catch((error) => error.name === "AbortError" || app.toast(messageOf(error), "error"));
    button.ariaBusy = null;
  } }, label);
  return button;
}

/**
 * Like `fill`, for what is redrawn while people use it. It waits out a click or a selection of
 * text, and keeps the keyboard on the control that has the same `data-key`.
 * @param {HTMLElement} element
 * @param {...Child} children
 */
export function update(element, ...children) {
  const selection = getSelection();
  if (element.matches(":active") || (selection?.type === "Range" && element.contains(selection.anchorNode))) return;
  const key = element.querySelector(":focus")?.getAttribute("data-key");
  fill(element, ...children);
  if (key) /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question
 * @param {string} detail
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, detail, verb) {
  return new Promise((answer) => {
    const dialog = h("dialog", { class: "panel", onclose: () => { dialog.remove(); answer(dialog.returnValue === verb); } },
      h("div", { class: "stack" }, h("h1", null, question), h("p", { class: "muted" }, detail),
        h("div", { class: "row" }, h("span", { class: "grow" }),
          h("button", { class: "button", onclick: () => dialog.close() }, "Cancel"),
          h("button", { class: "button danger", onclick: () => dialog.close(verb) }, verb))));
    document.body.append(dialog);
    dialog.showModal();
  });
}
