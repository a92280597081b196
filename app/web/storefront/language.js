/** @import { Problem, Sale } from "api" */
import { formatDateTime, formatMoney, splitDuration } from "../shared/format.js";
import { RequestError } from "../shared/http.js";
import { StoredValue } from "../shared/storage.js";
import { en } from "./text/en.js";
import { zh } from "./text/zh.js";

/** @type {StoredValue<string>} */
const storedLanguage = new StoredValue("localStorage", "language");

const preferred = storedLanguage.read() ?? navigator.languages.find((tag) => /^(en|zh)\b/.test(tag)) ?? "en";

const prefersChinese = preferred.startsWith("zh");

/** The text in the shopper's language. */
export const t = prefersChinese ? zh : en;

/** The text in the language that the shopper can switch to. */
export const otherLanguage = prefersChinese ? en : zh;

const browserEnglish = navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag));

/** English dates follow the shopper's region. */
export const locale = t === en && browserEnglish ? browserEnglish : t.tag;

export function switchLanguage() {
  storedLanguage.write(otherLanguage.tag);
  location.reload();
}

/**
 * @param {number} amount
 * @param {Sale} sale
 */
export const formatAmount = (amount, sale) => formatMoney(locale, amount, sale);

/**
 * Formats an amount that the shopper has to pay. Zero is shown as "Free".
 * @param {number} amount
 * @param {Sale} sale
 */
export const formatPrice = (amount, sale) => (amount === 0 ? t.free.price : formatAmount(amount, sale));

/**
 * Formats a length of time in the largest unit that divides it, as in "12 hours".
 * @param {number} seconds
 */
export function formatTimeSpan(seconds) {
  /**
   * @param {number} amount
   * @param {"hour" | "minute" | "second"} unit
   */
  const format = (amount, unit) => amount.toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" });
  if (seconds % 3600 === 0) return format(seconds / 3600, "hour");
  if (seconds % 60 === 0) return format(seconds / 60, "minute");
  return format(seconds, "second");
}

/** @param {string} time */
export const formatTimestamp = (time) => formatDateTime(locale, time);

/** @param {number} number */
export const formatNumber = (number) => number.toLocaleString(locale);

/** @param {number} milliseconds */
export function formatDuration(milliseconds) {
  const { days, clock } = splitDuration(milliseconds);
  return days > 0 ? t.withDays(days, clock) : clock;
}

/**
 * Returns the shopper's message for an error's code. The API's own detail is not shown, because it is in
 * English and is meant for programmers.
 * @param {unknown} error
 */
export function errorMessage(error) {
  if (!(error instanceof RequestError)) {
    console.error(error);
    return t.somethingWrong;
  }
  /** @type {Partial<Record<Problem["code"], string>>} */
  const messages = t.problems;
  const code = error.outcomeUnknown ? "unavailable" : error.code;
  return messages[code] ?? t.somethingWrong;
}
