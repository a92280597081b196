import { Failure } from "./http.js";

const firstWaitMs = 400;
const longestWaitMs = 5000;
const maxTries = 4;

/**
 * Waits longer after each try, and never less than the server asked. Jitter keeps a crowd from returning as one.
 * @param {number} tries How many have failed before this one.
 * @param {unknown} [error]
 * @returns {Promise<void>}
 */
export function backOff(tries, error) {
  const asked = error instanceof Failure ? error.retryAfterMs : 0;
  const wait = Math.max(asked, Math.min(longestWaitMs, firstWaitMs * 2 ** tries));
  return new Promise((resolve) => setTimeout(resolve, wait * (1 + Math.random() / 2)));
}

/**
 * Gives a request that is safe to repeat a few tries.
 * @template T
 * @param {() => Promise<T>} send
 * @returns {Promise<T>}
 */
export async function persist(send) {
  for (let tries = 0; ; tries++) {
    try {
      return await send();
    } catch (error) {
      const worthIt = error instanceof Failure && error.passing && error.retryAfterMs <= longestWaitMs;
      if (!worthIt || tries + 1 === maxTries) throw error;
      await backOff(tries, error);
    }
  }
}
