import { RequestError } from "./http.js";

const firstWaitMs = 400;
const longestWaitMs = 5000;
const maxTries = 4;

/**
 * Waits longer after each try, and never less than the server's Retry-After.
 * Jitter stops many browsers from retrying at the same moment.
 * @param {number} tries How many tries failed before the one that has just failed.
 * @param {unknown} [error]
 * @returns {Promise<void>}
 */
export function backOff(tries, error) {
  const retryAfterMs = error instanceof RequestError ? error.retryAfterMs : 0;
  const waitMs = Math.max(retryAfterMs, Math.min(longestWaitMs, firstWaitMs * 2 ** tries));
  const jitter = 1 + Math.random() / 2;
  return new Promise((resolve) => setTimeout(resolve, waitMs * jitter));
}

/**
 * Sends a request, and retries it a few times after temporary errors. The request must be safe to repeat.
 * @template T
 * @param {() => Promise<T>} send
 * @returns {Promise<T>}
 */
export async function withRetries(send) {
  for (let tries = 0; ; tries++) {
    try {
      return await send();
    } catch (error) {
      const shouldRetry = error instanceof RequestError && error.retryable && error.retryAfterMs <= longestWaitMs;
      if (!shouldRetry || tries + 1 === maxTries) throw error;
      await backOff(tries, error);
    }
  }
}
