/** @import { Sale } from "api" */
import { h } from "../../shared/dom.js";
import { formatDateTime } from "../../shared/format.js";
import { sumOverItems } from "../../shared/items.js";
import { badge, filterLinks, linkTo, page } from "../components.js";
import { formatNumber, locale, timeZone } from "../format.js";
import { adminRequest, canWrite } from "../session.js";
import { pagedTable } from "../table.js";

export function salesPage() {
  const { selected, links } = filterLinks("show", [
    [undefined, "All"],
    ["current", "Not ended"],
  ]);
  const list = pagedTable(
    (starting_after) =>
      adminRequest("GET /v1/admin/sales", { query: { current: selected === "current", starting_after } }),
    "There are no sales.",
    [
      ["Sale", saleCell],
      ["State", (sale) => [badge(sale.state), " ", sale.test && badge("rehearsal")], "whole"],
      ["Starts", (sale) => formatDateTime(locale, sale.starts_at), "whole"],
      ["Ends", (sale) => formatDateTime(locale, sale.ends_at), "whole"],
      ["Available", availableCell, "number"],
      ["In line", (sale) => formatNumber(sumOverItems(sale, "waiting")), "number"],
    ],
  );
  const create = canWrite && h("a", { class: "button primary", href: "/admin/sales/new" }, "New sale");
  return page(
    { title: "Sales", about: `Times are in ${timeZone}.`, controls: [create] },
    links,
    h("div", { class: "panel" }, list.element),
  );
}

/** @param {Sale} sale */
function saleCell({ id, title, mode }) {
  return [linkTo("sales", id, title), h("p", { class: "quiet small" }, `${id} · ${mode}`)];
}

/** @param {Sale} sale */
function availableCell(sale) {
  const available = sumOverItems(sale, "available");
  const stock = sumOverItems(sale, "stock");
  return `${formatNumber(available)} of ${formatNumber(stock)}`;
}
