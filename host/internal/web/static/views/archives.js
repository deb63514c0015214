import { contents, findings, totals } from "../archives/contents.js";
import { exporter } from "../archives/exporter.js";
import { importer } from "../archives/importer.js";
import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { post } from "../lib/files.js";
import { bytes } from "../lib/format.js";
import { action, panel } from "../lib/parts.js";
import { loading } from "../lib/states.js";

/** @import { Upload } from "../archives/types.js" */

/**
 * The tab remembers its upload, which the host keeps, so a visit to another view loses nothing.
 * @param {HTMLElement} root
 * @param {import("../lib/app.js").App} app
 */
export function mount(root, app) {
  const page = h("div", { class: "page" }, loading());
  let shown = new AbortController();

  /** Ends the work of what was shown, and returns the signal of what comes next. */
  function next() {
    shown.abort();
    shown = new AbortController();
    return AbortSignal.any([shown.signal, app.signal]);
  }

  /** @param {string} [problem] */
  function showStart(problem) {
    next();
    const chooser = h("input", { type: "file", hidden: true, onchange: () => take(chooser.files) });
    fill(page, h("h1", null, "Archives"), h("div", { class: "columns wide-narrow" },
      panel("Import", h("div", { class: "panel-body stack import" },
        problem && h("p", { class: "notice danger", role: "alert" }, problem),
        h("div", { class: "empty drop" }, h("h2", null, "Drop a file here"),
          h("p", null, "An OAR, IAR or .hla archive, object XML or a terrain. You see what it holds and where it would go before anything changes."),
          h("button", { class: "button primary", onclick: () => chooser.click() }, "Choose a file"), chooser))),
      exporter(app)));
  }

  async function discard() {
    const id = sessionStorage.getItem("upload");
    sessionStorage.removeItem("upload");
    if (id) await app.api.send("DELETE", `/uploads/${id}`).catch(() => {}); // it expires anyway
  }

  /**
   * @param {string} name
   * @param {number} size
   */
  function heading(name, size) {
    return h("div", { class: "row" }, h("h1", { class: "truncate" }, name), h("span", { class: "muted grow" }, bytes(size)),
      action(app, "Close", async () => { showStart(); await discard(); }));
  }

  /** @param {FileList | null | undefined} files */
  async function take(files) {
    if (!files?.length) return;
    if (files.length > 1) return app.toast("Drop one file at a time.", "error");
    if (page.querySelector("fieldset:disabled")) return app.toast("Wait for this import to end.", "error");
    const [file] = files;
    const signal = next();
    const bar = h("progress", { "aria-label": "Progress of the upload" });
    fill(page, heading(file.name, file.size), h("div", { class: "panel empty tall" }, "Uploading…", bar));
    await discard();
    try {
      /** @type {Upload} */
      const upload = await post(app.api, `/uploads?file=${encodeURIComponent(file.name)}`, file, (share) => { bar.value = share; }, signal);
      sessionStorage.setItem("upload", upload.id);
      await show(upload);
    } catch (error) {
      if (!signal.aborted) showStart(messageOf(error));
    }
  }

  /** @param {Upload} upload */
  async function show(upload) {
    const signal = next();
    const top = heading(upload.name, upload.bytes);
    fill(page, top, h("div", { class: "panel empty tall" }, loading("Reading…")));
    try {
      const inspection = await app.api.get(`/uploads/${upload.id}/inspection`, signal);
      fill(page, top, totals(inspection), importer(app, upload, inspection, signal),
        h("div", { class: "columns halves" }, findings(() => app.api.get(`/uploads/${upload.id}/findings`, signal)), contents(inspection)));
    } catch (error) {
      if (signal.aborted) return;
      showStart(messageOf(error));
      await discard();
    }
  }

  root.ondragover = root.ondragleave = root.ondrop = (event) => {
    event.preventDefault();
    root.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer?.files);
  };
  fill(root, page);
  app.api.get("/uploads", app.signal).then((/** @type {{uploads: Upload[]}} */ { uploads }) => {
    const upload = uploads.find((each) => each.id === sessionStorage.getItem("upload"));
    if (upload) return show(upload);
    sessionStorage.removeItem("upload");
    return showStart();
  }, (error) => showStart(messageOf(error)));
  return () => {};
}
