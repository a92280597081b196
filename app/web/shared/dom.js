// Every element is created here. A string only becomes text or an attribute's value, and is never parsed as HTML.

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
  return populate(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element, as `h` makes an HTML element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  setChildren(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  const present = children.flatMap((child) => child || []);
  element.replaceChildren(...present);
}

/**
 * Sets an element's text only if it differs, because a screen reader would announce the same text again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that rebuilds an element's children whenever its key differs, as JSON, from the last key.
 * So that a keyboard user keeps their place, the focus moves to the new child with the same id, or else
 * to the element itself.
 * @param {HTMLElement} element
 * @returns {(key: unknown, build: () => Child[]) => void}
 */
export function keyedRenderer(element) {
  let renderedKey = "";
  return (key, build) => {
    const newKey = JSON.stringify([key]);
    if (newKey === renderedKey) return;
    renderedKey = newKey;
    const focused = element.contains(document.activeElement) ? document.activeElement : null;
    setChildren(element, ...build());
    if (!focused || focused === document.activeElement) return;
    element.tabIndex = -1;
    const successor = focused.isConnected ? focused : document.getElementById(focused.id);
    const target = successor instanceof HTMLElement ? successor : element;
    target.focus({ preventScroll: true });
  };
}

/**
 * Parses an absolute http or https URL. Anything else gives undefined, because it is not safe to load or visit.
 * @param {string | undefined} text
 */
export function parseHttpUrl(text) {
  try {
    const url = new URL(text ?? "");
    return url.protocol === "https:" || url.protocol === "http:" ? url : undefined;
  } catch {
    return undefined;
  }
}

/** @param {() => void} listener */
export function onTabVisible(listener) {
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) listener();
  });
}
