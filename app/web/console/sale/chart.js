// The chart of a sale's last minutes, with a readout that follows the pointer or the arrow keys.
/** @import { LiveSale, Sample } from "api" */
/** @import { Series } from "./plot.js" */
import { button } from "../../shared/controls.js";
import { h, setChildren, setText } from "../../shared/dom.js";
import { panel, toolbar } from "../components.js";
import { formatCount, formatNumber, formatTimeOfDay, formatTimestamp } from "../format.js";
import { drawPlots, indexAt } from "./plot.js";

/** @type {Series[]} */
const allSeries = ["attempts", "orders", "payments"];

/** @type {Record<string, number>} */
const keySteps = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/** If the last sample is older than this, the sale is idle and the chart ends at its last activity. */
const idleMs = 30_000;

export function activityChart() {
  /** @type {LiveSale | undefined} */
  let live;
  /** @type {string | undefined} The time of the selected sample. The cursor stays on it as the chart moves. */
  let selectedAt;
  let spanSeconds = 300;
  const visibleSamples = () => live?.seconds.slice(-spanSeconds) ?? [];

  const readout = h("p", { class: "readout live" });
  const caption = h("p", { id: "chart-caption", class: "quiet small" });
  const canvas = h("div", {
    class: "chart live",
    role: "slider",
    tabindex: 0,
    "aria-label": "Second to read",
    "aria-describedby": "chart-caption",
  });
  const spanButtons = [60, 300].map((seconds) => {
    const choose = () => {
      spanSeconds = seconds;
      for (const each of spanButtons) each.setAttribute("aria-pressed", String(each === control));
      draw();
    };
    /** @type {HTMLButtonElement} */
    const control = button({ "aria-pressed": String(seconds === spanSeconds) }, choose, `${seconds / 60} min`);
    return control;
  });

  function draw() {
    const samples = visibleSamples();
    const selectedIndex = samples.findIndex(({ at }) => at === selectedAt);
    const sample = samples.at(selectedIndex); // with no selection, -1 gives the latest sample
    if (!live || !sample || canvas.clientWidth === 0) return;
    const countTexts = allSeries.map((name) => formatCount(sample[name], singular(name)));
    setChildren(canvas, drawPlots(samples, canvas.clientWidth, selectedIndex));
    setChildren(
      readout,
      h("b", {}, formatTimeOfDay(sample.at)),
      ...allSeries.map((name, i) => h("span", { class: name }, countTexts[i])),
    );
    setText(caption, summarise(samples, live.sale.server_time));
    canvas.ariaValueMax = String(samples.length - 1);
    canvas.ariaValueNow = String(samples.indexOf(sample));
    canvas.ariaValueText = selectedIndex < 0 ? "The latest" : `${formatTimeOfDay(sample.at)}: ${countTexts.join(", ")}`;
  }

  /** @param {number} [index] Without an index, the selection is cleared. */
  function selectSample(index) {
    if (index === undefined) {
      selectedAt = undefined;
    } else {
      const samples = visibleSamples();
      const clamped = Math.max(0, Math.min(samples.length - 1, index));
      selectedAt = samples[clamped]?.at;
    }
    draw();
  }

  /** @param {PointerEvent} event */
  function selectAtPointer({ clientX }) {
    const offset = clientX - canvas.getBoundingClientRect().left;
    selectSample(indexAt(offset, canvas.clientWidth, spanSeconds));
  }
  canvas.addEventListener("pointerdown", selectAtPointer);
  canvas.addEventListener("pointermove", selectAtPointer);
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") selectSample();
  });
  canvas.addEventListener("blur", () => selectSample());
  canvas.addEventListener("keydown", (event) => {
    const step = keySteps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    selectSample(Number(canvas.ariaValueNow) + step);
  });
  new ResizeObserver(draw).observe(canvas);

  return {
    element: panel("Each second", h("div", { class: "corner" }, toolbar(...spanButtons)), readout, canvas, caption),
    /** @param {LiveSale} latest */
    show(latest) {
      live = latest;
      draw();
    },
  };
}

/** @param {Series} series */
function singular(series) {
  return series.slice(0, -1);
}

/**
 * Describes the chart in one sentence, for its caption.
 * @param {Sample[]} samples
 * @param {string} now
 */
function summarise(samples, now) {
  const totals = allSeries.map((name) => {
    const values = samples.map((sample) => sample[name]);
    const total = values.reduce((sum, value) => sum + value, 0);
    const peak = total > 0 ? ` (peak ${formatNumber(Math.max(...values))}/s)` : "";
    return formatCount(total, singular(name)) + peak;
  });
  const end = samples.at(-1)?.at ?? now;
  const length = samples.length === 60 ? "minute" : `${samples.length / 60} minutes`;
  const idle = Date.parse(now) - Date.parse(end) > idleMs;
  const period = idle ? `Quiet since ${formatTimestamp(end)}. The ${length} before` : `Last ${length}`;
  return `${period}: ${totals.join(", ")}.`;
}
