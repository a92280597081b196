/** @import { OrderList } from "api" */
import { h } from "../../shared/dom.js";
import { badge, linkTo, page, panel, queryParameter } from "../components.js";
import { field, fieldError, form, input } from "../form.js";
import { formatNumber, formatTimestamp } from "../format.js";
import { formatAmount } from "../money.js";
import { adminRequest } from "../session.js";
import { pagedTable } from "../table.js";

export function ordersPage() {
  const q = queryParameter("q");
  const saleId = queryParameter("sale");
  const searchInput = input("q", q, { type: "search", spellcheck: "false" });

  async function onSubmit() {
    if (!searchInput.value.trim()) throw fieldError(searchInput, "is required");
    location.assign(`/admin/orders?${new URLSearchParams({ q: searchInput.value.trim() })}`);
  }

  const hint = "An order's id, a payment's id, or a shopper's id or phone number, in full.";
  return page(
    { title: "Orders" },
    h(
      "div",
      { class: "panel search" },
      form({ submitLabel: "Find", onSubmit }, field("Order, shopper or payment", searchInput, hint)),
    ),
    q && orderList("Found", (starting_after) => adminRequest("GET /v1/admin/orders", { query: { q, starting_after } })),
    saleId &&
      orderList(`Orders of ${saleId}`, (starting_after) =>
        adminRequest("GET /v1/admin/sales/{id}/orders", { id: saleId, query: { starting_after } }),
      ),
  );
}

/**
 * @param {string} title
 * @param {(after: string | undefined) => Promise<OrderList>} fetchPage
 */
function orderList(title, fetchPage) {
  const list = pagedTable(fetchPage, "No order matches.", [
    ["Order", ({ id }) => linkTo("orders", id), "whole"],
    ["Status", ({ status }) => badge(status), "whole"],
    ["Shopper", ({ shopper_id }) => shopper_id],
    ["Sale", ({ sale_id }) => linkTo("sales", sale_id), "whole"],
    ["Item", ({ sku, quantity }) => `${sku} × ${formatNumber(quantity)}`],
    ["Made", ({ created_at }) => formatTimestamp(created_at), "whole"],
    ["Amount", ({ amount, currency }) => formatAmount(amount, currency), "number"],
  ]);
  return panel(title, list.element);
}
