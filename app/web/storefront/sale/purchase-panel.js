/** @import { ShopperState } from "./shopper-state.js" */

import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { onTick } from "../clock.js";
import { formatNumber, t } from "../language.js";
import { orderControls, orderLine, outcomeText, statusBadge } from "../order-status.js";
import { buyForm } from "./buy-form.js";
import { placeView } from "./place-in-line.js";
import { Purchase } from "./purchase.js";

const lastAnnouncedPosition = 3;

/**
 * Shows the shopper's order, or else their place in line, or else the form to buy.
 * @param {ShopperState} state
 */
export function purchasePanel(state) {
  const purchase = new Purchase(state, show);
  const views = { order: orderView(state), place: placeView(state), buy: buyForm(state, purchase) };
  const body = h("div");
  const render = keyedRenderer(body);
  const announcer = h("p", { class: "unseen", role: "status" });

  function currentView() {
    if (state.liveOrder) return "order";
    return state.inLine ? "place" : "buy";
  }

  function show() {
    const name = currentView();
    if (name !== "buy") purchase.lastError = undefined;
    views[name].show();
    render(name, () => [views[name].element]);
    setText(announcer, announcement(state));
  }

  state.onChange(show);
  purchase.resume();
  onTick(show);
  return h("section", { id: "purchase", class: "panel", "aria-label": t.buy.label }, body, announcer);
}

/**
 * Returns the text that a screen reader announces. It has the position only near the front of the line,
 * because in a long line the position changes too often.
 * @param {ShopperState} state
 */
function announcement({ order, liveOrder, place, inLine }) {
  if (inLine && !liveOrder) {
    if (place?.status === "entered") return t.line.entered;
    const positionText =
      place?.position && place.position <= lastAnnouncedPosition ? t.line.position(formatNumber(place.position)) : "";
    return `${t.line.waiting} ${positionText}`;
  }
  if (!order) return "";
  return outcomeText(order) || t.order[order.offered ? "offered" : "reserved"];
}

/** @param {ShopperState} state */
function orderView(state) {
  const controls = orderControls((order) => state.applyOrder(order));
  const summary = h("div", { class: "stack" });
  const render = keyedRenderer(summary);

  function show() {
    const { liveOrder: order, sale } = state;
    if (!order) return;
    const title = order.status === "paid" ? t.order.yours : t.order[order.offered ? "offered" : "reserved"];
    render([order.id, title], () => [
      h("div", { class: "row spread" }, h("h2", {}, title), statusBadge(order)),
      orderLine(order, sale),
    ]);
    controls.show(order);
  }

  const allOrdersLink = h("a", { class: "small quiet", href: "/orders" }, t.order.seeAll);
  return { element: h("div", { class: "stack" }, summary, controls.element, allOrdersLink), show };
}
