/** @import { Sale } from "api" */

import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { hasPassed, onTick } from "../clock.js";
import { picture } from "../components.js";
import { findShop } from "../shops.js";
import { nextCountdown, phaseBadge, phaseOf, salePath, salePriceText } from "./phase.js";

/**
 * A sale in a list. The card updates with the clock. Only the sale's own page shows live stock.
 * @param {Sale} sale
 */
export function saleCard(sale) {
  const shop = h("p", { class: "quiet small card-shop" });
  findShop(sale.shop_id).then((found) => setText(shop, found?.name ?? ""));
  const state = h("div", { class: "card-state" });
  const render = keyedRenderer(state);
  onTick(() => {
    const key = [phaseOf(sale), hasPassed(sale.starts_at)];
    render(key, () => [phaseBadge(sale), nextCountdown(sale)]);
  });
  return h(
    "li",
    { class: "card" },
    picture("cover", sale, sale.title),
    h(
      "div",
      { class: "card-body" },
      shop,
      h("h3", {}, h("a", { id: `card-${sale.id}`, href: salePath(sale) }, sale.title)),
      h("p", { class: "price" }, salePriceText(sale)),
      state,
    ),
  );
}
