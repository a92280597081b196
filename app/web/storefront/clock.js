// The server's clock. The device's own is never read, since it can be wrong by any amount.

const tickMs = 200;

let offset = Number.NEGATIVE_INFINITY;

/** @type {Set<() => void>} */
const tickers = new Set();

/**
 * Takes a time that the server has told. It is at least that late by now, however slowly the news came,
 * so the clock only ever moves forward and never opens a sale early.
 * @param {string} serverTime
 */
export function learnTime(serverTime) {
  offset = Math.max(offset, Date.parse(serverTime) - performance.now());
}

/** In milliseconds since 1970. */
export function now() {
  return performance.now() + offset;
}

/** @param {string} time */
export function hasPassed(time) {
  return now() >= Date.parse(time);
}

/**
 * Calls a function now and then several times a second, in step with the server's seconds.
 * @param {() => void} ticker
 */
export function onTick(ticker) {
  if (tickers.size === 0) schedule();
  tickers.add(ticker);
  ticker();
}

function schedule() {
  setTimeout(
    () => {
      schedule();
      for (const ticker of tickers) ticker();
    },
    Math.ceil(tickMs - (now() % tickMs || 0)),
  );
}
