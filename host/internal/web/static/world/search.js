import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

/** @import { App } from "../lib/app.js" */
/** @typedef {{id: string, name: string, label?: string, state: string, position?: number[]}} Found */

const MOST_RESULTS = 30;
const PAUSE_MS = 200;

/**
 * A field that finds the region's objects by a part of their label or name.
 * @type {(app: App, choose: (id: string) => void) => {element: HTMLElement, input: HTMLElement}}
 */
export function search(app, choose) {
  const input = h("input", { type: "search", name: "search", placeholder: "Search by name", "aria-label": "Search by name", maxlength: 64, autocomplete: "off" });
  const results = h("div", { class: "world-results panel", hidden: true });
  const element = h("div", { class: "world-search", role: "search" }, input, results);
  const note = (/** @type {string} */ text) => h("p", { class: "muted small", role: "status" }, text);
  let asking = new AbortController();
  let timer = 0;

  /** @param {Found} found */
  function result({ id, name, label, state, position }) {
    const where = state === "spawned" && position ? position.map(Math.round).join(", ") : state;
    const onclick = () => {
      results.hidden = true;
      choose(id);
    };
    return h("button", { onclick, title: name }, h("span", { class: "truncate grow" }, label || name), h("span", { class: "muted small" }, where));
  }

  /** @param {AbortSignal} signal */
  async function look(signal) {
    const status = note("Searching…");
    let count = 0;
    fill(results, status);
    results.hidden = false;
    try {
      /** @type {string | null} */
      let after = "0";
      while (after !== null && count < MOST_RESULTS) {
        const query = new URLSearchParams({ text: input.value.trim(), after, limit: String(MOST_RESULTS - count) });
        /** @type {{objects: Found[], next: string | null}} */
        const page = await app.api.get(`/regions/${encodeURIComponent(app.region)}/labelled?${query}`, signal);
        status.before(...page.objects.map(result));
        count += page.objects.length;
        after = page.next;
      }
      status.textContent = count === 0 ? "Nothing here has that name." : after === null ? `${count} found` : `The first ${count}. Type more to narrow them.`;
    } catch (error) {
      status.textContent = messageOf(error);
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    asking.abort();
    asking = new AbortController();
    results.hidden = true;
    fill(results);
    if (input.value.trim()) timer = setTimeout(() => look(AbortSignal.any([asking.signal, app.signal])), PAUSE_MS);
  });
  input.addEventListener("focus", () => {
    results.hidden = !results.firstChild;
  });
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && !element.contains(relatedTarget)) results.hidden = true;
  });
  element.addEventListener("keydown", (event) => {
    const stops = [input, ...results.querySelectorAll("button")];
    const at = stops.indexOf(/** @type {HTMLInputElement} */ (event.target));
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  });
  return { element, input };
}
