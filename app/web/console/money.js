// Amounts go between text and minor units without ever being a fraction.
import { formatMoney } from "../shared/format.js";
import { count, locale } from "./words.js";

const table = document.querySelector('meta[name="currency-digits"]')?.getAttribute("content") ?? "{}";

/**
 * The server's digits for each currency that it knows.
 * @type {Map<string, number>}
 */
export const currencyDigits = new Map(Object.entries(JSON.parse(table)));

/**
 * A payment can be reported in a currency that does not exist.
 * @param {number} amount
 * @param {string} currency
 */
export function money(amount, currency) {
  const digits = currencyDigits.get(currency);
  if (digits === undefined) return `${count(amount)} minor units of ${currency}`;
  return formatMoney(locale, amount, { currency, currency_digits: digits });
}

/**
 * @param {string} text Such as "799.5".
 * @param {number} digits
 * @returns {number | undefined} Undefined unless it is exactly an amount.
 */
export function toMinorUnits(text, digits) {
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d+))?$/.exec(text.trim()) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(digits))) return undefined;
  if (fraction.length === 3 && digits < 3) return undefined; // 50.000 may mean fifty thousand
  const amount = Number(whole + fraction.slice(0, digits).padEnd(digits, "0"));
  return Number.isSafeInteger(amount) ? amount : undefined;
}

/**
 * @param {number} amount
 * @param {number} digits
 */
export function toMajorUnits(amount, digits) {
  const text = String(amount).padStart(digits + 1, "0");
  return digits === 0 ? text : `${text.slice(0, -digits)}.${text.slice(-digits)}`;
}
