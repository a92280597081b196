/** @import { Child } from "../shared/dom.js" */
/** @import { FetchPage } from "../shared/paging.js" */
import { alertBox, button } from "../shared/controls.js";
import { h, keyedRenderer, setChildren, setText } from "../shared/dom.js";
import { loadPages } from "../shared/paging.js";
import { withErrorReport } from "./components.js";
import { errorMessage, formatTimeOfDay } from "./format.js";

/**
 * A column. Its kind is the CSS class of its cells: "number" aligns them right, and "whole" stops them wrapping.
 * @template Entry
 * @typedef {[title: string, cell: (entry: Entry) => Child | Child[], kind?: "number" | "whole"]} Column
 */

/**
 * @template Entry
 * @param {Column<Entry>[]} columns
 * @param {Entry[]} entries
 */
export function table(columns, entries) {
  const titles = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  return h("table", {}, h("thead", {}, h("tr", {}, ...titles)), h("tbody", {}, ...rows(columns, entries)));
}

/**
 * Each cell carries its column's title, which a phone shows beside it.
 * @template Entry
 * @param {Column<Entry>[]} columns
 * @param {Entry[]} entries
 */
function rows(columns, entries) {
  return entries.map((entry) => {
    const cells = columns.map(([title, cell, kind]) => {
      const children = [cell(entry)].flat();
      return h("td", { class: kind, "data-title": title }, h("div", {}, ...children));
    });
    return h("tr", {}, ...cells);
  });
}

/**
 * A table that loads its rows page by page, and shows when it was loaded.
 * @template {{id: string}} Entry
 * @param {FetchPage<Entry>} fetchPage
 * @param {string} emptyText
 * @param {Column<Entry>[]} columns
 */
export function pagedTable(fetchPage, emptyText, columns) {
  const errorBox = alertBox();
  const content = h("div", { class: "stack" }, h("p", { class: "empty" }, "Loading…"));
  const render = keyedRenderer(content);
  const readAt = h("span", { class: "quiet small" });
  const reload = withErrorReport(errorBox, async () => {
    const newTable = table(columns, []);
    /** @param {Entry[]} entries */
    const addRows = (entries) => newTable.tBodies[0]?.append(...rows(columns, entries));
    const footer = await loadPages(fetchPage, addRows, { showMore: "Show more", errorMessage }).catch((error) => {
      if (!readAt.textContent) setChildren(content); // the first load failed, so remove "Loading…"
      throw error;
    });
    const now = Date.now();
    const hasRows = newTable.querySelector("td") !== null;
    render(now, () => [hasRows ? newTable : h("p", { class: "empty" }, emptyText), footer]);
    setText(readAt, `Read at ${formatTimeOfDay(now)}`);
  });
  const refreshButton = button({ class: "button plain" }, reload, "Refresh");
  reload();
  return {
    element: h("div", { class: "stack listing" }, errorBox, content, h("div", { class: "row" }, readAt, refreshButton)),
    reload,
  };
}
