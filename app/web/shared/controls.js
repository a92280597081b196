/** @import { Attributes, Child } from "./dom.js" */
import { h, setText } from "./dom.js";

const doubleTapMs = 500;
const doubleTapPixels = 40;

/**
 * Runs a control's action, unless the control is disabled or its last action is still running.
 * It uses `aria-disabled`, because `disabled` would take the focus away.
 * @param {Element} control
 * @param {() => unknown} action
 */
export async function runUnlessBusy(control, action) {
  if (control.getAttribute("aria-disabled") === "true") return;
  control.setAttribute("aria-disabled", "true");
  try {
    await action();
  } finally {
    control.removeAttribute("aria-disabled");
  }
}

/**
 * @param {Attributes} attributes
 * @param {() => unknown} action
 * @param {Child[]} label
 */
export function button(attributes, action, ...label) {
  const element = h("button", { type: "button", class: "button", ...attributes }, ...label);
  element.addEventListener("click", () => runUnlessBusy(element, action));
  return element;
}

/** Ignores the second tap of a double tap, which would hit whatever the first tap has put under the finger. */
export function ignoreDoubleTaps() {
  /** @type {MouseEvent | undefined} */
  let lastTap;
  /** @param {MouseEvent} tap */
  const onClick = (tap) => {
    if (tap.detail === 0 || !(tap.target instanceof Element)) return; // a detail of 0 means the keyboard
    const near = lastTap && Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < doubleTapPixels;
    if (lastTap && near && tap.timeStamp - lastTap.timeStamp < doubleTapMs) {
      tap.preventDefault();
      tap.stopPropagation();
    } else if (tap.target.closest("button:not([aria-disabled=true])")) {
      lastTap = tap;
    }
  };
  document.addEventListener("click", onClick, { capture: true });
}

/** Makes an element for error messages. Screen readers announce its text when it changes. */
export function alertBox() {
  return h("p", { class: "notice warn", role: "alert" });
}

/**
 * Returns a wrapper for actions. A wrapped action clears an alert box, runs, and shows any error in that box.
 * @param {(error: unknown) => string} errorMessage
 * @returns {(errorBox: Element, action: () => Promise<unknown>) => () => Promise<void>}
 */
export function createErrorReporter(errorMessage) {
  return (errorBox, action) => async () => {
    setText(errorBox, "");
    try {
      await action();
    } catch (error) {
      setText(errorBox, errorMessage(error));
    }
  };
}

/**
 * Shows a modal dialog, and returns whether the user confirmed.
 * @param {string} title
 * @param {string} detail
 * @param {(close: (yes: boolean) => void, dialog: HTMLDialogElement) => Node} buildContent
 * @returns {Promise<boolean>}
 */
export function showDialog(title, detail, buildContent) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-detail" },
    h("h2", { id: "dialog-title" }, title),
    h("p", { id: "dialog-detail", class: "quiet" }, detail),
  );
  const close = (/** @type {boolean} */ yes) => dialog.close(yes ? "yes" : "");
  dialog.append(buildContent(close, dialog));
  const opener = document.activeElement;
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      // If the opener was rebuilt while the dialog was open, the focus goes to its replacement.
      if (opener && !opener.isConnected) document.getElementById(opener.id)?.focus();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * Asks a yes-or-no question in a modal dialog. The focus starts on "no", which changes nothing.
 * @param {{title: string, detail: string, yes: string, no: string}} text
 */
export function askToConfirm({ title, detail, yes, no }) {
  return showDialog(title, detail, (close) =>
    h(
      "div",
      { class: "actions" },
      button({ autofocus: true }, () => close(false), no),
      button({ class: "button primary" }, () => close(true), yes),
    ),
  );
}
