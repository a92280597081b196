/** @import { Sale } from "api" */

import { h, keyedRenderer } from "../../shared/dom.js";
import { hasPassed, onTick } from "../clock.js";
import { emptyState, heading } from "../components.js";
import { t } from "../language.js";
import { loadPages } from "../paging.js";
import { saleCard } from "../sale/card.js";
import { publicRequest } from "../session.js";
import { cacheShops, shopStrip } from "../shops.js";

const maxShopsShown = 8;

export async function dropsPage() {
  const shops = publicRequest("GET /v1/shops").then(
    ({ data }) => data,
    () => [],
  );
  const list = await dropList(undefined, shops.then(cacheShops));
  const featured = (await shops).slice(0, maxShopsShown);
  const directory = h(
    "section",
    { class: "stack" },
    h(
      "div",
      { class: "row spread" },
      h("h2", {}, t.shops.title),
      h("a", { class: "quiet", href: "/shops" }, t.shops.all),
    ),
    shopStrip(featured),
  );
  return {
    title: t.drops.title,
    content: [heading(t.drops.title, t.drops.subtitle), ...list, featured.length > 0 && directory],
  };
}

/**
 * Lists the sales that have not ended, soonest first. A sale moves from "Coming up" to "On now" when it starts.
 * @param {string | undefined} shopId
 * @param {Promise<void>} [shopsCached] The cards wait for this, so that they need not each request their shop.
 */
export async function dropList(shopId, shopsCached) {
  /** @type {{sale: Sale, card: HTMLElement}[]} */
  const entries = [];
  const footer = await loadPages(
    (after) => publicRequest("GET /v1/sales", { query: { current: true, shop_id: shopId, starting_after: after } }),
    async (sales) => {
      await shopsCached;
      entries.push(...sales.map((sale) => ({ sale, card: saleCard(sale) })));
    },
  );

  /**
   * @param {string} title
   * @param {typeof entries} group
   * @param {"starts_at" | "ends_at"} time
   */
  function section(title, group, time) {
    group.sort((a, b) => Date.parse(a.sale[time]) - Date.parse(b.sale[time]));
    const cards = group.map(({ card }) => card);
    return (
      cards.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), h("ul", { class: "cards" }, ...cards))
    );
  }

  const list = h("div", { class: "stack sections" });
  const render = keyedRenderer(list);
  onTick(() => {
    const started = entries.filter(({ sale }) => hasPassed(sale.starts_at));
    const upcoming = entries.filter(({ sale }) => !hasPassed(sale.starts_at));
    render([started.length, upcoming.length], () => [
      section(t.drops.onNow, started, "ends_at"),
      section(t.drops.comingUp, upcoming, "starts_at"),
      entries.length === 0 && emptyState("bolt", t.drops.none),
    ]);
  });
  return [list, footer];
}
