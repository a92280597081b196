/** @import { Order, Sale } from "api" */

import { h, keyedRenderer, onTabVisible } from "../../shared/dom.js";
import { failedWith } from "../../shared/http.js";
import { onTick } from "../clock.js";
import { emptyState, guestPage, heading, linkButton, picture } from "../components.js";
import { formatTimestamp, t } from "../language.js";
import { markJustPaid, orderControls, orderLine, statusBadge } from "../order-status.js";
import { isUnpaid, trackQueuedOrder } from "../orders.js";
import { loadPages } from "../paging.js";
import { salePath } from "../sale/phase.js";
import { publicRequest, session, shopperRequest, signInAgain } from "../session.js";
import { subscribeToSale } from "../stream.js";

const pageSize = 20;
/** Each stream takes one of the browser's six connections. Orders without a stream are updated by polling. */
const maxStreams = 2;
const pollIntervalMs = 15_000;

export async function ordersPage() {
  if (!session) return guestPage("bag", t.orders.title, t.orders.signIn);
  const paidOrderId = new URLSearchParams(location.search).get("paid");
  if (paidOrderId) markJustPaid(paidOrderId);
  history.replaceState(null, "", location.pathname);

  /** @type {Map<string, {order: Order, card: ReturnType<typeof orderCard>}>} */
  const entries = new Map();
  /** @type {Map<string, Promise<Sale | undefined>>} */
  const sales = new Map();
  /** @type {Map<string, () => void>} */
  const streams = new Map();
  const list = h("div");
  const render = keyedRenderer(list);

  /** @param {Order} order */
  async function applyOrder(order) {
    if (!sales.has(order.sale_id)) sales.set(order.sale_id, fetchSale(order.sale_id));
    const sale = await sales.get(order.sale_id)?.catch((error) => {
      sales.delete(order.sale_id);
      throw error;
    });
    const entry = entries.get(order.id) ?? { order, card: orderCard(order, sale, applyOrder) };
    if (order.version >= entry.order.version) entry.order = order;
    entries.set(order.id, entry);
    trackQueuedOrder(entry.order);
  }

  /** @param {string[]} saleIds */
  function syncStreams(saleIds) {
    for (const [id, stop] of streams) {
      if (saleIds.includes(id)) continue;
      streams.delete(id);
      stop();
    }
    for (const id of saleIds.filter((id) => !streams.has(id))) {
      const stop = subscribeToSale(id, session?.token, {
        order: applyOrder,
        refused: (error) => {
          if (error.code === "unauthorized") signInAgain();
        },
      });
      streams.set(id, stop);
    }
  }

  function show() {
    const newestFirst = [...entries.values()].sort((a, b) => (a.order.id < b.order.id ? 1 : -1));
    for (const { order, card } of newestFirst) card.show(order);
    render(entries.size, () => [
      entries.size > 0
        ? h("ul", { class: "stack" }, ...newestFirst.map(({ card }) => card.element))
        : emptyState("bag", t.orders.none, linkButton("/", t.drops.browse)),
    ]);
    const unpaid = newestFirst.map(({ order }) => order).filter(isUnpaid);
    syncStreams(unpaid.slice(0, maxStreams).map((order) => order.sale_id));
  }

  /** @param {string} [after] */
  const fetchPage = (after) => shopperRequest("GET /v1/orders", { query: { limit: pageSize, starting_after: after } });
  /** @param {Order[]} orders */
  const applyOrders = (orders) => Promise.all(orders.map(applyOrder));
  async function refresh() {
    try {
      const { data } = await fetchPage();
      await applyOrders(data);
    } catch {
      // The page keeps what it shows until the next poll.
    }
  }

  const footer = await loadPages(fetchPage, applyOrders);
  onTick(show);
  onTabVisible(refresh);
  setInterval(() => {
    if (!document.hidden) refresh();
  }, pollIntervalMs);
  return {
    title: t.orders.title,
    content: [h("div", { class: "stack narrow" }, heading(t.orders.title), list, footer)],
  };
}

/**
 * Returns undefined for a sale that has been hidden, because its orders must still be listed.
 * @param {string} id
 */
async function fetchSale(id) {
  try {
    return await publicRequest("GET /v1/sales/{id}", { id });
  } catch (error) {
    if (failedWith(error, "not_found")) return undefined;
    throw error;
  }
}

/**
 * @param {Order} initialOrder
 * @param {Sale | undefined} sale
 * @param {(order: Order) => void} onOrder
 */
function orderCard(initialOrder, sale, onOrder) {
  const controls = orderControls(onOrder);
  const badge = h("span", { class: "order-badge", role: "status" });
  const render = keyedRenderer(badge);
  const title = sale ? h("a", { href: salePath(sale) }, sale.title) : t.orders.hiddenSale;
  const element = h(
    "li",
    { class: "panel stack order" },
    h(
      "div",
      { class: "row" },
      picture("thumb", sale ?? { id: initialOrder.sale_id }, sale?.title ?? ""),
      h(
        "div",
        { class: "order-title" },
        h("h2", {}, title),
        h("p", { class: "quiet small" }, formatTimestamp(initialOrder.created_at)),
      ),
      badge,
    ),
    orderLine(initialOrder, sale),
    controls.element,
    h("p", { class: "quiet small" }, t.orders.number, " ", h("code", {}, initialOrder.id)),
  );

  /** @param {Order} order */
  function show(order) {
    render(t.order.status[order.status], () => [statusBadge(order)]);
    controls.show(order);
  }

  return { element, show };
}
