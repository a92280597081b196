/** @import { Shop } from "api" */
import { alertBox } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { t } from "../language.js";
import { readInPages } from "../paging.js";
import { emptyState, heading, picture } from "../parts.js";
import { browse } from "../session.js";
import { followButton, rememberShops, shopLink } from "../shops.js";
import { dropList } from "./drops.js";

export async function shopsPage() {
  const list = h("ul", { class: "directory" });
  const footer = await readInPages(
    (after) => browse("GET /v1/shops", { query: { starting_after: after } }),
    (shops) => list.append(...shops.map(entry)),
  );
  const body = list.hasChildNodes() ? list : emptyState("shop", t.shops.none);
  return { title: t.shops.title, content: [heading(t.shops.title, t.shops.subtitle), body, footer] };
}

/** @param {Shop} shop */
function entry(shop) {
  return h("li", { class: "panel stack" }, shopLink(shop), h("p", { class: "quiet small clamp" }, shop.description));
}

/** @param {string} id */
export async function shopPage(id) {
  const shop = await browse("GET /v1/shops/{id}", { id });
  rememberShops([shop]);
  const box = alertBox();
  const header = h(
    "section",
    { class: "panel stack shop-header" },
    h("div", { class: "row" }, picture("avatar", shop, shop.name), h("h1", {}, shop.name), followButton(shop, box)),
    h("p", { class: "prose quiet" }, shop.description),
    box,
  );
  return { title: shop.name, content: [header, ...(await dropList(id))] };
}
