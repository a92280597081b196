/** @import { Sale } from "api" */

import { h } from "../../shared/dom.js";
import { hasPassed } from "../clock.js";
import { countdown } from "../components.js";
import { formatAmount, formatNumber, formatPrice, t } from "../language.js";

/**
 * Works out a sale's state from the clock, because `sale.state` was only true when the response was made.
 * @param {Sale} sale
 * @returns {Sale["state"]}
 */
export function phaseOf(sale) {
  if (hasPassed(sale.ends_at)) return "ended";
  if (sale.paused) return "paused";
  if (!hasPassed(sale.starts_at)) return "scheduled";
  return sale.items.some((item) => item.available > 0) ? "open" : "sold_out";
}

/** @param {Sale} sale */
export function phaseBadge(sale) {
  const phase = phaseOf(sale);
  const tone = { open: "good", scheduled: "hot", paused: "warn", sold_out: "", ended: "" }[phase];
  const label = phase === "scheduled" && sale.mode === "draw" ? t.sale.drawOpen : t.sale.phase[phase];
  return h("span", { class: `badge ${tone}` }, label);
}

/**
 * The countdown to the sale's start, or to its end once it has started.
 * @param {Sale} sale
 */
export function nextCountdown(sale) {
  if (hasPassed(sale.ends_at)) return undefined;
  const opening = sale.mode === "draw" ? t.sale.drawIn : t.sale.startsIn;
  const started = hasPassed(sale.starts_at);
  const label = started ? t.sale.endsIn : opening;
  const time = started ? sale.ends_at : sale.starts_at;
  return h("p", { class: "next-moment" }, h("span", {}, label), " ", countdown(time));
}

/** @param {Sale} sale */
export function salePriceText(sale) {
  const prices = sale.items.map((item) => item.price);
  const lowest = Math.min(...prices);
  return prices.every((each) => each === lowest) ? formatPrice(lowest, sale) : t.sale.from(formatAmount(lowest, sale));
}

/**
 * Appends the number of shoppers who are in line, or in the draw, to the text about stock.
 * @param {Sale} sale
 * @param {string} stockText
 * @param {number} waiting
 */
export function withWaitingCount(sale, stockText, waiting) {
  const waitingText = sale.draw && !sale.draw.seed ? t.sale.entered : t.sale.waiting;
  return waiting > 0 ? `${stockText} · ${waitingText(formatNumber(waiting))}` : stockText;
}

/** @param {Sale} sale */
export const salePath = (sale) => `/sales/${encodeURIComponent(sale.id)}`;
