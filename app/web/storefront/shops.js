/** @import { Shop } from "api" */
import { button } from "../shared/controls.js";
import { h, setText } from "../shared/dom.js";
import { picture, withErrorReport } from "./components.js";
import { t } from "./language.js";
import { continueAsGuest, publicRequest, session, shopperRequest, signInPath } from "./session.js";

/** @type {Map<string, Promise<Shop | undefined>>} */
const shopCache = new Map();

/** @param {Shop[]} shops */
export function cacheShops(shops) {
  for (const shop of shops) shopCache.set(shop.id, Promise.resolve(shop));
}

/**
 * Returns undefined if the shop cannot be loaded, because a page still works without the shop's name.
 * @param {string | undefined} id
 */
export async function findShop(id) {
  if (id && !shopCache.has(id)) {
    const request = publicRequest("GET /v1/shops/{id}", { id }).catch(() => undefined);
    shopCache.set(id, request);
  }
  return shopCache.get(id ?? "");
}

/** @param {Shop} shop */
export function shopLink(shop) {
  const href = `/shops/${encodeURIComponent(shop.id)}`;
  return h("a", { class: "shop-link", href }, picture("avatar", shop, shop.name), h("span", {}, shop.name));
}

/** @param {Shop[]} shops */
export function shopStrip(shops) {
  return h("ul", { class: "shop-strip" }, ...shops.map((shop) => h("li", {}, shopLink(shop))));
}

/**
 * @param {Shop} shop
 * @param {Element} errorBox The element that shows errors.
 */
export function followButton({ id }, errorBox) {
  if (!session) return h("a", { class: "button compact", href: signInPath() }, t.shops.follow);
  let following = false;
  let pressed = false;
  /** @param {{following: boolean}} response */
  const show = (response) => {
    following = response.following;
    setText(control, following ? t.shops.unfollow : t.shops.follow);
  };
  const toggle = async () => {
    pressed = true;
    const route = following ? "DELETE /v1/shops/{id}/follow" : "PUT /v1/shops/{id}/follow";
    const response = await shopperRequest(route, { id });
    show(response);
  };
  const control = button({ class: "button compact" }, withErrorReport(errorBox, toggle), t.shops.follow);
  shopperRequest("GET /v1/shops/{id}/follow", { id }, continueAsGuest).then(
    (response) => {
      if (!pressed) show(response);
    },
    () => {
      // The button stays on "Follow". Following twice does no harm.
    },
  );
  return control;
}
