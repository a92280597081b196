import { h } from "../../shared/dom.js";
import { emptyState, guestPage, heading, linkButton } from "../components.js";
import { t } from "../language.js";
import { loadPages } from "../paging.js";
import { saleCard } from "../sale/card.js";
import { session, shopperRequest } from "../session.js";
import { cacheShops, shopStrip } from "../shops.js";

const pageSize = 12;

export async function feedPage() {
  if (!session) return guestPage("bell", t.feed.title, t.feed.signIn);
  const { data: followed } = await shopperRequest("GET /v1/following");
  cacheShops(followed);
  const list = h("ul", { class: "cards rows" });
  const footer = await loadPages(
    (after) => shopperRequest("GET /v1/feed", { query: { limit: pageSize, starting_after: after } }),
    (entries) => list.append(...entries.map(({ sale }) => saleCard(sale))),
  );
  const emptyText = followed.length > 0 ? t.feed.quiet : t.feed.none;
  return {
    title: t.feed.title,
    content: [
      heading(t.feed.title, t.feed.subtitle),
      followed.length > 0 && shopStrip(followed),
      list.hasChildNodes() ? list : emptyState("bell", emptyText, linkButton("/shops", t.feed.findShops)),
      footer,
    ],
  };
}
