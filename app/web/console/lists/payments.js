/** @import { Payment } from "api" */
/** @import { Column } from "../table.js" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { badge } from "../components.js";
import { confirmAndRun } from "../form.js";
import { showToast } from "../layout.js";
import { formatAmount } from "../money.js";
import { adminRequest, canWrite } from "../session.js";

/**
 * @param {() => unknown} onChange
 * @returns {Column<Payment>[]}
 */
export function paymentColumns(onChange) {
  return [
    ["Payment", ({ id, provider }) => [h("code", {}, id), h("p", { class: "quiet small" }, `through ${provider}`)]],
    ["Status", ({ status, problem }) => [badge(status), problem && h("p", { class: "quiet small" }, problem)]],
    ["Amount", amountCell, "number"],
    [
      "",
      (payment) =>
        canWrite &&
        payment.status === "refund_due" &&
        button({}, () => markRefunded(payment, onChange), "Mark refunded"),
      "number",
    ],
  ];
}

/** @param {Payment} payment */
function amountCell({ amount, currency, refunded_amount = 0 }) {
  const note =
    refunded_amount > 0 && h("p", { class: "quiet small" }, `${formatAmount(refunded_amount, currency)} refunded`);
  return [formatAmount(amount, currency), note];
}

/**
 * @param {Payment} payment
 * @param {() => unknown} onChange
 */
function markRefunded({ id, order_id, amount, currency }, onChange) {
  const total = formatAmount(amount, currency);
  return confirmAndRun({
    title: "Has this payment been paid back?",
    detail: `This moves no money. It records that all ${total} of ${id} went back by other means.`,
    submitLabel: "Mark refunded",
    async onSubmit() {
      await adminRequest("POST /v1/admin/orders/{id}/refunded", { id: order_id, body: { payment_id: id } });
      showToast("The payment is marked refunded.");
      onChange();
    },
  });
}
