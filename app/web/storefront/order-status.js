/** @import { Order, Sale } from "api" */

import { alertBox, askToConfirm, button } from "../shared/controls.js";
import { h, keyedRenderer, parseHttpUrl, setText } from "../shared/dom.js";
import { failedWith, RequestError } from "../shared/http.js";
import { icon } from "../shared/icons.js";
import { itemName } from "../shared/items.js";
import { StoredValue } from "../shared/storage.js";
import { hasPassed, now } from "./clock.js";
import { countdown, withErrorReport } from "./components.js";
import { formatPrice, t } from "./language.js";
import { isUnpaid } from "./orders.js";
import { shopperRequest } from "./session.js";
import { settings } from "./settings.js";

/** How long "Pay now" stays hidden after the shopper returns from the payment provider. */
const confirmationMs = 30_000;
/** @type {StoredValue<{id: string, until: number}>} */
const justPaid = new StoredValue("sessionStorage", "paid");

/**
 * Records that the shopper has returned from paying, and that the provider has not yet confirmed the payment.
 * @param {string} id
 */
export function markJustPaid(id) {
  justPaid.write({ id, until: now() + confirmationMs });
}

/**
 * A free order is paid as soon as it is recorded, so it has its own text, which does not mention paying.
 * @param {Order} order
 */
function freeOrderText({ amount, status }) {
  /** @type {Partial<Record<Order["status"], {badge: string, outcome: string}>>} */
  const texts = t.free.order;
  return amount === 0 ? texts[status === "unpaid" ? "queued" : status] : undefined;
}

/** @param {Order} order */
export function statusBadge(order) {
  const label = freeOrderText(order)?.badge ?? t.order.status[order.status];
  return h("span", { class: `badge ${statusTone(order)}` }, label);
}

/** @param {Order} order */
function statusTone(order) {
  if (isUnpaid(order)) return "warn";
  return order.status === "paid" ? "good" : "";
}

/**
 * Shows the item, the quantity and the total. Without the sale, the currency's digits are unknown, so the
 * total is left out.
 * @param {Order} order
 * @param {Sale | undefined} sale
 */
export function orderLine(order, sale) {
  const name = itemName(sale, order.sku);
  return h(
    "p",
    { class: "row spread" },
    h("span", { class: "quiet" }, h("bdi", {}, name), ` × ${order.quantity}`),
    sale && h("strong", { class: "amount" }, formatPrice(order.amount, sale)),
  );
}

/**
 * Describes how an order ended. Returns "" while the order is waiting for payment.
 * @param {Order} order
 */
export function outcomeText(order) {
  const free = freeOrderText(order);
  if (free) return free.outcome;
  if (order.status === "queued" || order.status === "unpaid") return "";
  const refundDue = order.payments.some((payment) => payment.status === "refund_due");
  if (order.payments.some((payment) => payment.status === "pending")) return t.order.paymentPending;
  if (order.status === "refunded") return refundDue ? t.order.refundDue : t.order.outcome.refunded;
  return [t.order.outcome[order.status], refundDue && t.order.refundDue].filter(Boolean).join(" ");
}

/**
 * The time left to pay with the buttons to pay and cancel, or else the order's outcome.
 * @param {(order: Order) => void} onOrder It is called with each newer state of the order.
 */
export function orderControls(onOrder) {
  const body = h("div", { class: "stack" });
  const errorBox = alertBox();
  const render = keyedRenderer(body);
  let shownOutcomeKey = "";

  /**
   * Wraps an action on an order. If the server refuses it, the page is out of date, so the order is read again.
   * @param {string} id
   * @param {() => Promise<unknown>} work
   */
  const orderAction = (id, work) =>
    withErrorReport(errorBox, async () => {
      try {
        await work();
      } catch (error) {
        if (error instanceof RequestError && !error.retryable) {
          const latest = await shopperRequest("GET /v1/orders/{id}", { id });
          onOrder(latest);
        }
        throw error;
      }
    });

  /** @param {string} id */
  async function pay(id) {
    try {
      const { checkout_url } = await shopperRequest("POST /v1/orders/{id}/pay", { id });
      const checkoutUrl = parseHttpUrl(checkout_url);
      if (checkoutUrl) location.assign(checkoutUrl);
      else setText(errorBox, t.order.noCheckout);
    } catch (error) {
      if (!failedWith(error, "rate_limited")) throw error;
      setText(errorBox, t.order.payingTooOften);
    }
  }

  /** @param {string} id */
  async function cancel(id) {
    const confirmed = await askToConfirm(t.order.cancelQuestion);
    if (!confirmed) return;
    const cancelled = await shopperRequest("POST /v1/orders/{id}/cancel", { id });
    onOrder(cancelled);
  }

  /** @param {Order} order */
  function unpaidControls({ id, expires_at }) {
    const payable = settings.takes_payments;
    const onPay = orderAction(id, () => pay(id));
    const onCancel = orderAction(id, () => cancel(id));
    return [
      h("p", { class: "notice hot row" }, icon("clock"), t.order.timeLeft, h("strong", {}, countdown(expires_at))),
      !payable && h("p", { class: "quiet small" }, t.order.payElsewhere),
      h(
        "div",
        { class: "actions" },
        payable && button({ id: `pay-${id}`, class: "button primary" }, onPay, t.order.pay),
        button({ id: `cancel-${id}` }, onCancel, t.order.cancel),
      ),
    ];
  }

  /** @param {Order} order */
  function show(order) {
    const paid = justPaid.read();
    const confirming = paid?.id === order.id && now() < paid.until;
    const outcome = outcomeText(order);
    const overdue = hasPassed(order.expires_at);
    if (shownOutcomeKey !== order.id + outcome) setText(errorBox, "");
    shownOutcomeKey = order.id + outcome;
    render([shownOutcomeKey, outcome || [order.expires_at, overdue, confirming]], () => {
      if (outcome) return [h("p", { class: order.status === "paid" ? "notice good" : "notice" }, outcome)];
      if (confirming) return [h("p", { class: "notice" }, t.order.confirming)];
      // The page does not say "expired" until the server does, because a payment may be on its way.
      return overdue ? [h("p", { class: "notice" }, t.order.overdue)] : unpaidControls(order);
    });
  }

  return { element: h("div", { class: "stack" }, body, errorBox), show };
}
