import { h } from "../lib/dom.js";

const mostToasts = 4;

/**
 * @param {string} text
 * @param {string} [kind]
 */
export function toast(text, kind = "info") {
  const all = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  const dismiss = () => element.remove();
  const element = h("div", { class: "toast", "data-kind": kind },
    h("span", { class: "grow" }, text),
    h("button", { class: "button quiet small", "aria-label": "Dismiss", onclick: dismiss }, "×"));
  all.append(element);
  if (all.children.length > mostToasts) all.firstChild?.remove();
  setTimeout(dismiss, kind === "error" ? 12000 : 4000);
}
