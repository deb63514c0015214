// The session: from a token to the frame, and back to the sign-in page. The token is kept for the
// tab alone, and is never a cookie, so no other site can have a request carry it.
import { Api, isOutage } from "../lib/api.js";
import { fill } from "../lib/dom.js";
import { failure, loading } from "../lib/states.js";
import { Frame } from "./frame.js";
import { signIn } from "./signin.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
let session = new AbortController();

function takeLinkToken() {
  const token = /^#token=([!-~]+)/.exec(location.hash)?.[1];
  if (token) history.replaceState(null, "", location.pathname);
  return token;
}

function end(reason = "") {
  session.abort();
  sessionStorage.removeItem("token");
  signIn(root, reason, begin);
}

/** @param {string} token */
async function begin(token) {
  session.abort();
  session = new AbortController();
  const { signal } = session;
  sessionStorage.setItem("token", token);
  const api = new Api(token, () => signal.aborted || end("That token or login is no longer valid. Sign in again."));
  try {
    const user = await api.get("/me", signal);
    const frame = new Frame(api, user, signal, async () => {
      // The host refuses to end a lasting token, which is only forgotten.
      if (!/^[0-]+$/.test(user.id)) await api.send("POST", "/logout", undefined, AbortSignal.timeout(3000)).catch(() => {});
      history.replaceState(null, "", location.pathname);
      end();
    });
    await frame.show(root);
  } catch (error) {
    if (signal.aborted) return;
    if (isOutage(error)) {
      fill(root, loading("Waiting for the host…"));
      setTimeout(() => signal.aborted || begin(token), 1000);
    } else {
      fill(root, failure("The console could not start", error, () => begin(token)));
    }
  }
}

addEventListener("hashchange", () => {
  const token = takeLinkToken();
  if (token) begin(token);
});

const token = takeLinkToken() ?? sessionStorage.getItem("token");
if (token) {
  fill(root, loading());
  begin(token);
} else {
  end();
}
