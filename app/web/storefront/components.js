// Small components that several pages use.
/** @import { Child } from "../shared/dom.js" */
/** @import { IconName } from "../shared/icons.js" */

import { createErrorReporter } from "../shared/controls.js";
import { h, parseHttpUrl, setText } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { now, onTick } from "./clock.js";
import { errorMessage, formatDuration, t } from "./language.js";
import { signInPath } from "./session.js";

const toneCount = 6;

/**
 * A sale's or a shop's picture. If there is none, or it fails to load, the name's first letter is shown on
 * a colour that depends on the id.
 * @param {"cover" | "thumb" | "avatar"} kind
 * @param {{id: string, image_url?: string}} subject
 * @param {string} name
 */
export function picture(kind, { id, image_url }, name) {
  const hash = [...id].reduce((sum, character) => sum + character.charCodeAt(0), 0);
  const tone = hash % toneCount;
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase();
  const frame = h("div", { class: `picture ${kind} tone-${tone}`, "aria-hidden": "true", "data-initial": initial });
  const imageUrl = parseHttpUrl(image_url);
  if (imageUrl) {
    const image = h("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", src: imageUrl.href });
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
  return h("span", { role: "timer", "data-until": until }, formatDuration(until - now()));
}

function updateCountdowns() {
  for (const timer of document.querySelectorAll("[data-until]")) {
    const until = Number(timer.getAttribute("data-until"));
    setText(timer, formatDuration(until - now()));
  }
}

export const withErrorReport = createErrorReporter(errorMessage);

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
 * Replaces a page that needs a session with an invitation to sign in.
 * @param {IconName} name
 * @param {string} title
 * @param {string} reason
 */
export function guestPage(name, title, reason) {
  return { title, content: [heading(title), emptyState(name, reason, linkButton(signInPath(), t.signIn.title))] };
}
