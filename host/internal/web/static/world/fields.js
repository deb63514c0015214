// An editor for one property, chosen by the kind of its value.

import { h } from "../lib/dom.js";

/** @typedef {{element: HTMLElement, show: (value: unknown) => void}} Field */

/** Characters of JSON beyond which a value has several lines. */
const LONGEST_LINE = 40;

/**
 * @param {unknown} value
 * @returns {value is number[]}
 */
const isVector = (value) => Array.isArray(value) && value.length >= 2 && value.length <= 4 && value.every((each) => typeof each === "number");

/** @param {number} value */
const short = (value) => String(Math.abs(value) < 1e-3 && Math.abs(value) > 1e-6 ? Number(value.toPrecision(2)) : Number(value.toFixed(3)));

/** @param {unknown} value */
export const kindOf = (value) => (isVector(value) ? `vector of ${value.length}` : typeof value);

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text; // such as an id; the host says so if text will not do
  }
}

/**
 * @param {string} name as in "world.position"
 * @param {unknown} first
 * @param {((value: unknown) => Promise<boolean>) | undefined} commit says whether the value was taken
 * @returns {Field}
 */
export function field(name, first, commit) {
  let value = first;
  let saving = false;
  const vector = isVector(first);
  const numeric = vector || typeof first === "number";
  const parts = () => (isVector(value) ? value : [value]);
  const nested = !vector && typeof first === "object" && JSON.stringify(first).length > LONGEST_LINE;
  const inputs = parts().map((_, i) =>
    h(nested ? "textarea" : "input", {
      rows: nested ? 4 : null,
      name: vector ? `${name}.${i}` : name,
      "aria-label": vector ? `${name} ${"xyzw"[i]}` : name,
      type: numeric ? "number" : typeof first === "boolean" ? "checkbox" : "text",
      step: numeric ? "any" : null,
      required: numeric,
      spellcheck: "false",
      autocomplete: "off",
      disabled: !commit,
      onchange: () => change(i),
    }),
  );

  /** @param {boolean} always even over what is being typed */
  function write(always) {
    for (const [i, part] of parts().entries()) {
      const input = inputs[i];
      if (!always && (saving || document.activeElement === input)) continue;
      if (typeof part === "boolean") Object.assign(input, { checked: part });
      else input.value = typeof part === "number" ? short(part) : typeof part === "string" ? part : JSON.stringify(part, null, nested ? 1 : 0);
    }
  }

  /** @param {number} changed only this input is read, since the others are rounded */
  async function change(changed) {
    const input = inputs[changed];
    if (!input.reportValidity()) return;
    const typed = numeric ? Number(input.value) : typeof first === "boolean" ? input.matches(":checked") : typeof first === "string" ? input.value : parse(input.value);
    const wanted = vector ? parts().with(changed, typed) : typed;
    const before = value;
    saving = true;
    value = wanted;
    if (!(await commit?.(wanted))) value = before;
    saving = false;
    write(!numeric || inputs.every((each) => each === input || each !== document.activeElement));
  }

  write(true);
  return {
    element: h("div", { class: "world-field" }, inputs),
    show(latest) {
      value = latest;
      write(false);
    },
  };
}
