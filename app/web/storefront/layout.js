/** @import { IconName } from "../shared/icons.js" */
/** @import { Page } from "./main.js" */
import { button } from "../shared/controls.js";
import { h, setChildren } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { otherLanguage, switchLanguage, t } from "./language.js";
import { flashMessage, session, signInPath } from "./session.js";
import { settings } from "./settings.js";

const main = h("main", { id: "main", class: "stack", tabindex: -1 });

/** @type {[path: string, icon: IconName, label: string][]} */
const tabs = [
  ["/", "bolt", t.nav.drops],
  ["/most-wanted", "heart", t.nav.mostWanted],
  ["/feed", "bell", t.nav.feed],
  ["/orders", "bag", t.nav.orders],
  ["/account", "person", t.nav.account],
];

/** Draws the layout that every page shares, with a spinner in place of the content. */
export function showLayout() {
  document.documentElement.lang = t.tag;
  const links = tabs.map(([path, name, label]) =>
    h("a", { href: path, "aria-current": path === location.pathname && "page" }, icon(name), h("span", {}, label)),
  );
  const offerSignIn = !session && location.pathname !== "/sign-in";
  const header = h(
    "header",
    { class: "masthead" },
    h("a", { class: "brand", href: "/" }, icon("bolt"), h("span", {}, settings.name)),
    h("nav", { "aria-label": t.nav.label }, ...links),
    button({ class: "button compact", lang: otherLanguage.tag }, switchLanguage, otherLanguage.name),
    offerSignIn && h("a", { class: "button compact", href: signInPath() }, t.signIn.title),
  );
  setChildren(main, h("p", { class: "empty", role: "status" }, h("span", { class: "spinner" }), t.loading));
  const skip = button({ class: "button skip" }, () => main.focus(), t.nav.skip);
  setChildren(document.body, skip, header, main);
}

/** This is read as the script loads, so that a message that this page leaves for the next one is not shown here. */
const flashFromLastPage = flashMessage.take();

/** @param {Page} page */
export function showPage({ title, content }) {
  document.title = [title, settings.name].filter(Boolean).join(" · ");
  // "badLink" is the only message that a page writes for itself.
  const flashKey = flashMessage.read() === "badLink" ? flashMessage.take() : flashFromLastPage;
  setChildren(main, flashKey && h("p", { class: "notice warn", role: "alert" }, t.flash[flashKey]), ...content);
}
