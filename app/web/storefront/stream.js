/** @import { Order, Place, Sale } from "api" */
import { authHeaders, errorFromResponse, RequestError } from "../shared/http.js";
import { backOff } from "../shared/retry.js";

/** The server sends something at least every 15 s, so a much longer silence means that the connection is dead. */
const idleTimeoutMs = 35_000;

/**
 * @typedef {object} Listener
 * @property {(sale: Sale) => void} [sale]
 * @property {(order: Order) => void} [order]
 * @property {(place: Place) => void} [line]
 * @property {() => void} [lost] The stream broke, and will be opened again.
 * @property {(error: RequestError) => void} refused The server refused the stream, which will not be opened again.
 */

/**
 * Subscribes to a sale's stream until the returned function is called. A hidden tab closes its connection,
 * because over HTTP/1.1 a browser allows only six connections to a host.
 * @param {string} saleId
 * @param {string | undefined} token
 * @param {Listener} listener
 */
export function subscribeToSale(saleId, token, listener) {
  let subscription = new AbortController();

  /** @param {AbortSignal} signal */
  async function keepOpen(signal) {
    for (let tries = 0; !signal.aborted; tries++) {
      const error = await readEvents(saleId, token, signal, (name, data) => {
        tries = 0;
        if (name === "sale") listener.sale?.(/** @type {Sale} */ (data));
        if (name === "order") listener.order?.(/** @type {Order} */ (data));
        if (name === "line") listener.line?.(/** @type {Place} */ (data));
      });
      if (signal.aborted) return;
      if (error && !error.retryable) {
        stop();
        return listener.refused(error);
      }
      listener.lost?.();
      await backOff(tries + 1, error);
    }
  }

  function restart() {
    subscription.abort();
    subscription = new AbortController();
    if (!document.hidden) keepOpen(subscription.signal);
  }

  function stop() {
    subscription.abort();
    document.removeEventListener("visibilitychange", restart);
    removeEventListener("online", restart);
  }

  document.addEventListener("visibilitychange", restart);
  addEventListener("online", restart);
  restart();
  return stop;
}

/**
 * Reads events from one connection until it ends. Returns the error if the connection was refused or broke.
 * @param {string} saleId
 * @param {string | undefined} token
 * @param {AbortSignal} signal
 * @param {(name: string, data: unknown) => void} onEvent
 * @returns {Promise<RequestError | undefined>}
 */
async function readEvents(saleId, token, signal, onEvent) {
  const connection = new AbortController();
  const disconnect = () => connection.abort();
  signal.addEventListener("abort", disconnect);
  let idleTimer = setTimeout(disconnect, idleTimeoutMs);
  try {
    const url = `/v1/sales/${encodeURIComponent(saleId)}/stream`;
    const response = await fetch(url, { headers: authHeaders(token), cache: "no-store", signal: connection.signal });
    if (!response.ok || !response.body) return await errorFromResponse(response);
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    let partialEvent = "";
    for (;;) {
      const chunk = await reader.read();
      if (chunk.done) return undefined;
      clearTimeout(idleTimer);
      idleTimer = setTimeout(disconnect, idleTimeoutMs);
      const text = partialEvent + decoder.decode(chunk.value, { stream: true });
      const blocks = text.split("\n\n");
      partialEvent = blocks.pop() ?? "";
      for (const block of blocks) {
        const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
        if (name && data) onEvent(name, JSON.parse(data));
      }
    }
  } catch {
    return new RequestError({ code: "unavailable" });
  } finally {
    clearTimeout(idleTimer);
    signal.removeEventListener("abort", disconnect);
    disconnect();
  }
}
