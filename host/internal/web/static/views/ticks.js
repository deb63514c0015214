import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { regionPath, save } from "../lib/files.js";
import { clock, count, ms, percent } from "../lib/format.js";
import { action, figures, panel, segments, table, update } from "../lib/parts.js";
import { poll } from "../lib/poll.js";
import { empty, loading } from "../lib/states.js";
import { heatMap, offenders } from "../ticks/blame.js";
import { systemsTable, tickDetail } from "../ticks/breakdown.js";
import { Chart } from "../ticks/chart.js";
import { recordings } from "../ticks/recordings.js";
import { archetypes } from "../ticks/tables.js";

/** @import { Report, Tick } from "../ticks/types.js" */

const recent = "window=30s";

/** @param {Report} report */
function summary({ tick, last, overruns, ticks, systems }) {
  const heaviest = systems.toSorted((a, b) => b.mean_ms - a.mean_ms)[0];
  return figures({
    "Mean tick": `${ms(tick.mean_ms)} ms`,
    "99th percentile": `${ms(tick.p99_ms)} ms`,
    "Budget used": h("span", { class: tick.budget_share > 1 ? "danger" : tick.budget_share > 0.75 ? "warn" : null }, percent(tick.budget_share)),
    Overruns: h("span", { class: overruns ? "danger" : null }, `${count(overruns)} of ${count(ticks)}`),
    "Most time in": h("span", { id: "heaviest" }, heaviest?.name ?? "–"),
    Dilation: last.dilation.toFixed(2),
    Prims: count(last.parts),
    "Awake bodies": count(last.awake_bodies),
  });
}

/**
 * @param {HTMLElement} root
 * @param {import("../lib/app.js").App} app
 */
export function mount(root, app) {
  const path = regionPath(app.region);
  const get = (/** @type {string} */ rest) => app.api.get(path + rest, app.signal);
  const chart = new Chart(app.signal, select);
  const top = offenders(app);
  const heat = heatMap(app);
  const problem = h("p", { class: "notice danger", role: "alert", hidden: true });
  const overview = h("div", { class: "panel figures" }, loading());
  const worst = h("div", { class: "scroll", id: "worst" }, loading());
  const detail = h("div", { class: "scroll", id: "breakdown" }, loading());
  const detailTitle = h("span", null, "Systems");
  const back = h("button", { class: "button quiet small", hidden: true, onclick: () => { select(0); chart.canvas.focus(); } }, "All ticks");
  const state = h("span", { class: "badge warn", id: "paused", hidden: true });
  /** @type {Report | undefined} */
  let report;
  let cursor = "0";
  let paused = false;

  /** @param {number} number of a tick, or 0 for the summary of all */
  async function select(number) {
    chart.selected = number;
    chart.repaint();
    back.hidden = !number;
    if (!number) {
      fill(detailTitle, "Systems");
      fill(detail, report && systemsTable(report));
      return;
    }
    // The host forgets a tick sooner than a chart that is held still does.
    const brief = chart.shown.find((each) => each.tick === number);
    /** @type {Tick | undefined} */
    const tick = await get(`/profile/ticks/${number}`).catch(() => brief);
    if (chart.selected !== number) return;
    fill(detailTitle, `Tick ${count(number)}`, tick && `: ${ms(tick.ms)} ms`);
    fill(detail, tick ? tickDetail(app, tick) : empty("", "The host no longer has this tick."));
    detail.scrollTop = 0;
    detail.scrollIntoView({ block: "nearest" });
  }

  /** @param {{paused: boolean, tick: number}} heartbeat */
  function showHeartbeat(heartbeat) {
    paused = heartbeat.paused;
    pause.textContent = paused ? "Resume" : "Pause";
    state.textContent = `Paused at tick ${count(heartbeat.tick)}`;
    state.hidden = step.disabled = !paused;
    return heartbeat.tick;
  }
  const steer = async (/** @type {string} */ verb) => showHeartbeat(await app.api.send("POST", `${path}/${verb}`));
  const pause = action(app, "Pause", () => steer(paused ? "resume" : "pause"));
  const step = action(app, "Step", async () => select(await steer("step")));
  step.disabled = true;

  /** @param {unknown} error */
  function refused(error) {
    problem.textContent = messageOf(error);
    problem.hidden = false;
  }

  poll(app, 400, async () => {
    const answer = await get(`/profile/ticks?after=${cursor}`);
    cursor = answer.next;
    chart.add(answer.ticks, answer.budget_ms);
  }, refused);

  // By itself, since it alone waits for a tick that hangs.
  poll(app, 2000, async () => { showHeartbeat(await get("/heartbeat")); }, refused);

  poll(app, 2000, async () => {
    /** @type {[Report, {ticks: Tick[]}, import("../ticks/types.js").Heat]} */
    const [latest, longest, cells] = await Promise.all([get(`/profile?${recent}`), get("/profile/worst"), get(`/profile/heat?${recent}`)]);
    report = latest;
    problem.hidden = true;
    update(overview, summary(report));
    if (!chart.selected) update(detail, systemsTable(report));
    update(worst, longest.ticks.length === 0 ? empty("", "No tick has run yet.") : table(["Tick", "Began", "Most in", "#ms"], longest.ticks.map((tick) => [
      h("button", { class: "link", "data-key": tick.tick, onclick: () => select(tick.tick) }, count(tick.tick)),
      clock(tick.start), tick.culprit, h("span", { class: tick.slow ? "danger" : null }, ms(tick.ms)),
    ])));
    top.show(report.blame);
    heat.show(cells);
  }, refused);

  fill(root, h("div", { class: "page" },
    h("div", { class: "row wrap" }, h("h1", null, "Tick budget"), h("span", { class: "muted grow" }, "over the last 30 s"), state, pause, step,
      action(app, "Download trace", async () => save(await app.api.fetch(`${path}/profile/trace`), `${app.region}-trace.json`))),
    problem, overview,
    h("div", { class: "columns wide-narrow" },
      panel("Time by system", chart.canvas, chart.readout,
        segments(["Fit", "Budget"], (label) => { chart.wholeBudget = label === "Budget"; chart.repaint(); })),
      panel(detailTitle, detail, back)),
    h("div", { class: "columns thirds" }, panel("Worst ticks", worst, h("span", { class: "muted small" }, "of the last hour")), top.element, heat.element),
    h("div", { class: "columns wide-narrow" }, archetypes(app), recordings(app))));
  return () => {};
}
