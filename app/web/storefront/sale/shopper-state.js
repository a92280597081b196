/** @import { Order, Place, Sale } from "api" */
import { syncClock } from "../clock.js";
import { isLive, trackQueuedOrder } from "../orders.js";
import { continueAsGuest, session, shopperRequestOnce } from "../session.js";
import { subscribeToSale } from "../stream.js";

/** The server takes orders even when the stream is silent, so the page waits only this long for the stream. */
const snapshotWaitMs = 2500;

/**
 * What the page knows about a sale, and about the shopper's order and place in line.
 * Updates come from the stream and from responses, and can arrive in any order.
 */
export class ShopperState {
  /** @type {Order | undefined} */
  order;
  /** @type {Place | undefined} */
  place;
  /**
   * Whether the page has stopped waiting for the shopper's order and place. If it did not wait, it could
   * show "sold out" to the shopper who bought the last unit.
   */
  ready = !session;
  connected = true;
  /** Whether the server has refused the stream, as it does for a sale that is hidden or deleted. */
  gone = false;
  #fallbackStarted = false;
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Sale} sale */
  constructor(sale) {
    this.sale = sale;
    setTimeout(() => this.#loadWithoutStream(), snapshotWaitMs);
    setTimeout(() => this.#update({ ready: true }), 2 * snapshotWaitMs);
    subscribeToSale(sale.id, session?.token, {
      sale: (latest) => {
        syncClock(latest.server_time);
        this.#update({ sale: latest, connected: true });
      },
      order: (order) => this.applyOrder(order),
      line: (place) => this.#update({ place, ready: true }),
      lost: () => {
        this.#update({ connected: false });
        this.#loadWithoutStream();
      },
      refused: (error) => {
        if (error.code === "unauthorized") continueAsGuest();
        else this.#update({ gone: true });
      },
    });
  }

  get liveOrder() {
    return this.order && isLive(this.order) ? this.order : undefined;
  }

  get inLine() {
    return this.place?.status === "waiting" || this.place?.status === "entered";
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Order} order */
  applyOrder(order) {
    if (this.order && !supersedes(order, this.order)) return;
    trackQueuedOrder(order);
    this.#update({ order });
  }

  /** @param {Place} place */
  applyPlace(place) {
    this.#update({ place });
  }

  /** @param {string} id */
  async readOrder(id) {
    const order = await shopperRequestOnce("GET /v1/orders/{id}", { id });
    this.applyOrder(order);
  }

  /** Reads the sale. The response is ignored if the stream has sent the sale in the meantime. */
  async readSale() {
    const known = this.sale;
    const sale = await shopperRequestOnce("GET /v1/sales/{id}", { id: known.id });
    if (this.sale === known) this.#update({ sale });
  }

  /** Reads the place in line and any order that it names. A place that the stream sends in the meantime wins. */
  async readPlace() {
    const known = this.place;
    const place = await shopperRequestOnce("GET /v1/sales/{id}/line", { id: this.sale.id });
    if (place.order_id) await this.readOrder(place.order_id);
    if (this.place === known) this.applyPlace(place);
  }

  async #loadWithoutStream() {
    if (this.ready || this.#fallbackStarted) return;
    this.#fallbackStarted = true;
    await this.readPlace().catch(() => {
      // It is safe to show the button anyway, because buying again returns the same order.
    });
    this.#update({ ready: true });
  }

  /** @param {Partial<Pick<ShopperState, "sale" | "order" | "place" | "ready" | "connected" | "gone">>} changes */
  #update(changes) {
    Object.assign(this, changes);
    for (const listener of this.#listeners) listener();
  }
}

/**
 * Says whether an order should replace the known one. Order ids sort by time. An older order replaces a
 * newer one only when a late payment has revived it.
 * @param {Order} order
 * @param {Order} known
 */
function supersedes(order, known) {
  if (order.id === known.id) return order.version >= known.version;
  return order.id > known.id || order.status === "paid";
}
