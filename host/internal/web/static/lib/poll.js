import { isOutage } from "./api.js";

/**
 * Calls `ask` now, and again a while after each answer, until the view goes. A hidden tab asks nothing.
 * @param {import("./app.js").App} app
 * @param {number} interval in milliseconds
 * @param {() => Promise<void>} ask
 * @param {(error: unknown) => void} refused is for errors other than the host being away
 * @param {AbortSignal} [signal] ends it, in place of the view's
 */
export async function poll(app, interval, ask, refused, signal = app.signal) {
  let away = false;
  while (!signal.aborted) {
    let failed = false;
    const wasAway = away;
    try {
      if (document.hidden) await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true, signal }));
      await ask();
      away = false;
    } catch (error) {
      if (signal.aborted) return;
      failed = true;
      away = isOutage(error);
      if (!away) refused(error);
    }
    if (away || wasAway) app.setConnection(away ? "reconnecting" : "connected");
    await new Promise((resume) => setTimeout(resume, failed ? 2000 : interval));
  }
}
