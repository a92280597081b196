/** @import { Order, Place, Sale } from "api" */
import { Failure, failureOf, headersFor } from "../shared/http.js";
import { backOff } from "../shared/retry.js";

/** The server speaks every 15 s, so a longer silence is a dead connection. */
const silenceMs = 35_000;

/**
 * @typedef {object} Listener
 * @property {(sale: Sale) => void} [sale]
 * @property {(order: Order) => void} [order]
 * @property {(place: Place) => void} [line]
 * @property {() => void} [lost] The stream broke, and will be opened again.
 * @property {(failure: Failure) => void} refused It will not be opened again.
 */

/**
 * Follows a sale until the returned function is called. A hidden tab lets go of its connection,
 * since over HTTP/1.1 a browser has only six to a host.
 * @param {string} saleId
 * @param {string | undefined} token
 * @param {Listener} listener
 */
export function followSale(saleId, token, listener) {
  let watch = new AbortController();

  /** @param {AbortSignal} signal */
  async function keepOpen(signal) {
    for (let tries = 0; !signal.aborted; tries++) {
      const failure = await read(saleId, token, signal, (name, data) => {
        tries = 0;
        if (name === "sale") listener.sale?.(/** @type {Sale} */ (data));
        if (name === "order") listener.order?.(/** @type {Order} */ (data));
        if (name === "line") listener.line?.(/** @type {Place} */ (data));
      });
      if (signal.aborted) return;
      if (failure && !failure.passing) {
        stop();
        return listener.refused(failure);
      }
      listener.lost?.();
      await backOff(tries + 1, failure);
    }
  }

  function restart() {
    watch.abort();
    watch = new AbortController();
    if (!document.hidden) keepOpen(watch.signal);
  }

  function stop() {
    watch.abort();
    document.removeEventListener("visibilitychange", restart);
    removeEventListener("online", restart);
  }

  document.addEventListener("visibilitychange", restart);
  addEventListener("online", restart);
  restart();
  return stop;
}

/**
 * Reads one connection to its end, and returns the refusal if there was one.
 * @param {string} saleId
 * @param {string | undefined} token
 * @param {AbortSignal} signal
 * @param {(name: string, data: unknown) => void} onEvent
 * @returns {Promise<Failure | undefined>}
 */
async function read(saleId, token, signal, onEvent) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  signal.addEventListener("abort", hangUp);
  let watchdog = setTimeout(hangUp, silenceMs);
  try {
    const url = `/v1/sales/${encodeURIComponent(saleId)}/stream`;
    const response = await fetch(url, { headers: headersFor(token), cache: "no-store", signal: connection.signal });
    if (!response.ok || !response.body) return await failureOf(response);
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, silenceMs);
      const blocks = (rest + decoder.decode(chunk.value, { stream: true })).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
        if (name && data) onEvent(name, JSON.parse(data));
      }
    }
    return undefined;
  } catch {
    return new Failure({ code: "unavailable" });
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}
