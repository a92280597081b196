import { onTabVisible } from "../shared/dom.js";
import { errorMessage, formatTimeOfDay } from "./format.js";

/** How late a response may be before the data on the page counts as stale. */
const graceMs = 3000;

/**
 * Polls while the tab is visible. Returns a function that polls at once.
 * @template T
 * @param {number} intervalMs
 * @param {() => Promise<T>} read
 * @param {(value: T) => void} show
 * @param {(reason: string) => void} showStale It is called with "" when the value is fresh again.
 */
export function poll(intervalMs, read, show, showStale) {
  let latestReadId = 0;
  let nextReadTimer = 0;
  let lastReadText = "";
  let errorText = "";
  const reportStale = () => showStale(`${lastReadText} ${errorText || "Waiting for an answer."}`.trim());
  let staleTimer = setTimeout(reportStale, graceMs);

  async function refresh() {
    clearTimeout(nextReadTimer);
    // If another read starts before this one ends, this one's result is ignored.
    latestReadId++;
    const readId = latestReadId;
    const startedAt = performance.now();
    try {
      const value = await read();
      if (readId !== latestReadId) return;
      show(value);
      showStale("");
      lastReadText = `Last read at ${formatTimeOfDay(Date.now())}.`;
      errorText = "";
      clearTimeout(staleTimer);
      staleTimer = setTimeout(reportStale, intervalMs + graceMs);
    } catch (error) {
      if (readId !== latestReadId) return;
      errorText = errorMessage(error);
      reportStale();
    }
    const elapsedMs = performance.now() - startedAt;
    nextReadTimer = setTimeout(() => {
      if (!document.hidden) refresh();
    }, intervalMs - elapsedMs);
  }

  onTabVisible(refresh);
  refresh();
  return refresh;
}
