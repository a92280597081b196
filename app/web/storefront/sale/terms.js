/** @import { Sale } from "api" */
/** @import { IconName } from "../../shared/icons.js" */
import { h } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { formatNumber, formatTimeSpan, formatTimestamp, t } from "../language.js";

/** @param {Sale} sale */
export const takesPayment = (sale) => sale.items.some((item) => item.price > 0);

/**
 * The sale's description and rules.
 * @param {Sale} sale
 */
export function saleTerms(sale) {
  const offerWindow = sale.offer_window_seconds || sale.payment_window_seconds;
  const paymentWindow = sale.mode === "draw" ? offerWindow : sale.payment_window_seconds;
  const isPaid = takesPayment(sale);
  /** @type {[IconName, string | false | undefined][]} */
  const rules = [
    ["clock", t.terms.runs(formatTimestamp(sale.starts_at), formatTimestamp(sale.ends_at))],
    ["bag", t.terms.limit(formatNumber(sale.max_quantity))],
    ["shield", isPaid && t.terms.held(formatTimeSpan(paymentWindow))],
    ["shield", isPaid && offerWindow !== paymentWindow && t.terms.offerHeld(formatTimeSpan(offerWindow))],
    ["warning", isPaid && sale.max_lapses ? t.terms.lapses(sale.max_lapses) : undefined],
    ["person", sale.required_claim && t.terms.restricted],
  ];
  return [
    sale.description && h("h2", {}, t.terms.about),
    sale.description && h("p", { class: "prose" }, sale.description),
    h(
      "ul",
      { class: "stack rules quiet small" },
      ...rules.map(([name, rule]) => rule && h("li", {}, icon(name), rule)),
    ),
  ];
}

/**
 * Shows the values that a shopper needs to verify a draw.
 * @param {Sale} sale
 * @param {string | undefined} ticket
 */
export function drawRecord({ id, draw }, ticket) {
  if (!draw) return [];
  const facts = [
    [t.draw.ticket, ticket],
    [t.draw.commitment, draw.commitment],
    [t.draw.seed, draw.seed],
  ].flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, h("code", {}, value))] : []));
  return [
    h("h2", {}, t.draw.title),
    h("p", { class: "quiet small" }, t.draw.explanation),
    h("dl", { class: "facts" }, ...facts),
    draw.seed && h("a", { class: "small", href: `/v1/sales/${encodeURIComponent(id)}/draw` }, t.draw.record),
  ];
}
