/** @import { Sale } from "api" */

/**
 * @param {Sale | undefined} sale
 * @param {string} sku
 */
export function itemName(sale, sku) {
  return sale?.items.find((item) => item.sku === sku)?.name ?? sku;
}

/**
 * @param {Sale} sale
 * @param {"available" | "stock" | "waiting"} field
 */
export function sumOverItems({ items }, field) {
  return items.reduce((sum, item) => sum + item[field], 0);
}
