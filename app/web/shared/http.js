/** @import { Problem } from "api" */
/** @import { Input, ResponseBody, Route } from "routes" */

const timeoutMs = 12_000;

/** A request that was refused, or whose outcome is unknown. */
export class RequestError extends Error {
  /**
   * @param {Pick<Problem, "code"> & Partial<Problem>} problem
   * @param {number} retryAfterMs
   */
  constructor(problem, retryAfterMs = 0) {
    super(problem.detail ?? problem.code);
    this.problem = problem;
    this.code = problem.code;
    this.retryAfterMs = retryAfterMs;
    /** The server may or may not have acted. */
    this.outcomeUnknown = this.code === "unavailable" || this.code === "internal";
    /** The same request may succeed later. */
    this.retryable = this.outcomeUnknown || this.code === "rate_limited";
  }
}

/**
 * @param {unknown} error
 * @param {Problem["code"]} code
 */
export function failedWith(error, code) {
  return error instanceof RequestError && error.code === code;
}

/**
 * Reads an error response. One that does not come from the service, such as a proxy's, does not tell
 * whether the request took effect.
 * @param {Response} response
 */
export async function errorFromResponse(response) {
  const retryAfterMs = 1000 * Number(response.headers.get("Retry-After")) || 0;
  if (response.headers.get("Content-Type")?.startsWith("application/problem+json")) {
    return new RequestError(/** @type {Problem} */ (await response.json()), retryAfterMs);
  }
  return new RequestError({ code: response.status === 429 ? "rate_limited" : "unavailable" }, retryAfterMs);
}

/** @param {string | undefined} token */
export function authHeaders(token) {
  return new Headers(token ? { Authorization: `Bearer ${token}` } : {});
}

/** Makes an Idempotency-Key. It does not use randomUUID, which is available only over HTTPS. */
export function newIdempotencyKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Sends one request. Every failure, including a timeout, is thrown as a RequestError.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 * @returns {Promise<ResponseBody<R>>}
 */
export async function request(route, { id = "", query, body, token, extraHeaders = {} } = {}) {
  const [method, path = ""] = route.split(" ");
  const url = new URL(path.replace("{id}", encodeURIComponent(id)), location.origin);
  for (const [name, value] of Object.entries(query ?? {})) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const abortController = new AbortController();
  const timer = setTimeout(() => abortController.abort(), timeoutMs);
  try {
    const headers = authHeaders(token);
    for (const [name, value] of Object.entries(extraHeaders)) headers.set(name, value);
    if (body) headers.set("Content-Type", "application/json");
    const response = await fetch(url, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal: abortController.signal,
    });
    if (!response.ok) throw await errorFromResponse(response);
    return /** @type {ResponseBody<R>} */ (await response.json());
  } catch (error) {
    throw error instanceof RequestError ? error : new RequestError({ code: "unavailable" });
  } finally {
    clearTimeout(timer);
  }
}
