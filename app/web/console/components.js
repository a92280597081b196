// Small components that several pages use.
/** @import { Child } from "../shared/dom.js" */
import { createErrorReporter } from "../shared/controls.js";
import { h, parseHttpUrl } from "../shared/dom.js";
import { errorMessage, humanise } from "./format.js";
import { watchStatus } from "./status.js";

export const withErrorReport = createErrorReporter(errorMessage);

const goodStates = ["open", "paid", "applied", "delivered", "up", "done"];
const waitingStates = ["paused", "queued", "unpaid", "pending", "refund_due", "unmatched", "unknown"];
const badStates = ["failed", "down", "refused"];

/** @param {string} state */
export function badge(state) {
  return h("span", { class: `badge ${badgeTone(state)}` }, humanise(state));
}

/** @param {string} state */
function badgeTone(state) {
  if (badStates.includes(state)) return "bad";
  if (goodStates.includes(state)) return "good";
  return waitingStates.includes(state) ? "warn" : "";
}

/**
 * A page under a plain heading.
 * @param {{title: string, about?: Child, controls?: Child[]}} heading
 * @param {Child[]} content
 */
export function page({ title, about, controls = [] }, ...content) {
  const titleBlock = h("div", {}, h("h1", {}, title), about && h("p", { class: "quiet" }, about));
  return { title, content: [h("div", { class: "heading" }, titleBlock, toolbar(...controls)), ...content] };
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

/** @param {[name: string, value: Child][]} pairs Pairs without a value are left out. */
export function definitionList(pairs) {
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
export function queryParameter(name) {
  return new URLSearchParams(location.search).get(name) || undefined;
}

/**
 * Links that set one query parameter of this page's URL. The first choice is the default.
 * @template {string} Value
 * @param {string} name
 * @param {[value: Value | undefined, label: string][]} choices
 */
export function filterLinks(name, choices) {
  const [selected] = choices.find(([value]) => value === queryParameter(name)) ?? [];
  const links = choices.map(([value, label]) =>
    h(
      "a",
      { href: value ? `?${name}=${value}` : location.pathname, "aria-current": value === selected && "true" },
      label,
    ),
  );
  return { selected, links: h("nav", { class: "filter", "aria-label": "Filter" }, ...links) };
}

/**
 * A link to RabbitMQ's management UI, which is hidden until the service's status gives the URL.
 * @param {string} label
 */
export function rabbitMqLink(label) {
  const link = h("a", { target: "_blank", rel: "noreferrer" }, label);
  watchStatus((status) => {
    const url = parseHttpUrl(status?.rabbitmq_ui_url);
    link.hidden = !url;
    if (url) link.href = url.href;
  });
  return link;
}
