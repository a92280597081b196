/** @import { Sale } from "api" */
/** @import { Child } from "../../shared/dom.js" */

import { alertBox } from "../../shared/controls.js";
import { h, keyedRenderer, setChildren, setText } from "../../shared/dom.js";
import { sumOverItems } from "../../shared/items.js";
import { hasPassed, onTick } from "../clock.js";
import { picture } from "../components.js";
import { formatNumber, t } from "../language.js";
import { fetchQueuedOrder } from "../orders.js";
import { likeButton } from "../sale/like.js";
import { nextCountdown, phaseBadge, phaseOf, salePriceText, withWaitingCount } from "../sale/phase.js";
import { purchasePanel } from "../sale/purchase-panel.js";
import { ShopperState } from "../sale/shopper-state.js";
import { drawRecord, saleTerms, takesPayment } from "../sale/terms.js";
import { publicRequest } from "../session.js";
import { findShop, followButton, shopLink } from "../shops.js";

/** @param {string} id */
export async function salePage(id) {
  const [initialSale, queuedOrder] = await Promise.all([
    publicRequest("GET /v1/sales/{id}", { id }),
    fetchQueuedOrder(),
  ]);
  const state = new ShopperState(initialSale);
  if (queuedOrder?.sale_id === id) state.applyOrder(queuedOrder);

  const errorBox = alertBox();
  const seller = h("div", { class: "row spread seller" });
  findShop(initialSale.shop_id).then((shop) => {
    if (shop) setChildren(seller, shopLink(shop), followButton(shop, errorBox));
  });

  /**
   * Makes a section that is rebuilt when its key changes. The key is checked on each state change and clock tick.
   * @param {string} className
   * @param {(sale: Sale) => unknown} key
   * @param {(sale: Sale) => Child[]} build
   */
  function liveSection(className, key, build) {
    const element = h("div", { class: className });
    const render = keyedRenderer(element);
    const show = () => render(key(state.sale), () => build(state.sale));
    state.onChange(show);
    onTick(show);
    return element;
  }

  const cover = liveSection(
    "sale-cover",
    (sale) => [sale.image_url, sale.title],
    (sale) => [picture("cover", sale, sale.title)],
  );
  const title = liveSection(
    "stack sale-title",
    (sale) => [sale.title, sale.currency, sale.items.map((item) => item.price), hasPassed(sale.starts_at)],
    (sale) => [
      h("h1", {}, sale.title),
      h(
        "div",
        { class: "row spread" },
        h("p", { class: "price" }, salePriceText(sale)),
        !hasPassed(sale.starts_at) && likeButton(sale, errorBox),
      ),
    ],
  );
  const timing = liveSection(
    "row spread",
    (sale) => [phaseOf(sale), hasPassed(sale.starts_at), sale.starts_at, sale.ends_at],
    (sale) => [phaseBadge(sale), nextCountdown(sale)],
  );
  const draw = liveSection(
    "panel stack",
    (sale) => [sale.draw, state.place?.ticket],
    (sale) => drawRecord(sale, state.place?.ticket),
  );
  // The key leaves out the stock and the server's time, which change all the time.
  const about = liveSection("stack", (sale) => ({ ...sale, items: takesPayment(sale), server_time: "" }), saleTerms);

  const statusPanel = h("div", { class: "panel stack sale-state" }, timing, ...stockMeter(state));
  const details = h("div", { class: "stack" }, title, errorBox, statusPanel, purchasePanel(state), draw, seller, about);
  return { title: initialSale.title, content: [h("div", { class: "sale" }, cover, details)] };
}

/** @param {ShopperState} state */
function stockMeter(state) {
  const bar = h("progress", { "aria-hidden": "true" });
  const stockLabel = h("span", { id: "stock" });
  const connectionStatus = h("span", { role: "status" });

  function show() {
    const { sale } = state;
    const stock = sumOverItems(sale, "stock");
    const available = sumOverItems(sale, "available");
    bar.max = Math.max(1, stock);
    bar.value = available;
    const stockText = t.sale.leftOf(formatNumber(available), formatNumber(stock));
    setText(stockLabel, withWaitingCount(sale, stockText, sumOverItems(sale, "waiting")));
    setText(connectionStatus, state.connected || state.gone ? "" : t.sale.reconnecting);
  }

  state.onChange(show);
  show();
  return [bar, h("p", { class: "row spread quiet small" }, stockLabel, connectionStatus)];
}
