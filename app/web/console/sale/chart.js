// The chart of a sale's last minutes, with a readout that follows the pointer or the arrow keys.
/** @import { Beat, LiveSale } from "api" */
/** @import { Series } from "./plot.js" */
import { button } from "../../shared/controls.js";
import { fill, h, setText } from "../../shared/dom.js";
import { panel, toolbar } from "../parts.js";
import { count, counted, moment, timeOfDay } from "../words.js";
import { indexAt, plot } from "./plot.js";

/** @type {Series[]} */
const allSeries = ["attempts", "orders", "payments"];

/** @type {Record<string, number>} */
const keySteps = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/** A chart that ends longer ago than this has stopped at the sale's last activity. */
const quietMs = 30_000;

export function activityChart() {
  /** @type {LiveSale | undefined} */
  let live;
  /** @type {string | undefined} The second under the cursor, which stays on it as the chart moves. */
  let markedAt;
  let span = 300;
  const shown = () => live?.seconds.slice(-span) ?? [];

  const readout = h("p", { class: "readout live" });
  const caption = h("p", { id: "chart-caption", class: "quiet small" });
  const canvas = h("div", {
    class: "chart live",
    role: "slider",
    tabindex: 0,
    "aria-label": "Second to read",
    "aria-describedby": "chart-caption",
  });
  const spans = [60, 300].map((seconds) => {
    const choose = () => {
      span = seconds;
      for (const each of spans) each.setAttribute("aria-pressed", String(each === control));
      draw();
    };
    /** @type {HTMLButtonElement} */
    const control = button({ "aria-pressed": String(seconds === span) }, choose, `${seconds / 60} min`);
    return control;
  });

  function draw() {
    const beats = shown();
    const marked = beats.findIndex(({ at }) => at === markedAt);
    const beat = beats.at(marked);
    if (!live || !beat || canvas.clientWidth === 0) return;
    const figures = allSeries.map((name) => counted(beat[name], name.slice(0, -1)));
    fill(canvas, plot(beats, canvas.clientWidth, marked));
    fill(
      readout,
      h("b", {}, timeOfDay(beat.at)),
      ...allSeries.map((name, i) => h("span", { class: name }, figures[i])),
    );
    setText(caption, summarise(beats, live.sale.server_time));
    canvas.ariaValueMax = String(beats.length - 1);
    canvas.ariaValueNow = String(beats.indexOf(beat));
    canvas.ariaValueText = marked < 0 ? "The latest" : `${timeOfDay(beat.at)}: ${figures.join(", ")}`;
  }

  /** @param {number} [index] */
  function mark(index) {
    const beats = shown();
    markedAt = index === undefined ? undefined : beats[Math.max(0, Math.min(beats.length - 1, index))]?.at;
    draw();
  }

  /** @param {PointerEvent} event */
  const follow = ({ clientX }) =>
    mark(indexAt(clientX - canvas.getBoundingClientRect().left, canvas.clientWidth, span));
  canvas.addEventListener("pointerdown", follow);
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && mark());
  canvas.addEventListener("blur", () => mark());
  canvas.addEventListener("keydown", (event) => {
    const step = keySteps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    mark(Number(canvas.ariaValueNow) + step);
  });
  new ResizeObserver(draw).observe(canvas);

  return {
    element: panel("Each second", h("div", { class: "corner" }, toolbar(...spans)), readout, canvas, caption),
    /** @param {LiveSale} latest */
    show(latest) {
      live = latest;
      draw();
    },
  };
}

/**
 * Says in words what the chart shows.
 * @param {Beat[]} beats
 * @param {string} now
 */
function summarise(beats, now) {
  const parts = allSeries.map((name) => {
    const values = beats.map((beat) => beat[name]);
    const total = values.reduce((sum, value) => sum + value, 0);
    return counted(total, name.slice(0, -1)) + (total > 0 ? ` (peak ${count(Math.max(...values))}/s)` : "");
  });
  const end = beats.at(-1)?.at ?? now;
  const length = beats.length === 60 ? "minute" : `${beats.length / 60} minutes`;
  const period =
    Date.parse(now) - Date.parse(end) > quietMs ? `Quiet since ${moment(end)}. The ${length} before` : `Last ${length}`;
  return `${period}: ${parts.join(", ")}.`;
}
