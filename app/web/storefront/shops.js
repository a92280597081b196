/** @import { Shop } from "api" */
import { button } from "../shared/controls.js";
import { h, setText } from "../shared/dom.js";
import { t } from "./language.js";
import { picture, reporting } from "./parts.js";
import { ask, browse, carryOnAsGuest, session, signInLink } from "./session.js";

/** @type {Map<string, Promise<Shop | undefined>>} */
const known = new Map();

/** @param {Shop[]} shops */
export function rememberShops(shops) {
  for (const shop of shops) known.set(shop.id, Promise.resolve(shop));
}

/**
 * A page can do without a shop's name, so this never fails.
 * @param {string | undefined} id
 */
export async function findShop(id) {
  if (id && !known.has(id)) {
    const reading = browse("GET /v1/shops/{id}", { id }).catch(() => undefined);
    known.set(id, reading);
  }
  return known.get(id ?? "");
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
 * @param {Element} box Where a failure is explained.
 */
export function followButton({ id }, box) {
  if (!session) return h("a", { class: "button compact", href: signInLink() }, t.shops.follow);
  let following = false;
  let pressed = false;
  /** @param {{following: boolean}} answer */
  const show = (answer) => {
    following = answer.following;
    setText(control, following ? t.shops.unfollow : t.shops.follow);
  };
  const toggle = async () => {
    pressed = true;
    show(await ask(following ? "DELETE /v1/shops/{id}/follow" : "PUT /v1/shops/{id}/follow", { id }));
  };
  const control = button({ class: "button compact" }, reporting(box, toggle), t.shops.follow);
  ask("GET /v1/shops/{id}/follow", { id }, carryOnAsGuest).then(
    (answer) => pressed || show(answer),
    () => "following twice does no harm",
  );
  return control;
}
