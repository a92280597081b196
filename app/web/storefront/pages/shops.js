/** @import { Shop } from "api" */
import { alertBox } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { emptyState, heading, picture } from "../components.js";
import { t } from "../language.js";
import { loadPages } from "../paging.js";
import { publicRequest } from "../session.js";
import { cacheShops, followButton, shopLink } from "../shops.js";
import { dropList } from "./drops.js";

export async function shopsPage() {
  const list = h("ul", { class: "directory" });
  const footer = await loadPages(
    (after) => publicRequest("GET /v1/shops", { query: { starting_after: after } }),
    (shops) => list.append(...shops.map(directoryEntry)),
  );
  const body = list.hasChildNodes() ? list : emptyState("shop", t.shops.none);
  return { title: t.shops.title, content: [heading(t.shops.title, t.shops.subtitle), body, footer] };
}

/** @param {Shop} shop */
function directoryEntry(shop) {
  return h("li", { class: "panel stack" }, shopLink(shop), h("p", { class: "quiet small clamp" }, shop.description));
}

/** @param {string} id */
export async function shopPage(id) {
  const shop = await publicRequest("GET /v1/shops/{id}", { id });
  cacheShops([shop]);
  const errorBox = alertBox();
  const header = h(
    "section",
    { class: "panel stack shop-header" },
    h(
      "div",
      { class: "row" },
      picture("avatar", shop, shop.name),
      h("h1", {}, shop.name),
      followButton(shop, errorBox),
    ),
    h("p", { class: "prose quiet" }, shop.description),
    errorBox,
  );
  const drops = await dropList(id);
  return { title: shop.name, content: [header, ...drops] };
}
