// Every element is made here, and a string only ever becomes text or the value of an attribute.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * Makes an element. A function among the attributes, as in `onclick`, becomes a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * Makes an element of a drawing, as `h` does of a page.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * Leaves equal text alone, which a screen reader would otherwise read again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that rebuilds an element's content when its key has changed. Focus goes to the
 * new element with the same id, or else stays in the region, so that a keyboard does not lose its place.
 * @param {HTMLElement} element
 * @returns {(key: unknown, build: () => Child[]) => void}
 */
export function region(element) {
  let shown = "";
  return (key, build) => {
    const wanted = JSON.stringify([key]);
    if (wanted === shown) return;
    shown = wanted;
    const focused = element.contains(document.activeElement) ? document.activeElement : null;
    fill(element, ...build());
    if (!focused || focused === document.activeElement) return;
    element.tabIndex = -1;
    const same = focused.isConnected ? focused : document.getElementById(focused.id);
    (same instanceof HTMLElement ? same : element).focus({ preventScroll: true });
  };
}

/**
 * Returns the address if it is an absolute http or https URL, and so safe to load or to go to.
 * @param {string | undefined} address
 */
export function webAddress(address) {
  try {
    const url = new URL(address ?? "");
    return url.protocol === "https:" || url.protocol === "http:" ? url : undefined;
  } catch {
    return undefined;
  }
}

/** @param {() => void} listener */
export function onReturn(listener) {
  document.addEventListener("visibilitychange", () => document.hidden || listener());
}
