import { h } from "../../shared/dom.js";
import { formatMoment } from "../../shared/format.js";
import { overItems } from "../../shared/items.js";
import { badge, filter, linkTo, page } from "../parts.js";
import { admin, canWrite } from "../session.js";
import { listing } from "../table.js";
import { count, locale, zone } from "../words.js";

export function salesPage() {
  const { chosen, links } = filter("show", [
    [undefined, "All"],
    ["current", "Not ended"],
  ]);
  const list = listing(
    (starting_after) => admin("GET /v1/admin/sales", { query: { current: chosen === "current", starting_after } }),
    "There are no sales.",
    [
      [
        "Sale",
        (sale) => [linkTo("sales", sale.id, sale.title), h("p", { class: "quiet small" }, `${sale.id} · ${sale.mode}`)],
      ],
      ["State", (sale) => [badge(sale.state), " ", sale.test && badge("rehearsal")], "whole"],
      ["Starts", (sale) => formatMoment(locale, sale.starts_at), "whole"],
      ["Ends", (sale) => formatMoment(locale, sale.ends_at), "whole"],
      ["Available", (sale) => `${count(overItems(sale, "available"))} of ${count(overItems(sale, "stock"))}`, "number"],
      ["In line", (sale) => count(overItems(sale, "waiting")), "number"],
    ],
  );
  const create = canWrite && h("a", { class: "button primary", href: "/admin/sales/new" }, "New sale");
  return page(
    { title: "Sales", about: `Times are in ${zone}.`, controls: [create] },
    links,
    h("div", { class: "panel" }, list.element),
  );
}
