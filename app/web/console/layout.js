/** @import { Page } from "./main.js" */
import { button } from "../shared/controls.js";
import { h, setChildren, setText } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { attentionBanner } from "./attention-banner.js";
import { badge, rabbitMqLink } from "./components.js";
import { canWrite, session, signOut } from "./session.js";

const toastMs = 8000;

const main = h("main", { class: "stack", tabindex: -1 });
const toast = h("p", { class: "toast", role: "status" });
let toastTimer = 0;

/** @type {[path: string, label: string][]} */
const sections = [
  ["/admin", "Sales"],
  ["/admin/orders", "Orders"],
  ["/admin/payments", "Payments"],
  ["/admin/events", "Events"],
  ["/admin/parked", "Parked"],
  ["/admin/actions", "Action log"],
  ["/admin/servers", "Servers"],
];

/** Draws the layout that every page shares, with a spinner in place of the content. */
export function showLayout() {
  const [currentPath] = sections.findLast(([path]) => location.pathname.startsWith(path)) ?? [];
  const links = sections.map(([href, label]) =>
    h("a", { href, "aria-current": href === currentPath && "page" }, label),
  );
  const header = h(
    "header",
    { class: "masthead" },
    h("a", { class: "brand", href: "/admin" }, icon("bolt"), "seckill"),
    h("nav", { "aria-label": "Sections" }, ...links, rabbitMqLink("RabbitMQ ↗")),
    h(
      "div",
      { class: "row operator" },
      !canWrite && badge("read_only"),
      h("span", { class: "quiet" }, session?.name),
      button({}, signOut, "Sign out"),
    ),
  );
  setChildren(main, h("p", { class: "empty", role: "status" }, h("span", { class: "spinner" }), " Loading…"));
  const skip = button({ class: "button skip" }, () => main.focus(), "Skip to the content");
  setChildren(document.body, skip, header, attentionBanner(), main, toast);
}

/** @param {Page} page */
export function showPage({ title, content }) {
  document.title = `${title} · seckill console`;
  setChildren(main, ...content);
}

/**
 * Tells the operator that something was done.
 * @param {string} text
 */
export function showToast(text) {
  setText(toast, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(toast, ""), toastMs);
}
