// Draws a sale's seconds. Attempts can be a thousand times the orders, so they have a plot and a scale of their own.
/** @import { Beat } from "api" */
import { svg } from "../../shared/dom.js";
import { locale, timeOfDay } from "../words.js";

/** @typedef {"attempts" | "orders" | "payments"} Series */

/** @type {{title: string, top: number, bottom: number, series: Series[]}[]} */
const plots = [
  { title: "Attempts", top: 20, bottom: 120, series: ["attempts"] },
  { title: "Orders and payments", top: 152, bottom: 242, series: ["orders", "payments"] },
];
const height = 264;
const left = 40;
const right = 4;
const tickSpacing = 90;
const short = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * Which of so many seconds is drawn at an offset from the left.
 * @param {number} offset
 * @param {number} width
 * @param {number} seconds
 */
export function indexAt(offset, width, seconds) {
  return Math.round(((offset - left) / (width - left - right)) * (seconds - 1));
}

/**
 * @param {Beat[]} beats
 * @param {number} width In pixels, so that text keeps its size on any screen.
 * @param {number} marked The index of the second under the cursor, or -1.
 */
export function plot(beats, width, marked) {
  /** @param {number} index */
  const x = (index) => left + (index / (beats.length - 1)) * (width - left - right);

  const shapes = plots.flatMap(({ title, top, bottom, series }) => {
    const most = roundUp(Math.max(...beats.flatMap((beat) => series.map((name) => beat[name]))));
    /** @param {number} value */
    const y = (value) => bottom - (value / most) * (bottom - top);
    const rules = [0, most / 2, most].flatMap((value) => [
      svg("line", { class: "rule", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, short(value)),
    ]);
    const lines = series.map((name) => {
      const points = beats.map((beat, index) => `${x(index).toFixed(1)},${y(beat[name]).toFixed(1)}`).join(" ");
      const beat = beats[marked];
      return svg(
        "g",
        { class: name },
        svg("polygon", { points: `${left},${bottom} ${points} ${width - right},${bottom}` }),
        svg("polyline", { points }),
        beat && svg("circle", { cx: x(marked), cy: y(beat[name]), r: 3.5 }),
      );
    });
    const cursor = marked >= 0 && svg("line", { class: "cursor", x1: x(marked), x2: x(marked), y1: top, y2: bottom });
    return [svg("text", { class: "title", x: left, y: top - 8 }, title), ...rules, cursor, ...lines];
  });

  const step = [10, 15, 30, 60, 120].find((seconds) => x(seconds) - left >= tickSpacing) ?? 120;
  const times = beats.map(({ at }, index) => {
    const due = (Date.parse(at) / 1000) % step === 0 && x(index) < width - tickSpacing / 3;
    return due && svg("text", { x: x(index), y: height - 4, "text-anchor": "middle" }, timeOfDay(at));
  });
  return svg("svg", { width, height, "aria-hidden": "true" }, ...shapes, ...times);
}

/**
 * The top of a scale, whose half is a round whole number too.
 * @param {number} peak
 */
function roundUp(peak) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak / 4)));
  return step * Math.max(1, Math.ceil(peak / step));
}
