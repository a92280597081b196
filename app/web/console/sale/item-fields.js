/** @import { Item, ItemChange, Sale } from "api" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { panel, toolbar } from "../components.js";
import { field, fieldError, input, parseWholeNumber } from "../form.js";
import { formatCount } from "../format.js";
import { toMajorUnits, toMinorUnits } from "../money.js";
import { copyEdit, markSaved } from "./edit-conflicts.js";

/** @typedef {{controls: Record<keyof ItemChange, HTMLInputElement>, saved: Item | undefined}} Row */

/**
 * A row of fields for each item. An item that is already saved keeps its SKU, and cannot be removed.
 * @param {Partial<Sale>} initial
 * @param {boolean} exists
 */
export function itemFields({ items = [], currency_digits = 0 }, exists) {
  /** @type {Set<Row>} */
  const rows = new Set();
  const list = h("div", { class: "stack" });
  const addButton = button({}, addEmptyRow, "Add an item");

  function addEmptyRow() {
    const row = addRow();
    row.controls.sku.focus();
  }

  /** @param {Item} [item] */
  function addRow(item) {
    const saved = exists ? item : undefined;
    const controls = {
      sku: input("", item?.sku, { readonly: Boolean(saved) }),
      name: input("", item?.name),
      price: input("", item && toMajorUnits(item.price, currency_digits), { inputmode: "decimal" }),
      stock: input("", item?.stock, { inputmode: "numeric" }),
    };
    if (saved) Object.values(controls).forEach(markSaved);
    const row = { controls, saved };
    const remove = () => {
      rows.delete(row);
      element.remove();
      addButton.focus();
    };
    const element = h(
      "div",
      { class: "item-fields", role: "group", "aria-label": "Item" },
      field("SKU", controls.sku),
      field("Name", controls.name),
      field("Price", controls.price),
      field("Stock", controls.stock),
      !saved && button({}, remove, "Remove"),
    );
    rows.add(row);
    list.append(element);
    return row;
  }

  /**
   * @param {Set<Row>} earlier
   * @param {string} priceWarning A reason to confirm each edited price, such as a new currency, or else "".
   */
  function copyEdits(earlier, priceWarning) {
    const savedRows = new Map([...rows].map((row) => [row.saved?.sku, row]));
    for (const { controls: from, saved } of earlier) {
      const sku = saved?.sku ?? from.sku.value.trim();
      const { controls: to } = savedRows.get(sku) ?? addRow();
      savedRows.delete(sku);
      to.sku.value = sku;
      copyEdit(from.name, to.name);
      copyEdit(from.price, to.price, priceWarning);
      copyEdit(from.stock, to.stock);
    }
  }

  /** @param {number} digits */
  function read(digits) {
    /** @type {ItemChange[]} */
    const changes = [];
    for (const { controls, saved } of rows) {
      // An API error names a field by its item's index in the request, and unchanged items are not sent.
      for (const [name, control] of Object.entries(controls)) control.name = `items[${changes.length}].${name}`;
      const typedSku = controls.sku.value.trim();
      const isDuplicate = !saved && [...rows].some((other) => other.saved?.sku === typedSku);
      if (isDuplicate) throw fieldError(controls.sku, "appears twice");
      const price = toMinorUnits(controls.price.value, digits);
      if (price === undefined) {
        throw fieldError(controls.price, `must be an amount with at most ${formatCount(digits, "decimal")}`);
      }
      const name = controls.name.value;
      const stock = parseWholeNumber(controls.stock);
      const change = {
        ...(name !== (saved?.name ?? "") && { name }),
        ...(price !== saved?.price && { price }),
        ...(stock !== saved?.stock && { stock }),
      };
      if (Object.keys(change).length > 0) {
        changes.push({ sku: saved?.sku ?? typedSku, ...change });
      } else {
        for (const control of Object.values(controls)) control.name = "";
      }
    }
    return changes.length > 0 ? changes : undefined;
  }

  for (const item of items) addRow(item);
  if (items.length === 0) addRow();
  const hint = h(
    "p",
    { class: "quiet small" },
    "Prices are in major units, such as 799.00. Stock is the total, sold units included.",
  );
  return { element: panel("Items", hint, list, toolbar(addButton)), read, rows, copyEdits };
}
