// Tracks the server's clock. The device's date is not used, because it can be wrong by any amount.

const tickMs = 200;

let offsetMs = Number.NEGATIVE_INFINITY;

/** @type {Set<() => void>} */
const tickListeners = new Set();

/**
 * Sets the clock from a time in a response. However slow the response was, the server's time is now at
 * least that late. So the clock only moves forward, and never opens a sale early.
 * @param {string} serverTime
 */
export function syncClock(serverTime) {
  offsetMs = Math.max(offsetMs, Date.parse(serverTime) - performance.now());
}

/** Returns the server's time, in milliseconds since 1970. */
export function now() {
  return performance.now() + offsetMs;
}

/** @param {string} time */
export function hasPassed(time) {
  return now() >= Date.parse(time);
}

/**
 * Calls a function now and then several times a second, in step with the server's seconds.
 * @param {() => void} listener
 */
export function onTick(listener) {
  if (tickListeners.size === 0) scheduleTick();
  tickListeners.add(listener);
  listener();
}

function scheduleTick() {
  const sinceLastTickMs = now() % tickMs || 0; // the remainder is NaN until the clock has been set
  const delayMs = Math.ceil(tickMs - sinceLastTickMs);
  setTimeout(() => {
    scheduleTick();
    for (const listener of tickListeners) listener();
  }, delayMs);
}
