/** @import { Order } from "api" */
import { h } from "../shared/dom.js";
import { Failure } from "../shared/http.js";
import { choice, confirmAnd, input } from "./form.js";
import { say } from "./frame.js";
import { money } from "./money.js";
import { admin } from "./session.js";
import { counted } from "./words.js";

/**
 * @param {Order} order
 * @param {() => unknown} changed
 */
export function cancelOrder({ id, quantity, shopper_id }, changed) {
  return confirmAnd({
    title: "Cancel this order?",
    detail: `${shopper_id} loses ${counted(quantity, "unit")}, which the line or another shopper may take at once.`,
    submit: "Cancel order",
    async work() {
      const { status } = await admin("POST /v1/admin/orders/{id}/cancel", { id });
      say(`The order is ${status}.`);
      changed();
    },
  });
}

/**
 * @param {Order} order
 * @param {() => unknown} changed
 */
export function refundOrder({ id, amount, currency, quantity, shopper_id }, changed) {
  const restock = input("restock", "true", { type: "radio" });
  const writeOff = input("restock", "false", { type: "radio" });
  return confirmAnd(
    {
      title: "Refund this order?",
      detail: `${money(amount, currency)} becomes owed back to ${shopper_id}. This cannot be undone.`,
      submit: "Refund",
      async work() {
        if (!restock.checked && !writeOff.checked) {
          throw new Failure({ code: "invalid_request", detail: "choose to restock or to write off" });
        }
        await admin("POST /v1/admin/orders/{id}/refund", { id, body: { restock: restock.checked } });
        say("The order is refunded. Its payment is owed until the provider confirms.");
        changed();
      },
    },
    h(
      "fieldset",
      {},
      h("legend", {}, `What becomes of its ${counted(quantity, "unit")}?`),
      choice(restock, "Restock: back on sale"),
      choice(writeOff, "Write off: not sold again"),
    ),
  );
}
