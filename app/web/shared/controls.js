/** @import { Attributes, Child } from "./dom.js" */
import { h, setText } from "./dom.js";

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

/** A place for what went wrong, which is read out when it is filled. */
export function alertBox() {
  return h("p", { class: "notice warn", role: "alert" });
}

/**
 * Returns a function that wraps work so that its failure is explained in a box.
 * @param {(error: unknown) => string} explain
 * @returns {(box: Element, work: () => Promise<unknown>) => () => Promise<void>}
 */
export function reporter(explain) {
  return (box, work) => async () => {
    setText(box, "");
    try {
      await work();
    } catch (error) {
      setText(box, explain(error));
    }
  };
}

/**
 * Shows a modal dialog, and returns whether it was closed with a yes.
 * @param {string} title
 * @param {string} detail
 * @param {(close: (yes: boolean) => void, dialog: HTMLDialogElement) => Node} build
 * @returns {Promise<boolean>}
 */
export function showDialog(title, detail, build) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-detail" },
    h("h2", { id: "dialog-title" }, title),
    h("p", { id: "dialog-detail", class: "quiet" }, detail),
  );
  dialog.append(build((yes) => dialog.close(yes ? "yes" : ""), dialog));
  const opener = document.activeElement;
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      if (opener && !opener.isConnected) document.getElementById(opener.id)?.focus(); // it was rebuilt meanwhile
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * Asks in a modal dialog. The focus starts on the answer that changes nothing.
 * @param {{title: string, detail: string, yes: string, no: string}} words
 */
export function askFirst({ title, detail, yes, no }) {
  return showDialog(title, detail, (close) =>
    h(
      "div",
      { class: "actions" },
      button({ autofocus: true }, () => close(false), no),
      button({ class: "button primary" }, () => close(true), yes),
    ),
  );
}
