import { onReturn } from "../shared/dom.js";
import { explain, timeOfDay } from "./words.js";

/** How late an answer may be before what is shown counts as stale. */
const graceMs = 3000;

/**
 * Reads something again and again while the tab is visible, and returns a function that reads it at once.
 * @template T
 * @param {number} everyMs
 * @param {() => Promise<T>} read
 * @param {(value: T) => void} show
 * @param {(why: string) => void} showStale It is given "" when the value is fresh again.
 */
export function poll(everyMs, read, show, showStale) {
  let turn = 0;
  let nextRead = 0;
  let since = "";
  let failure = "";
  const complain = () => showStale(`${since} ${failure || "Waiting for an answer."}`.trim());
  let watchdog = setTimeout(complain, graceMs);

  async function refresh() {
    clearTimeout(nextRead);
    const mine = ++turn;
    const began = performance.now();
    try {
      const value = await read();
      if (mine !== turn) return;
      show(value);
      showStale("");
      since = `Last read at ${timeOfDay(Date.now())}.`;
      failure = "";
      clearTimeout(watchdog);
      watchdog = setTimeout(complain, everyMs + graceMs);
    } catch (error) {
      if (mine !== turn) return;
      failure = explain(error);
      complain();
    }
    nextRead = setTimeout(() => document.hidden || refresh(), everyMs - (performance.now() - began));
  }

  onReturn(refresh);
  refresh();
  return refresh;
}
