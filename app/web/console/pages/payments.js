/** @import { Payment } from "api" */
import { h } from "../../shared/dom.js";
import { filterLinks, linkTo, page } from "../components.js";
import { formatTimestamp } from "../format.js";
import { paymentColumns } from "../lists/payments.js";
import { adminRequest } from "../session.js";
import { pagedTable } from "../table.js";

/** @type {Partial<Record<Payment["status"], string>>} */
const advice = {
  refund_due:
    "These stay owed until the provider confirms the refund. If you paid one back by other means, mark it refunded.",
  unmatched:
    "These name no known order, or reuse the id of another order's payment. " +
    "They are never paid back automatically. Look each one up at its provider.",
};

export function paymentsPage() {
  const { selected: status, links } = filterLinks("status", [
    [undefined, "All"],
    ["refund_due", "Owed back"],
    ["unmatched", "Unmatched"],
    ["pending", "Pending"],
    ["applied", "Applied"],
    ["refunded", "Refunded"],
  ]);
  /**
   * Several payments can have the same id, so the cursor also has the last payment's provider and order.
   * @param {string | undefined} starting_after
   * @param {Payment | undefined} last
   */
  const fetchPage = (starting_after, last) =>
    adminRequest("GET /v1/admin/payments", {
      query: { status, starting_after, starting_after_provider: last?.provider, starting_after_order: last?.order_id },
    });
  /** @type {{element: HTMLElement, reload: () => Promise<void>}} */
  const list = pagedTable(fetchPage, "No such payments.", [
    ["Received", ({ received_at }) => received_at && formatTimestamp(received_at), "whole"],
    ["Order", orderCell],
    ...paymentColumns(() => list.reload()),
  ]);
  const about = (status && advice[status]) ?? "Every payment that a provider has reported, apart from rehearsals.";
  return page({ title: "Payments", about }, links, h("div", { class: "panel" }, list.element));
}

/**
 * Links to the payment's order if that order exists. The order of an unmatched payment is unknown, unless
 * the payment has a `problem`, which means that its id was reused.
 * @param {Payment} payment
 */
function orderCell({ order_id, status, problem }) {
  const orderIsUnknown = status === "unmatched" && !problem;
  return order_id && (orderIsUnknown ? h("code", {}, order_id) : linkTo("orders", order_id));
}
