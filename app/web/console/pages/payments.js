/** @import { Payment } from "api" */
import { h } from "../../shared/dom.js";
import { paymentColumns } from "../lists/payments.js";
import { filter, linkTo, page } from "../parts.js";
import { admin } from "../session.js";
import { listing } from "../table.js";
import { moment } from "../words.js";

/** @type {Partial<Record<Payment["status"], string>>} */
const advice = {
  refund_due:
    "These stay owed until the provider confirms the refund. If you paid one back by other means, mark it refunded.",
  unmatched: "These name no known order, and are never paid back automatically. Look each one up at its provider.",
};

export function paymentsPage() {
  const { chosen: status, links } = filter("status", [
    [undefined, "All"],
    ["refund_due", "Owed back"],
    ["unmatched", "Unmatched"],
    ["pending", "Pending"],
    ["applied", "Applied"],
    ["refunded", "Refunded"],
  ]);
  /** @type {{element: HTMLElement, reload: () => Promise<void>}} */
  const list = listing(
    (starting_after) => admin("GET /v1/admin/payments", { query: { status, starting_after } }),
    "No such payments.",
    [
      ["Received", ({ received_at }) => received_at && moment(received_at), "whole"],
      ["Order", order],
      ...paymentColumns(() => list.reload()),
    ],
  );
  const about = (status && advice[status]) ?? "Every payment that a provider has reported, apart from rehearsals.";
  return page({ title: "Payments", about }, links, h("div", { class: "panel" }, list.element));
}

/** @param {Payment} payment */
function order({ order_id, status }) {
  return order_id && (status === "unmatched" ? h("code", {}, order_id) : linkTo("orders", order_id));
}
