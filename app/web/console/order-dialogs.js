// The dialogs that cancel, refund and restock an order.
/** @import { Order } from "api" */
import { h } from "../shared/dom.js";
import { RequestError } from "../shared/http.js";
import { choiceField, confirmAndRun, input } from "./form.js";
import { formatCount } from "./format.js";
import { showToast } from "./layout.js";
import { formatAmount } from "./money.js";
import { adminRequest } from "./session.js";

/**
 * @param {Order} order
 * @param {() => unknown} onChange
 */
export function cancelOrder({ id, quantity, shopper_id }, onChange) {
  return confirmAndRun({
    title: "Cancel this order?",
    detail: `${shopper_id} loses ${formatCount(quantity, "unit")}, which the line or another shopper may take at once.`,
    submitLabel: "Cancel order",
    async onSubmit() {
      const { status } = await adminRequest("POST /v1/admin/orders/{id}/cancel", { id });
      showToast(`The order is ${status}.`);
      onChange();
    },
  });
}

/**
 * @param {Order} order
 * @param {() => unknown} onChange
 */
export function refundOrder({ id, amount, currency, quantity, shopper_id }, onChange) {
  const restock = input("restock", "true", { type: "radio" });
  const writeOff = input("restock", "false", { type: "radio" });
  const refundText =
    amount > 0
      ? `${formatAmount(amount, currency)} becomes owed back to ${shopper_id}.`
      : "It was free, so nothing is owed.";
  return confirmAndRun(
    {
      title: "Refund this order?",
      detail: `${refundText} This cannot be undone.`,
      submitLabel: "Refund",
      async onSubmit() {
        if (!restock.checked && !writeOff.checked) {
          throw new RequestError({ code: "invalid_request", detail: "choose to restock or to write off" });
        }
        await adminRequest("POST /v1/admin/orders/{id}/refund", { id, body: { restock: restock.checked } });
        showToast(`The order is refunded.${amount > 0 ? " Its payment is owed until the provider confirms." : ""}`);
        onChange();
      },
    },
    h(
      "fieldset",
      {},
      h("legend", {}, `What becomes of its ${formatCount(quantity, "unit")}?`),
      choiceField(restock, "Restock: back on sale"),
      choiceField(writeOff, "Write off: not sold again"),
    ),
  );
}

/**
 * @param {Order} order An order that has been refunded.
 * @param {() => unknown} onChange
 */
export function restockOrder({ id, quantity }, onChange) {
  return confirmAndRun({
    title: `Restock this order's ${formatCount(quantity, "unit")}?`,
    detail: "Units that were written off go back on sale, for good. If the refund restocked them, nothing changes.",
    submitLabel: "Restock",
    async onSubmit() {
      await adminRequest("POST /v1/admin/orders/{id}/refund", { id, body: { restock: true } });
      showToast("The order's units are back on sale.");
      onChange();
    },
  });
}
