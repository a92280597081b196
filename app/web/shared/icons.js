import { svg } from "./dom.js";

const paths = {
  bolt: "M13.5 2.5 5 13.5h6l-.5 8 8.5-11h-6z",
  heart: "M12 20.5S3.5 15.5 3.5 9.2A4.6 4.6 0 0 1 12 6.8a4.6 4.6 0 0 1 8.5 2.4c0 6.3-8.5 11.3-8.5 11.3z",
  bell: "M4.5 17.5h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 21h4",
  bag: "M5.5 8h13l1 12.5h-15zM9 11V6.5a3 3 0 0 1 6 0V11",
  person: "M12 3.5a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c.5-3.5 3.5-5.5 7.5-5.5s7 2 7.5 5.5",
  shop: "M3.5 10 5.5 4h13l2 6zM5 10v10h14V10M10 20v-5.5h4V20",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V12l3 2",
  shield: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM9 12l2 2 4-4",
  warning: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V13M12 16.3v.2",
};

/** @typedef {keyof typeof paths} IconName */

/**
 * Icons are decorative, so they are hidden from screen readers.
 * @param {IconName} name
 */
export function icon(name) {
  return svg("svg", { viewBox: "0 0 24 24", class: "icon", "aria-hidden": "true" }, svg("path", { d: paths[name] }));
}
