// Converts amounts between text and minor units. No step uses a fractional number, so nothing is rounded.
import { formatMoney } from "../shared/format.js";
import { formatNumber, locale } from "./format.js";

const digitsJson = document.querySelector('meta[name="currency-digits"]')?.getAttribute("content") ?? "{}";

/**
 * The number of decimal digits of each currency that the server knows.
 * @type {Map<string, number>}
 */
export const currencyDigits = new Map(Object.entries(JSON.parse(digitsJson)));

/**
 * Formats an amount. The currency may be unknown, because a provider can report a payment in any currency.
 * @param {number} amount
 * @param {string} currency
 */
export function formatAmount(amount, currency) {
  const digits = currencyDigits.get(currency);
  if (digits === undefined) return `${formatNumber(amount)} minor units of ${currency}`;
  return formatMoney(locale, amount, { currency, currency_digits: digits });
}

/**
 * @param {string} text Such as "799.5".
 * @param {number} digits
 * @returns {number | undefined} Undefined if the text is not an amount, is ambiguous, or would need rounding.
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
