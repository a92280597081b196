// Small pieces that several pages use.
/** @import { Child } from "../shared/dom.js" */
/** @import { IconName } from "../shared/icons.js" */

import { reporter } from "../shared/controls.js";
import { h, setText, webAddress } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { now, onTick } from "./clock.js";
import { duration, explain, t } from "./language.js";
import { signInLink } from "./session.js";

const tones = 6;

/**
 * A sale's or a shop's picture. Without one, or if it does not load, its initial stands on a colour of its own.
 * @param {string} kind
 * @param {{id: string, image_url?: string}} subject
 * @param {string} name
 */
export function picture(kind, { id, image_url }, name) {
  const tone = [...id].reduce((sum, character) => sum + character.charCodeAt(0), 0) % tones;
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase();
  const frame = h("div", { class: `picture ${kind} tone-${tone}`, "aria-hidden": "true", "data-initial": initial });
  const address = webAddress(image_url);
  if (address) {
    const image = h("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", src: address.href });
    image.addEventListener("error", () => image.remove());
    frame.append(image);
  }
  return frame;
}

/**
 * Counts down to a time on the server's clock.
 * @param {string} time
 */
export function countdown(time) {
  const until = Date.parse(time);
  onTick(updateCountdowns);
  return h("span", { role: "timer", "data-until": until }, duration(until - now()));
}

function updateCountdowns() {
  for (const timer of document.querySelectorAll("[data-until]")) {
    setText(timer, duration(Number(timer.getAttribute("data-until")) - now()));
  }
}

export const reporting = reporter(explain);

/**
 * @param {string} title
 * @param {string} [subtitle]
 */
export function heading(title, subtitle) {
  return h("div", { class: "heading" }, h("h1", {}, title), subtitle && h("p", { class: "quiet" }, subtitle));
}

/**
 * @param {IconName} name
 * @param {string} text
 * @param {Child} [action]
 */
export function emptyState(name, text, action) {
  return h("div", { class: "empty" }, icon(name), h("p", {}, text), action);
}

/**
 * @param {string} href
 * @param {string} label
 */
export function linkButton(href, label) {
  return h("a", { class: "button primary", href }, label);
}

/**
 * What a guest sees of a page that is about the shopper.
 * @param {IconName} name
 * @param {string} title
 * @param {string} reason
 */
export function guestPage(name, title, reason) {
  return { title, content: [heading(title), emptyState(name, reason, linkButton(signInLink(), t.signIn.title))] };
}
