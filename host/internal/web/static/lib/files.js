import { ApiError, prefix } from "./api.js";
import { h } from "./dom.js";

/** @import { Api } from "./api.js" */

/** @param {string} name */
export function regionPath(name) {
  return `/regions/${encodeURIComponent(name)}`;
}

/**
 * Saves an answer as a file. A plain link could not carry the token.
 * @param {Response} response
 * @param {string} name
 */
export async function save(response, name) {
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {Api} api
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function picture(api, path, signal) {
  return createImageBitmap(await (await api.fetch(path, { signal })).blob());
}

/**
 * Posts a file. It does not use fetch, which tells nothing of an upload's progress.
 * @param {Api} api
 * @param {string} path
 * @param {File} file
 * @param {(share: number) => void} progress
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export function post(api, path, file, progress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", prefix + path);
    request.setRequestHeader("Authorization", `Bearer ${api.token}`);
    request.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    request.onloadend = () => {
      if (signal.aborted) reject(signal.reason);
      else if (request.status === 201) resolve(JSON.parse(request.responseText));
      else if (request.status === 0) reject(new ApiError("the host cannot be reached, or this is a folder or a file that cannot be read", 0));
      else reject(api.refusal(request.status, request.responseText));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
