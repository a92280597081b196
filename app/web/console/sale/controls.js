// What an operator can do to a sale from its page.
/** @import { Sale } from "api" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { newIdempotencyKey } from "../../shared/http.js";
import { confirmAndRun, field, fieldError, input, parseTime, parseWholeNumber, select, timeInput } from "../form.js";
import { formatCount, formatNumber, timeZone } from "../format.js";
import { showToast } from "../layout.js";
import { adminRequest, canWrite } from "../session.js";

const defaultExtensionMs = 3_600_000;

/**
 * @param {() => Sale} currentSale
 * @param {(sale: Sale) => void} onChange
 */
export function saleControls(currentSale, onChange) {
  const { id, paused } = currentSale();
  const views = [link(`/admin/orders?sale=${id}`, "View orders"), link(`/admin/actions?subject=${id}`, "View log")];
  if (!canWrite) return views;
  return [
    ...views,
    link(`/admin/sales/${id}/copy`, "Copy"),
    link(`/admin/sales/${id}/edit`, "Edit"),
    button({ id: "add-stock" }, () => addStock(currentSale(), onChange), "Add stock"),
    button({ id: "extend" }, () => extendDeadlines(currentSale()), "Extend deadlines"),
    button(
      { id: "pause", class: `button ${paused ? "primary" : "danger"}` },
      () => setPaused(id, !paused, onChange),
      paused ? "Resume" : "Pause",
    ),
  ];
}

/**
 * @param {string} href
 * @param {string} label
 */
function link(href, label) {
  return h("a", { class: "button", href }, label);
}

/**
 * @param {string} id
 * @param {boolean} paused
 * @param {(sale: Sale) => void} onChange
 */
function setPaused(id, paused, onChange) {
  const verb = paused ? "Pause" : "Resume";
  return confirmAndRun({
    title: `${verb} this sale?`,
    detail: paused
      ? "No new orders are taken. Unpaid orders can still be paid, and still expire."
      : "It takes orders again, within its times.",
    submitLabel: verb,
    async onSubmit() {
      const sale = await adminRequest("PATCH /v1/admin/sales/{id}", { id, body: { paused } });
      onChange(sale);
      showToast(paused ? "The sale is paused." : "The sale is resumed.");
    },
  });
}

/**
 * @param {Sale} sale
 * @param {(sale: Sale) => void} onChange
 */
function addStock({ id, items }, onChange) {
  const item = select(
    "sku",
    items.map(({ sku, name }) => [sku, name ? `${name} (${sku})` : sku]),
  );
  const units = input("add", "", { inputmode: "numeric", autofocus: items.length === 1 });
  // Every try from this dialog has the same key, so a retry cannot add the units twice.
  const extraHeaders = { "Idempotency-Key": newIdempotencyKey() };
  return confirmAndRun(
    {
      title: "Add stock",
      detail: "Shoppers in line are offered the new units first.",
      submitLabel: "Add units",
      async onSubmit() {
        const sku = item.value;
        const add = parseWholeNumber(units);
        if (add === 0) throw fieldError(units, "must be at least 1");
        const sale = await adminRequest("POST /v1/admin/sales/{id}/stock", { id, body: { sku, add }, extraHeaders });
        onChange(sale);
        const stock = sale.items.find((each) => each.sku === sku)?.stock ?? 0;
        showToast(`The stock of ${sku} is now ${formatNumber(stock)}.`);
      },
    },
    field("Item", item),
    field("Units to add", units),
  );
}

/** @param {Sale} sale */
function extendDeadlines({ id, server_time }) {
  const until = timeInput("until", Date.parse(server_time) + defaultExtensionMs);
  return confirmAndRun(
    {
      title: "Extend payment deadlines",
      detail:
        "No unpaid order in this sale, present or future, will fall due before this time. It cannot be taken back.",
      submitLabel: "Extend",
      async onSubmit() {
        const body = { until: parseTime(until) };
        const { orders } = await adminRequest("POST /v1/admin/sales/{id}/extend", { id, body });
        showToast(`${formatCount(orders, "deadline")} moved.`);
      },
    },
    field(`Until, in ${timeZone}`, until, "Within seven days."),
  );
}
