/** @import { Payment } from "api" */
/** @import { Column } from "../table.js" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { confirmAnd } from "../form.js";
import { say } from "../frame.js";
import { money } from "../money.js";
import { badge } from "../parts.js";
import { admin, canWrite } from "../session.js";

/**
 * @param {() => unknown} changed
 * @returns {Column<Payment>[]}
 */
export function paymentColumns(changed) {
  return [
    ["Payment", ({ id, provider }) => [h("code", {}, id), h("p", { class: "quiet small" }, `through ${provider}`)]],
    ["Status", ({ status, problem }) => [badge(status), problem && h("p", { class: "quiet small" }, problem)]],
    ["Amount", amount, "number"],
    [
      "",
      (payment) =>
        canWrite &&
        payment.status === "refund_due" &&
        button({}, () => markRefunded(payment, changed), "Mark refunded"),
      "number",
    ],
  ];
}

/** @param {Payment} payment */
function amount({ amount, currency, refunded_amount = 0 }) {
  const note = refunded_amount > 0 && h("p", { class: "quiet small" }, `${money(refunded_amount, currency)} refunded`);
  return [money(amount, currency), note];
}

/**
 * @param {Payment} payment
 * @param {() => unknown} changed
 */
function markRefunded({ id, order_id, amount, currency }, changed) {
  return confirmAnd({
    title: "Has this payment been paid back?",
    detail: `This moves no money. It records that all ${money(amount, currency)} of ${id} went back by other means.`,
    submit: "Mark refunded",
    async work() {
      await admin("POST /v1/admin/orders/{id}/refunded", { id: order_id, body: { payment_id: id } });
      say("The payment is marked refunded.");
      changed();
    },
  });
}
