// Draws a sale's samples, one for each second. Attempts can be a thousand times the orders, so they have
// their own plot and scale.
/** @import { Sample } from "api" */
import { svg } from "../../shared/dom.js";
import { formatTimeOfDay, locale } from "../format.js";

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
const formatCompact = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * Returns the index of the sample that is drawn at an offset, in pixels, from the chart's left edge.
 * @param {number} offset
 * @param {number} width
 * @param {number} seconds
 */
export function indexAt(offset, width, seconds) {
  return Math.round(((offset - left) / (width - left - right)) * (seconds - 1));
}

/**
 * @param {Sample[]} samples
 * @param {number} width In pixels, so that text keeps its size on any screen.
 * @param {number} selectedIndex The index of the selected sample, or -1.
 */
export function drawPlots(samples, width, selectedIndex) {
  /** @param {number} index */
  const x = (index) => left + (index / (samples.length - 1)) * (width - left - right);

  const shapes = plots.flatMap(({ title, top, bottom, series }) => {
    const values = samples.flatMap((sample) => series.map((name) => sample[name]));
    const scaleMax = roundUp(Math.max(...values));
    /** @param {number} value */
    const y = (value) => bottom - (value / scaleMax) * (bottom - top);
    const gridLines = [0, scaleMax / 2, scaleMax].flatMap((value) => [
      svg("line", { class: "rule", x1: left, x2: width - right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, formatCompact(value)),
    ]);
    const lines = series.map((name) => {
      const points = samples.map((sample, index) => `${x(index).toFixed(1)},${y(sample[name]).toFixed(1)}`).join(" ");
      const sample = samples[selectedIndex];
      return svg(
        "g",
        { class: name },
        svg("polygon", { points: `${left},${bottom} ${points} ${width - right},${bottom}` }),
        svg("polyline", { points }),
        sample && svg("circle", { cx: x(selectedIndex), cy: y(sample[name]), r: 3.5 }),
      );
    });
    const cursor =
      selectedIndex >= 0 &&
      svg("line", { class: "cursor", x1: x(selectedIndex), x2: x(selectedIndex), y1: top, y2: bottom });
    return [svg("text", { class: "title", x: left, y: top - 8 }, title), ...gridLines, cursor, ...lines];
  });

  const step = [10, 15, 30, 60, 120].find((seconds) => x(seconds) - left >= tickSpacing) ?? 120;
  const timeLabels = samples.map(({ at }, index) => {
    const hasLabel = (Date.parse(at) / 1000) % step === 0 && x(index) < width - tickSpacing / 3;
    return hasLabel && svg("text", { x: x(index), y: height - 4, "text-anchor": "middle" }, formatTimeOfDay(at));
  });
  return svg("svg", { width, height, "aria-hidden": "true" }, ...shapes, ...timeLabels);
}

/**
 * Rounds a peak up to the top of the scale. Half of the result is a round whole number too, for the middle line.
 * @param {number} peak
 */
function roundUp(peak) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak / 4)));
  return step * Math.max(1, Math.ceil(peak / step));
}
