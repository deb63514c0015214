export const prefix = "/api/v1";

/** A refusal by the host. The status is 0 if it could not be reached. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * An error as a sentence.
 * @param {unknown} error
 */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/[^.?!]$/, "$&.");
}

/**
 * Whether an error passes when the host is back.
 * @param {unknown} error
 */
export function isOutage(error) {
  return error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
}

/** The routes under /api/v1, as one user. */
export class Api {
  /**
   * @param {string} token
   * @param {() => void} [onRefused] is called when the token no longer works
   */
  constructor(token, onRefused) {
    this.token = token;
    this.onRefused = onRefused;
  }

  /**
   * Throws an ApiError unless the answer is a success.
   * @param {string} path
   * @param {RequestInit} [init]
   */
  async fetch(path, init = {}) {
    const headers = new Headers(init.headers);
    if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
    const response = await fetch(prefix + path, { ...init, headers }).catch((error) => {
      throw init.signal?.aborted ? error : this.refusal(0, "");
    });
    if (!response.ok) throw this.refusal(response.status, await response.text());
    return response;
  }

  /**
   * @param {number} status
   * @param {string} body
   */
  refusal(status, body) {
    if (status === 401) this.onRefused?.();
    try {
      return new ApiError(JSON.parse(body).error, status);
    } catch {
      return new ApiError(status ? `the host answered with status ${status}` : "the host cannot be reached", status);
    }
  }

  /**
   * @param {string} path
   * @param {AbortSignal} [signal]
   */
  get(path, signal) {
    return this.send("GET", path, undefined, signal);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {unknown} [body]
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>} the answer's JSON, or null if it has none
   */
  async send(method, path, body, signal) {
    const response = await this.fetch(path, { method, signal, body: JSON.stringify(body) });
    return response.status === 204 ? null : response.json();
  }
}
