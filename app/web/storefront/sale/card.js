/** @import { Sale } from "api" */

import { h, region, setText } from "../../shared/dom.js";
import { hasPassed, onTick } from "../clock.js";
import { picture } from "../parts.js";
import { findShop } from "../shops.js";
import { nextMoment, phaseBadge, phaseOf, priceOf, salePath } from "./phase.js";

/**
 * A sale in a list. It keeps up with the clock, and the sale's own page with the stock.
 * @param {Sale} sale
 */
export function saleCard(sale) {
  const shop = h("p", { class: "quiet small card-shop" });
  findShop(sale.shop_id).then((found) => setText(shop, found?.name ?? ""));
  const state = h("div", { class: "card-state" });
  const update = region(state);
  onTick(() => update([phaseOf(sale), hasPassed(sale.starts_at)], () => [phaseBadge(sale), nextMoment(sale)]));
  return h(
    "li",
    { class: "card" },
    picture("cover", sale, sale.title),
    h(
      "div",
      { class: "card-body" },
      shop,
      h("h3", {}, h("a", { id: `card-${sale.id}`, href: salePath(sale) }, sale.title)),
      h("p", { class: "price" }, priceOf(sale)),
      state,
    ),
  );
}
