/** @import { IconName } from "../shared/icons.js" */
/** @import { Page } from "./main.js" */
import { button } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { otherLanguage, switchLanguage, t } from "./language.js";
import { news, session, signInLink } from "./session.js";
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

/** Draws what every page has, around a spinner. */
export function showFrame() {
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
    offerSignIn && h("a", { class: "button compact", href: signInLink() }, t.signIn.title),
  );
  fill(main, h("p", { class: "empty", role: "status" }, h("span", { class: "spinner" }), t.loading));
  fill(
    document.body,
    button({ class: "button skip" }, () => main.focus(), t.nav.skip),
    header,
    main,
  );
}

/** Read at once, so that what this page leaves for the next is not said here. */
const inherited = news.take();

/** @param {Page} page */
export function showPage({ title, content }) {
  document.title = [title, settings.name].filter(Boolean).join(" · ");
  const said = news.read() === "badLink" ? news.take() : inherited;
  fill(main, said && h("p", { class: "notice warn", role: "alert" }, t.news[said]), ...content);
}
