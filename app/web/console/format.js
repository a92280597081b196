// How the console formats numbers, times and errors.
import { RequestError } from "../shared/http.js";

export const locale = "en-GB";
export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const formatNumber = new Intl.NumberFormat(locale).format;

const dateTimeFormat = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });
const timeFormat = new Intl.DateTimeFormat(locale, { timeStyle: "medium" });

/** @param {string} time */
export function formatTimestamp(time) {
  return dateTimeFormat.format(new Date(time));
}

/** @param {string | number} time */
export function formatTimeOfDay(time) {
  return timeFormat.format(new Date(time));
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function formatCount(amount, noun) {
  return `${formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * Turns a code such as `sold_out` or `order.paid` into words.
 * @param {string} code
 */
export function humanise(code) {
  return capitalise(code.replaceAll(/[._]/g, " "));
}

/** @param {string} text */
function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {unknown} error */
export function errorMessage(error) {
  if (!(error instanceof RequestError)) {
    reportError(error);
    return "The console has a fault. Reload the page.";
  }
  if (error.code === "idempotency_key_reused") {
    return "An earlier try went through, with the values it had then. Go back to see its result.";
  }
  if (error.problem.detail) return `${capitalise(error.problem.detail)}.`;
  return error.code === "rate_limited" ? "Too many requests. Wait a moment." : "The service did not answer.";
}
