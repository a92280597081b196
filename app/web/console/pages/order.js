/** @import { HistoryEntry, Order, Shipping } from "api" */
import { alertBox, button } from "../../shared/controls.js";
import { h, keyedRenderer } from "../../shared/dom.js";
import { badge, definitionList, linkTo, page, panel, withErrorReport } from "../components.js";
import { formatNumber, formatTimeOfDay, formatTimestamp, humanise } from "../format.js";
import { actionList } from "../lists/actions.js";
import { eventList } from "../lists/events.js";
import { paymentColumns } from "../lists/payments.js";
import { formatAmount } from "../money.js";
import { cancelOrder, refundOrder, restockOrder } from "../order-dialogs.js";
import { adminRequest, canWrite } from "../session.js";
import { table } from "../table.js";

/** @param {string} id */
export async function orderPage(id) {
  const errorBox = alertBox();
  const body = h("div", { class: "stack" });
  const render = keyedRenderer(body);

  async function load() {
    const [order, history] = await Promise.all([
      adminRequest("GET /v1/admin/orders/{id}", { id }),
      adminRequest("GET /v1/admin/orders/{id}/history", { id }),
    ]);
    const payments = order.payments.map((payment) => ({ ...payment, order_id: id }));
    const open = order.status === "unpaid" || order.status === "queued";
    const paid = order.status === "paid";
    const mayRestock = order.status === "refunded" && !history.data.some(({ type }) => type === "order.restocked");
    const controls = [
      button({ id: "refresh" }, reload, "Refresh"),
      canWrite && open && button({ class: "button danger" }, () => cancelOrder(order, reload), "Cancel order"),
      canWrite && paid && button({ class: "button danger" }, () => refundOrder(order, reload), "Refund"),
      canWrite && mayRestock && button({}, () => restockOrder(order, reload), "Restock"),
    ];
    const readAt = Date.now();
    render(readAt, () => {
      const about = `${order.id} · read at ${formatTimeOfDay(readAt)}`;
      const { content } = page(
        { title: "Order", about, controls },
        h(
          "div",
          { class: "columns even" },
          panel("Details", orderDetails(order)),
          panel("History", h("ol", { class: "timeline" }, ...history.data.map(historyItem))),
        ),
        payments.length > 0 && panel("Payments", table(paymentColumns(reload), payments)),
        panel("Events for the shop", eventList({ order_id: id }).element),
        panel("Operator actions", actionList(id).element),
      );
      return content;
    });
  }

  const reload = withErrorReport(errorBox, load);
  await load();
  return { title: id, content: [errorBox, body] };
}

/** @param {Order} order */
function orderDetails(order) {
  const shopperOrdersUrl = `/admin/orders?${new URLSearchParams({ q: order.shopper_id })}`;
  const hasMetadata = Object.keys(order.metadata).length > 0;
  return definitionList([
    ["Status", badge(order.status)],
    ["Shopper", h("a", { href: shopperOrdersUrl }, order.shopper_id)],
    ["Signed in by", order.shopper_source],
    ["Sale", linkTo("sales", order.sale_id)],
    ["Item", `${order.sku} × ${formatNumber(order.quantity)}${order.offered ? ", from the line" : ""}`],
    ["Amount", formatAmount(order.amount, order.currency)],
    ["Made", formatTimestamp(order.created_at)],
    ["Deadline", formatTimestamp(order.expires_at)],
    ["Ship to", order.shipping && formatRecipient(order.shipping)],
    ["Metadata", hasMetadata && h("code", {}, JSON.stringify(order.metadata, hideUnsafeIntegers))],
  ]);
}

/** @param {Shipping} shipping */
function formatRecipient({ name, email, phone, address: { line1, line2, city, state, postal_code, country } = {} }) {
  return [name, line1, line2, city, state, postal_code, country, email, phone].filter(Boolean).join(", ");
}

/** @param {HistoryEntry} entry */
function historyItem({ type, at, by, payment_id, expires_at }) {
  const notes = [formatTimestamp(at), `by ${by}`, payment_id, expires_at && `until ${formatTimestamp(expires_at)}`];
  return h("li", {}, h("h3", {}, humanise(type)), h("p", { class: "quiet small" }, notes.filter(Boolean).join(" · ")));
}

/**
 * A JSON replacer that hides very large integers, because the browser rounded them when it parsed the response.
 * @param {string} _
 * @param {unknown} value
 */
function hideUnsafeIntegers(_, value) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? "(a long number: see seckill order show)" : value;
}
