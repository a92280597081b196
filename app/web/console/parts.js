// Small pieces that several pages use.
/** @import { Child } from "../shared/dom.js" */
import { reporter } from "../shared/controls.js";
import { h, webAddress } from "../shared/dom.js";
import { watchStatus } from "./status.js";
import { explain, inWords } from "./words.js";

export const reporting = reporter(explain);

const goodStates = ["open", "paid", "applied", "delivered", "up", "done"];
const waitingStates = ["paused", "queued", "unpaid", "pending", "refund_due", "unmatched", "unknown"];
const badStates = ["failed", "away", "refused"];

/** @param {string} state */
export function badge(state) {
  const tone = goodStates.includes(state) ? "good" : waitingStates.includes(state) ? "warn" : "";
  return h("span", { class: `badge ${badStates.includes(state) ? "bad" : tone}` }, inWords(state));
}

/**
 * A page under a plain heading.
 * @param {{title: string, about?: Child, controls?: Child[]}} head
 * @param {Child[]} content
 */
export function page({ title, about, controls = [] }, ...content) {
  const words = h("div", {}, h("h1", {}, title), about && h("p", { class: "quiet" }, about));
  return { title, content: [h("div", { class: "heading" }, words, toolbar(...controls)), ...content] };
}

/** @param {Child[]} controls */
export function toolbar(...controls) {
  return h("div", { class: "toolbar" }, ...controls);
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function panel(title, ...content) {
  return h("section", { class: "panel stack" }, h("h2", {}, title), ...content);
}

/** @param {[name: string, value: Child][]} pairs Those without a value are left out. */
export function facts(pairs) {
  const rows = pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, ...rows);
}

/**
 * @param {"sales" | "orders"} section
 * @param {string} id
 * @param {Child} label
 */
export function linkTo(section, id, label = h("code", {}, id)) {
  return h("a", { href: `/admin/${section}/${encodeURIComponent(id)}` }, label);
}

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) || undefined;
}

/**
 * Links that set one parameter of this page's address. The first is the default.
 * @template {string} Value
 * @param {string} name
 * @param {[value: Value | undefined, label: string][]} choices
 */
export function filter(name, choices) {
  const [chosen] = choices.find(([value]) => value === parameter(name)) ?? [];
  const links = choices.map(([value, label]) =>
    h(
      "a",
      { href: value ? `?${name}=${value}` : location.pathname, "aria-current": value === chosen && "true" },
      label,
    ),
  );
  return { chosen, links: h("nav", { class: "filter", "aria-label": "Filter" }, ...links) };
}

/**
 * A link to RabbitMQ's management UI, which shows once the status has named its address.
 * @param {string} label
 */
export function rabbitLink(label) {
  const link = h("a", { target: "_blank", rel: "noreferrer" }, label);
  watchStatus((status) => {
    const address = webAddress(status?.rabbitmq_ui_url);
    link.hidden = !address;
    if (address) link.href = address.href;
  });
  return link;
}
