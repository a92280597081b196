// The live stats of a sale, apart from its chart.
/** @import { LiveItem, LiveSale } from "api" */
import { h } from "../../shared/dom.js";
import { formatNumber, humanise } from "../format.js";
import { formatAmount } from "../money.js";
import { table } from "../table.js";

/** @type {Record<string, string>} */
const acceptedLabels = { accepted: "Order accepted", joined: "Joined the line", repeated: "Repeat of an order" };

/** @type {Record<string, string>} */
const refusalLabels = {
  join_line: "Sent to the line",
  rate_limited: "Too many tries",
  unavailable: "Service unavailable",
};

/** @param {LiveSale} live */
export function statTiles({ units, waiting, revenue, sale }) {
  const writtenOff = units.written_off > 0 ? `, ${formatNumber(units.written_off)} written off` : "";
  return [
    tile("Available", formatNumber(units.available), `of ${formatNumber(units.stock)}${writtenOff}`),
    tile("Queued", formatNumber(units.queued), "not yet in MySQL"),
    tile("Unpaid", formatNumber(units.unpaid), "units reserved"),
    tile("Paid", formatNumber(units.paid), "units sold"),
    tile("In line", formatNumber(waiting), "shoppers waiting"),
    tile("Revenue", formatAmount(revenue, sale.currency), "of paid orders"),
  ];
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} note
 */
function tile(name, value, note) {
  return h(
    "div",
    { class: "panel" },
    h("dt", {}, name),
    h("dd", { class: "figure" }, value),
    h("dd", { class: "quiet small" }, note),
  );
}

/** @param {LiveSale["outcomes"]} counts */
export function outcomeBars(counts) {
  const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
  const total = sorted.reduce((sum, [, times]) => sum + times, 0);
  if (total === 0) return [h("p", { class: "empty" }, "Nobody has tried yet.")];

  /**
   * @param {string} title
   * @param {[code: string, times: number][]} entries
   */
  function group(title, entries) {
    const bars = entries.map(([code, times]) => {
      const name = acceptedLabels[code] ?? refusalLabels[code] ?? humanise(code);
      return h(
        "li",
        {},
        h("span", {}, name),
        h("b", {}, formatNumber(times)),
        h("progress", { max: total, value: times, "aria-hidden": "true" }),
      );
    });
    return (
      bars.length > 0 &&
      h("div", { class: `outcomes ${title.toLowerCase()}` }, h("h3", {}, title), h("ul", {}, ...bars))
    );
  }

  const refused = sorted.filter(([code]) => !acceptedLabels[code]);
  const accepted = sorted.filter(([code]) => acceptedLabels[code]);
  return [
    group("Refused", refused),
    group("Taken", accepted),
    h("p", { class: "quiet small" }, `${formatNumber(total)} in all, over the whole sale.`),
  ];
}

/** @param {LiveSale} live */
export function itemTable({ items, sale }) {
  /** @param {LiveItem} item */
  function nameCell({ sku }) {
    const item = sale.items.find((each) => each.sku === sku);
    const notes = [item?.name && sku, item && formatAmount(item.price, sale.currency)];
    return [item?.name || sku, h("p", { class: "quiet small" }, notes.filter(Boolean).join(" · "))];
  }

  return table(
    [
      ["Item", nameCell],
      ["Stock", ({ units }) => formatNumber(units.stock), "number"],
      ["Available", ({ units }) => formatNumber(units.available), "number"],
      ["Queued", ({ units }) => formatNumber(units.queued), "number"],
      ["Unpaid", ({ units }) => formatNumber(units.unpaid), "number"],
      ["Paid", ({ units }) => formatNumber(units.paid), "number"],
      ["Written off", ({ units }) => formatNumber(units.written_off), "number"],
      ["In line", ({ waiting }) => formatNumber(waiting), "number"],
    ],
    items,
  );
}
