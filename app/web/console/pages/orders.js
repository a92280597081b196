/** @import { OrderList } from "api" */
import { h } from "../../shared/dom.js";
import { field, form, input, mistake } from "../form.js";
import { money } from "../money.js";
import { badge, linkTo, page, panel, parameter } from "../parts.js";
import { admin } from "../session.js";
import { listing } from "../table.js";
import { count, moment } from "../words.js";

export function ordersPage() {
  const [q, id] = [parameter("q"), parameter("sale")];
  const wanted = input("q", q, { type: "search", spellcheck: "false" });

  async function work() {
    if (!wanted.value.trim()) throw mistake(wanted, "is required");
    location.assign(`/admin/orders?${new URLSearchParams({ q: wanted.value.trim() })}`);
  }

  const hint = "An order's id, a payment's id, or a shopper's id or phone number, in full.";
  return page(
    { title: "Orders" },
    h(
      "div",
      { class: "panel search" },
      form({ submit: "Find", work }, field("Order, shopper or payment", wanted, hint)),
    ),
    q && orderList("Found", (starting_after) => admin("GET /v1/admin/orders", { query: { q, starting_after } })),
    id &&
      orderList(`Orders of ${id}`, (starting_after) =>
        admin("GET /v1/admin/sales/{id}/orders", { id, query: { starting_after } }),
      ),
  );
}

/**
 * @param {string} title
 * @param {(after: string | undefined) => Promise<OrderList>} read
 */
function orderList(title, read) {
  const list = listing(read, "No order matches.", [
    ["Order", ({ id }) => linkTo("orders", id), "whole"],
    ["Status", ({ status }) => badge(status), "whole"],
    ["Shopper", ({ shopper_id }) => shopper_id],
    ["Sale", ({ sale_id }) => linkTo("sales", sale_id), "whole"],
    ["Item", ({ sku, quantity }) => `${sku} × ${count(quantity)}`],
    ["Made", ({ created_at }) => moment(created_at), "whole"],
    ["Amount", ({ amount, currency }) => money(amount, currency), "number"],
  ]);
  return panel(title, list.element);
}
