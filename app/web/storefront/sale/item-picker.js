/** @import { Item, Sale } from "api" */
import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { StoredValue } from "../../shared/storage.js";
import { formatNumber, formatPrice, t } from "../language.js";
import { withWaitingCount } from "./phase.js";

/**
 * Lets the shopper pick an item and a quantity. The choice is stored, so it survives a visit to the sign-in page.
 * @param {Sale} sale
 * @param {() => void} onChange
 */
export function itemPicker(sale, onChange) {
  /** @type {StoredValue<{sku?: string, quantity: number}>} */
  const stored = new StoredValue("sessionStorage", `choice.${sale.id}`);
  // The default item is picked once, so that it cannot change just before a tap because its stock ran out.
  let selection = stored.read() ?? { sku: sale.items.find((item) => item.available > 0)?.sku, quantity: 1 };
  const element = h("div", { class: "stack" });
  const render = keyedRenderer(element);
  /** @type {Map<string, Element>} */
  const stockLabels = new Map();

  /** @param {Partial<typeof selection>} change */
  function select(change) {
    selection = { ...selection, ...change };
    stored.write(selection);
    onChange();
  }

  /** @param {Sale} sale */
  function selectionIn(sale) {
    const item = sale.items.find(({ sku }) => sku === selection.sku) ?? sale.items[0];
    return item && { item, quantity: Math.min(selection.quantity, sale.max_quantity) };
  }

  /**
   * @param {Sale} sale
   * @param {Item} item
   * @param {number} index
   */
  function itemOption(sale, item, index) {
    const stock = h("span", { class: "quiet small" });
    stockLabels.set(item.sku, stock);
    const checked = item === selectionIn(sale)?.item;
    const onchange = () => select({ sku: item.sku });
    return h(
      "label",
      { class: "option" },
      h("input", { type: "radio", name: "item", id: `item-${index}`, checked, onchange }),
      h("span", { class: "option-name" }, h("bdi", {}, item.name ?? item.sku), stock),
      h("span", { class: "amount" }, formatPrice(item.price, sale)),
    );
  }

  /** @param {Sale} sale */
  function quantityField(sale) {
    const { max_quantity: max } = sale;
    const value = selectionIn(sale)?.quantity;
    const input = h("input", { id: "quantity", class: "field", type: "number", min: 1, max, value });
    const typedQuantity = () => Math.min(max, Math.max(1, Math.floor(input.valueAsNumber) || 1));
    input.inputMode = "numeric";
    input.addEventListener("input", () => select({ quantity: typedQuantity() }));
    input.addEventListener("change", () => {
      input.valueAsNumber = typedQuantity();
    });
    const limit = h("span", { class: "quiet small" }, t.sale.upTo(formatNumber(max)));
    const label = h("span", {}, t.sale.quantity, " ", limit);
    return h("label", { class: "row spread" }, label, input);
  }

  /** @param {Sale} sale */
  function show(sale) {
    // Stock is not in the key, and is updated in place below. Rebuilding an option would lose a tap in progress.
    const itemKeys = sale.items.map((item) => [item.sku, item.name, item.price]);
    render([sale.max_quantity, sale.currency, itemKeys], () => [
      sale.items.length > 1 &&
        h(
          "div",
          { class: "options", role: "radiogroup", "aria-label": t.sale.options },
          ...sale.items.map((item, index) => itemOption(sale, item, index)),
        ),
      sale.items.length === 1 && sale.items[0]?.name && h("p", {}, sale.items[0].name),
      sale.max_quantity > 1 && quantityField(sale),
    ]);
    for (const item of sale.items) {
      const stock = stockLabels.get(item.sku);
      const left = item.available > 0 ? t.sale.left(formatNumber(item.available)) : t.sale.phase.sold_out;
      if (stock) setText(stock, withWaitingCount(sale, left, item.waiting));
    }
  }

  return { element, show, selectionIn };
}
