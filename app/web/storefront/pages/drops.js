/** @import { Sale } from "api" */

import { h, region } from "../../shared/dom.js";
import { hasPassed, onTick } from "../clock.js";
import { t } from "../language.js";
import { readInPages } from "../paging.js";
import { emptyState, heading } from "../parts.js";
import { saleCard } from "../sale/card.js";
import { browse } from "../session.js";
import { rememberShops, shopStrip } from "../shops.js";

const shopsShown = 8;

export async function dropsPage() {
  const shops = browse("GET /v1/shops").then(
    ({ data }) => data,
    () => [],
  );
  const list = await dropList(undefined, shops.then(rememberShops));
  const featured = (await shops).slice(0, shopsShown);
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
 * The sales that have not ended, soonest first. Each moves up when it starts.
 * @param {string | undefined} shopId
 * @param {Promise<void>} [shopsKnown] Waiting for it spares each card a request for its shop's name.
 */
export async function dropList(shopId, shopsKnown) {
  /** @type {{sale: Sale, card: HTMLElement}[]} */
  const entries = [];
  const footer = await readInPages(
    (after) => browse("GET /v1/sales", { query: { current: true, shop_id: shopId, starting_after: after } }),
    async (sales) => {
      await shopsKnown;
      entries.push(...sales.map((sale) => ({ sale, card: saleCard(sale) })));
    },
  );

  /**
   * @param {string} title
   * @param {typeof entries} group
   * @param {"starts_at" | "ends_at"} time
   */
  function section(title, group, time) {
    const cards = group.sort((a, b) => Date.parse(a.sale[time]) - Date.parse(b.sale[time])).map(({ card }) => card);
    return (
      cards.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), h("ul", { class: "cards" }, ...cards))
    );
  }

  const list = h("div", { class: "stack sections" });
  const update = region(list);
  onTick(() => {
    const started = entries.filter(({ sale }) => hasPassed(sale.starts_at));
    const upcoming = entries.filter(({ sale }) => !hasPassed(sale.starts_at));
    update([started.length, upcoming.length], () => [
      section(t.drops.onNow, started, "ends_at"),
      section(t.drops.comingUp, upcoming, "starts_at"),
      entries.length === 0 && emptyState("bolt", t.drops.none),
    ]);
  });
  return [list, footer];
}
