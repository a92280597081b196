/** @import { Standing } from "./standing.js" */

import { h, region, setText } from "../../shared/dom.js";
import { onTick } from "../clock.js";
import { count, t } from "../language.js";
import { orderControls, orderLine, outcomeOf, statusBadge } from "../order-status.js";
import { offer } from "./offer.js";
import { placeView } from "./place.js";
import { Purchase } from "./purchase.js";

/**
 * Shows the shopper's order, or else their place in line, or else how to get one.
 * @param {Standing} standing
 */
export function purchasePanel(standing) {
  const purchase = new Purchase(standing, show);
  const views = { order: orderView(standing), place: placeView(standing), offer: offer(standing, purchase) };
  const body = h("div");
  const update = region(body);
  const announcer = h("p", { class: "unseen", role: "status" });

  function show() {
    const name = standing.liveOrder ? "order" : standing.inLine ? "place" : "offer";
    if (name !== "offer") purchase.setback = undefined;
    views[name].show();
    update(name, () => [views[name].element]);
    setText(announcer, announcement(standing));
  }

  standing.onChange(show);
  purchase.resume();
  onTick(show);
  return h("section", { id: "purchase", class: "panel", "aria-label": t.buy.label }, body, announcer);
}

/**
 * What a screen reader says unasked. The place changes too often in a long line to be read out each time.
 * @param {Standing} standing
 */
function announcement({ order, liveOrder, place, inLine }) {
  if (inLine && !liveOrder) {
    if (place?.status === "entered") return t.line.entered;
    const near = place?.position && place.position <= 3 ? t.line.position(count(place.position)) : "";
    return `${t.line.waiting} ${near}`;
  }
  return order ? outcomeOf(order) || t.order[order.offered ? "offered" : "reserved"] : "";
}

/** @param {Standing} standing */
function orderView(standing) {
  const controls = orderControls((order) => standing.learnOrder(order));
  const summary = h("div", { class: "stack" });
  const update = region(summary);

  function show() {
    const { liveOrder: order, sale } = standing;
    if (!order) return;
    const title = order.status === "paid" ? t.order.yours : t.order[order.offered ? "offered" : "reserved"];
    update([order.id, title], () => [
      h("div", { class: "row spread" }, h("h2", {}, title), statusBadge(order)),
      orderLine(order, sale),
    ]);
    controls.show(order);
  }

  const all = h("a", { class: "small quiet", href: "/orders" }, t.order.seeAll);
  return { element: h("div", { class: "stack" }, summary, controls.element, all), show };
}
