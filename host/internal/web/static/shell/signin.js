import { Api, messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

/** @param {number} size */
export function brand(size) {
  return h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "", width: size, height: size }), "Heartland");
}

const ways = [
  { name: "Sign in", action: "Continue", path: "/login", password: "current-password", hint: "" },
  { name: "Register", action: "Create account", path: "/register", password: "new-password", hint: "A name is one word. A password has 8 characters or more." },
  { name: "Token", action: "Continue", path: "", password: "", hint: "The host's token is in admin.token, in its data folder." },
];

/**
 * Shows the sign-in page.
 * @param {HTMLElement} root
 * @param {string} reason why the last session ended, if it was not by choice
 * @param {(token: string) => void} done
 */
export function signIn(root, reason, done) {
  const name = h("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none", spellcheck: "false" });
  const password = h("input", { name: "password", type: "password", required: true });
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const problem = h("p", { class: "notice danger", role: "alert", hidden: !reason }, reason);
  const submit = h("button", { class: "button primary" });
  const fields = h("div", { class: "stack" });
  const tabs = ways.map((each) => h("button", { type: "button", onclick: () => { problem.hidden = true; choose(each); } }, each.name));
  let way = ways[0];

  /** @param {typeof way} chosen */
  function choose(chosen) {
    way = chosen;
    for (const [i, tab] of tabs.entries()) tab.setAttribute("aria-pressed", String(ways[i] === way));
    password.setAttribute("autocomplete", way.password);
    submit.textContent = way.action;
    const inputs = way.path ? { Name: name, Password: password } : { Token: token };
    fill(fields,
      Object.entries(inputs).map(([label, input]) => h("label", { class: "field" }, h("span", null, label), input)),
      way.hint && h("p", { class: "muted small" }, way.hint));
    fields.querySelector("input")?.focus();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      if (way.path) {
        done((await new Api("").send("POST", way.path, { name: name.value.trim(), password: password.value })).token);
      } else {
        await new Api(token.value.trim()).get("/me");
        done(token.value.trim());
      }
    } catch (error) {
      problem.textContent = messageOf(error);
      problem.hidden = submit.disabled = false;
    }
  }

  document.title = "Sign in · Heartland";
  fill(root, h("main", null, h("form", { class: "sign-in panel stack", onsubmit }, brand(32), h("div", { class: "segments" }, tabs), fields, problem, submit)));
  choose(way);
}
