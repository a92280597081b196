/**
 * Formats an amount in minor units. The number of decimal digits comes from the sale, because Intl differs
 * from ISO 4217 for some currencies.
 * @param {string} locale
 * @param {number} amount
 * @param {{currency: string, currency_digits: number}} sale
 */
export function formatMoney(locale, amount, { currency, currency_digits: digits }) {
  const format = new Intl.NumberFormat(locale, {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  // The amount is passed as text, because dividing it would round the largest amounts.
  return format.format(/** @type {`${number}`} */ (`${amount}e-${digits}`));
}

/**
 * Formats a date and time in the device's time zone.
 * @param {string} locale
 * @param {string} time
 */
export function formatDateTime(locale, time) {
  return new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }).format(new Date(time));
}

/**
 * Splits a duration into whole days and the rest, as in "04:59" or "02:04:59".
 * It rounds up, so "00:00" appears only once the time is over.
 * @param {number} milliseconds
 */
export function splitDuration(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60];
  const shownParts = seconds < 3600 ? parts.slice(1) : parts;
  const clock = shownParts.map((part) => String(part).padStart(2, "0"));
  return { days: Math.floor(seconds / 86_400), clock: clock.join(":") };
}
