/** @import { Page } from "./main.js" */
import { button } from "../shared/controls.js";
import { fill, h, setText } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { needsBanner } from "./needs.js";
import { badge, rabbitLink } from "./parts.js";
import { canWrite, session, signOut } from "./session.js";

const sayForMs = 8000;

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

/** Draws what every page has, around a spinner. */
export function showFrame() {
  const [current] = sections.findLast(([path]) => location.pathname.startsWith(path)) ?? [];
  const links = sections.map(([href, label]) => h("a", { href, "aria-current": href === current && "page" }, label));
  const header = h(
    "header",
    { class: "masthead" },
    h("a", { class: "brand", href: "/admin" }, icon("bolt"), "seckill"),
    h("nav", { "aria-label": "Sections" }, ...links, rabbitLink("RabbitMQ ↗")),
    h(
      "div",
      { class: "row operator" },
      !canWrite && badge("read_only"),
      h("span", { class: "quiet" }, session?.name),
      button({}, signOut, "Sign out"),
    ),
  );
  fill(main, h("p", { class: "empty", role: "status" }, h("span", { class: "spinner" }), " Loading…"));
  const skip = button({ class: "button skip" }, () => main.focus(), "Skip to the content");
  fill(document.body, skip, header, needsBanner(), main, toast);
}

/** @param {Page} page */
export function showPage({ title, content }) {
  document.title = `${title} · seckill console`;
  fill(main, ...content);
}

/**
 * Tells the operator that something was done.
 * @param {string} text
 */
export function say(text) {
  setText(toast, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(toast, ""), sayForMs);
}
