import { h } from "../../shared/dom.js";
import { t } from "../language.js";
import { readInPages } from "../paging.js";
import { emptyState, guestPage, heading, linkButton } from "../parts.js";
import { saleCard } from "../sale/card.js";
import { ask, session } from "../session.js";
import { rememberShops, shopStrip } from "../shops.js";

const pageSize = 12;

export async function feedPage() {
  if (!session) return guestPage("bell", t.feed.title, t.feed.signIn);
  const { data: followed } = await ask("GET /v1/following");
  rememberShops(followed);
  const list = h("ul", { class: "cards rows" });
  const footer = await readInPages(
    (after) => ask("GET /v1/feed", { query: { limit: pageSize, starting_after: after } }),
    (entries) => list.append(...entries.map(({ sale }) => saleCard(sale))),
  );
  const nothing = followed.length > 0 ? t.feed.quiet : t.feed.none;
  return {
    title: t.feed.title,
    content: [
      heading(t.feed.title, t.feed.subtitle),
      followed.length > 0 && shopStrip(followed),
      list.hasChildNodes() ? list : emptyState("bell", nothing, linkButton("/shops", t.feed.findShops)),
      footer,
    ],
  };
}
