/** @import { Attributes, Child } from "./dom.js" */
import { h } from "./dom.js";

const doubleTapMs = 500;
const doubleTapPixels = 40;

/**
 * Runs a control's work unless it is disabled or still at work. `aria-disabled`, unlike `disabled`, keeps the focus.
 * @param {Element} control
 * @param {() => unknown} work
 */
export async function whileBusy(control, work) {
  if (control.getAttribute("aria-disabled") === "true") return;
  control.setAttribute("aria-disabled", "true");
  try {
    await work();
  } finally {
    control.removeAttribute("aria-disabled");
  }
}

/**
 * @param {Attributes} attributes
 * @param {() => unknown} work
 * @param {Child[]} label
 */
export function button(attributes, work, ...label) {
  const element = h("button", { type: "button", class: "button", ...attributes }, ...label);
  element.addEventListener("click", () => whileBusy(element, work));
  return element;
}

/** Drops the second half of a double tap, which would land on whatever the first had put under the finger. */
export function ignoreDoubleTaps() {
  /** @type {MouseEvent | undefined} */
  let last;
  /** @param {MouseEvent} tap */
  const judge = (tap) => {
    if (tap.detail === 0 || !(tap.target instanceof Element)) return; // a key, not a tap
    const near = last && Math.hypot(tap.clientX - last.clientX, tap.clientY - last.clientY) < doubleTapPixels;
    if (last && near && tap.timeStamp - last.timeStamp < doubleTapMs) {
      tap.preventDefault();
      tap.stopPropagation();
    } else if (tap.target.closest("button:not([aria-disabled=true])")) {
      last = tap;
    }
  };
  document.addEventListener("click", judge, { capture: true });
}

/**
 * Asks in a modal dialog. The focus starts on the answer that changes nothing.
 * @param {{title: string, detail: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
export function askFirst({ title, detail, yes, no }) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-detail" },
    h("h2", { id: "dialog-title" }, title),
    h("p", { id: "dialog-detail", class: "quiet" }, detail),
    h(
      "div",
      { class: "actions" },
      button({ autofocus: true }, () => dialog.close(), no),
      button({ class: "button primary" }, () => dialog.close("yes"), yes),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
