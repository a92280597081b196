/** @import { Place } from "api" */
/** @import { ShopperState } from "./shopper-state.js" */

import { failedWith, newIdempotencyKey, RequestError } from "../../shared/http.js";
import { backOff } from "../../shared/retry.js";
import { StoredValue } from "../../shared/storage.js";
import { now } from "../clock.js";
import { session, shopperRequestOnce } from "../session.js";

/** An attempt older than this is not sent again, because the shopper may no longer want it. */
const maxAttemptAgeMs = 120_000;
/** How far the servers' clocks may be apart. */
const maxClockSkewMs = 2000;
/** A cache may serve the old price for a moment, so the sale is read up to this many times. */
const maxPriceReads = 4;

/**
 * One tap on "buy" or "join". It is stored in the browser, so its field names must not change.
 * @typedef {object} Attempt
 * @property {boolean} joins Whether it joins the line or the draw, instead of buying.
 * @property {{sku: string, quantity: number, price: number, currency: string}} body It has the price on the button.
 * @property {string} key Its Idempotency-Key.
 * @property {number} at The time of the tap, by the server's clock.
 * @property {number} deviceAt The same time by the device's clock, which keeps running while the device sleeps.
 * @property {string} orderBefore The id of the shopper's latest order before the tap, or "".
 * @property {Place["status"]} [placeBefore] The shopper's status in the line before the tap.
 */

/**
 * Retries an attempt until its outcome is known, even across lost responses and reloads.
 *
 * Each retry has the same body and key, so the server returns any order that the attempt has already made,
 * even one that the shopper has since cancelled elsewhere.
 */
export class Purchase {
  /** @type {"sending" | "rateLimited" | "outcomeUnknown" | undefined} */
  progress;
  /**
   * Why the last attempt failed.
   * @type {RequestError | "abandoned" | undefined}
   */
  lastError;
  /**
   * What the last attempt asked for.
   * @type {Attempt["body"] | undefined}
   */
  #lastRequest;
  /** @type {Attempt | undefined} */
  #attempt;
  /** @type {StoredValue<Attempt>} */
  #storedAttempt;
  #state;
  #onChange;

  /**
   * @param {ShopperState} state
   * @param {() => void} onChange
   */
  constructor(state, onChange) {
    const { shopper_source, shopper_id } = session?.shopper ?? {};
    this.#storedAttempt = new StoredValue("sessionStorage", `attempt.${state.sale.id}.${shopper_source}.${shopper_id}`);
    this.#state = state;
    this.#onChange = onChange;
    state.onChange(() => {
      if (this.#attempt && this.#tookEffect(this.#attempt)) this.#finish();
    });
  }

  /** The current price of the last requested item, if it differs from the price that was sent. */
  get newPrice() {
    const requested = this.#lastRequest;
    const { items, currency } = this.#state.sale;
    const price = items.find((item) => item.sku === requested?.sku)?.price;
    return price === requested?.price && currency === requested?.currency ? undefined : price;
  }

  /** Continues an attempt that a reload interrupted. */
  resume() {
    const attempt = this.#storedAttempt.read();
    if (attempt) this.#runAttempt(attempt, "outcomeUnknown");
  }

  /**
   * @param {boolean} joins
   * @param {Attempt["body"]} body
   */
  start(joins, body) {
    if (this.#attempt) return;
    const { order, place } = this.#state;
    const attempt = {
      joins,
      body,
      key: newIdempotencyKey(),
      at: now(),
      deviceAt: Date.now(),
      orderBefore: order?.id ?? "",
      placeBefore: place?.status,
    };
    this.#storedAttempt.write(attempt);
    this.#runAttempt(attempt, "sending");
  }

  /**
   * @param {Attempt} attempt
   * @param {"sending" | "outcomeUnknown"} progress
   */
  async #runAttempt(attempt, progress) {
    this.#attempt = attempt;
    this.#lastRequest = attempt.body;
    this.progress = progress;
    this.lastError = undefined;
    // An event from the stream can finish the attempt during any await below.
    const isCurrent = () => this.#attempt === attempt;
    for (let tries = 0; isCurrent(); tries++) {
      this.#onChange();
      try {
        // The Idempotency-Key covers only orders, so read the place before repeating a join.
        // If the shopper has since left the line on another device, joining again would undo that.
        if (this.progress === "outcomeUnknown" && attempt.joins) await this.#state.readPlace();
        if (!isCurrent()) return;
        const ageMs = Math.max(now() - attempt.at, Date.now() - attempt.deviceAt);
        if (ageMs > maxAttemptAgeMs) return this.#finish("abandoned");
        await this.#send(attempt);
        if (isCurrent()) this.#finish();
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        if (!isCurrent()) return;
        if (!error.retryable) return this.#finish(error);
        this.progress = error.outcomeUnknown || this.progress === "outcomeUnknown" ? "outcomeUnknown" : "rateLimited";
        this.#onChange();
        await backOff(tries, error);
      }
    }
  }

  /** @param {Attempt} attempt */
  async #send(attempt) {
    const input = { id: this.#state.sale.id, body: attempt.body, extraHeaders: { "Idempotency-Key": attempt.key } };
    try {
      if (!attempt.joins) {
        const order = await shopperRequestOnce("POST /v1/sales/{id}/orders", input);
        this.#state.applyOrder(order);
        return;
      }
      const place = await shopperRequestOnce("PUT /v1/sales/{id}/line", input);
      if (place.order_id) await this.#state.readOrder(place.order_id);
      if (this.#attempt === attempt) this.#state.applyPlace(place);
    } catch (error) {
      // The refusal may be due to an order, a place in line or a price that this page has not seen.
      // Showing that is more useful than showing the error alone.
      if (error instanceof RequestError && error.problem.order_id) await this.#state.readOrder(error.problem.order_id);
      if (failedWith(error, "already_in_line")) await this.#state.readPlace();
      if (failedWith(error, "price_changed")) await this.#readNewPrice();
      throw error;
    }
  }

  async #readNewPrice() {
    for (let reads = 0; reads < maxPriceReads && this.newPrice === undefined; reads++) {
      if (reads > 0) await backOff(reads - 1);
      await this.#state.readSale().catch(() => {
        // The refusal is still shown, and the stream will bring the new price.
      });
    }
  }

  /**
   * Says whether the shopper's state shows that the server has acted on an attempt.
   * @param {Attempt} attempt
   */
  #tookEffect({ joins, at, orderBefore, placeBefore = "left" }) {
    const { order, place, liveOrder, inLine } = this.#state;
    if (liveOrder) return true;
    const orderedSince = order && order.id > orderBefore && Date.parse(order.created_at) >= at - maxClockSkewMs;
    if (orderedSince) return true;
    const leftSince = place?.status === "left" && placeBefore !== "left";
    return joins && (inLine || leftSince);
  }

  /** @param {Purchase["lastError"]} [lastError] */
  #finish(lastError) {
    this.#storedAttempt.write(undefined);
    this.#attempt = undefined;
    this.progress = undefined;
    this.lastError = lastError;
    this.#onChange();
  }
}
