/**
 * Writes minor units as money. The digits are the sale's, since Intl's differ from ISO 4217 for some currencies.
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
  // As text, because a division would round the largest amounts.
  return format.format(/** @type {`${number}`} */ (`${amount}e-${digits}`));
}

/**
 * Writes a moment in the device's time zone.
 * @param {string} locale
 * @param {string} time
 */
export function formatMoment(locale, time) {
  return new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }).format(new Date(time));
}

/**
 * Splits a duration into whole days and the rest, as in "04:59" or "02:04:59". It rounds up, so zero means over.
 * @param {number} milliseconds
 */
export function splitDuration(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60];
  const clock = parts.slice(seconds < 3600 ? 1 : 0).map((part) => String(part).padStart(2, "0"));
  return { days: Math.floor(seconds / 86_400), clock: clock.join(":") };
}
