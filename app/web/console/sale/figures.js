// The live figures of a sale, apart from its chart.
/** @import { LiveItem, LiveSale } from "api" */
import { h } from "../../shared/dom.js";
import { money } from "../money.js";
import { table } from "../table.js";
import { count, inWords } from "../words.js";

/** @type {Record<string, string>} */
const taken = { accepted: "Order accepted", joined: "Joined the line", repeated: "Repeat of an order" };

/** @type {Record<string, string>} */
const refusals = { join_line: "Sent to the line", rate_limited: "Too many tries", unavailable: "Service unavailable" };

/** @param {LiveSale} live */
export function tiles({ units, waiting, revenue, sale }) {
  const writtenOff = units.written_off > 0 ? `, ${count(units.written_off)} written off` : "";
  return [
    tile("Available", count(units.available), `of ${count(units.stock)}${writtenOff}`),
    tile("Queued", count(units.queued), "not yet in MySQL"),
    tile("Unpaid", count(units.unpaid), "units reserved"),
    tile("Paid", count(units.paid), "units sold"),
    tile("In line", count(waiting), "shoppers waiting"),
    tile("Revenue", money(revenue, sale.currency), "of paid orders"),
  ];
}

/**
 * @param {string} name
 * @param {string} figure
 * @param {string} note
 */
function tile(name, figure, note) {
  return h(
    "div",
    { class: "panel" },
    h("dt", {}, name),
    h("dd", { class: "figure" }, figure),
    h("dd", { class: "quiet small" }, note),
  );
}

/** @param {LiveSale["outcomes"]} counts */
export function outcomes(counts) {
  const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
  const all = sorted.reduce((sum, [, times]) => sum + times, 0);
  if (all === 0) return [h("p", { class: "empty" }, "Nobody has tried yet.")];

  /**
   * @param {string} title
   * @param {[code: string, times: number][]} entries
   */
  function group(title, entries) {
    const bars = entries.map(([code, times]) => {
      const name = taken[code] ?? refusals[code] ?? inWords(code);
      return h(
        "li",
        {},
        h("span", {}, name),
        h("b", {}, count(times)),
        h("progress", { max: all, value: times, "aria-hidden": "true" }),
      );
    });
    return (
      bars.length > 0 &&
      h("div", { class: `outcomes ${title.toLowerCase()}` }, h("h3", {}, title), h("ul", {}, ...bars))
    );
  }

  return [
    group(
      "Refused",
      sorted.filter(([code]) => !taken[code]),
    ),
    group(
      "Taken",
      sorted.filter(([code]) => taken[code]),
    ),
    h("p", { class: "quiet small" }, `${count(all)} in all, over the whole sale.`),
  ];
}

/** @param {LiveSale} live */
export function itemTable({ items, sale }) {
  /** @param {LiveItem} item */
  function name({ sku }) {
    const item = sale.items.find((each) => each.sku === sku);
    const notes = [item?.name && sku, item && money(item.price, sale.currency)];
    return [item?.name || sku, h("p", { class: "quiet small" }, notes.filter(Boolean).join(" · "))];
  }

  return table(
    [
      ["Item", name],
      ["Stock", ({ units }) => count(units.stock), "number"],
      ["Available", ({ units }) => count(units.available), "number"],
      ["Queued", ({ units }) => count(units.queued), "number"],
      ["Unpaid", ({ units }) => count(units.unpaid), "number"],
      ["Paid", ({ units }) => count(units.paid), "number"],
      ["Written off", ({ units }) => count(units.written_off), "number"],
      ["In line", ({ waiting }) => count(waiting), "number"],
    ],
    items,
  );
}
