// Form helpers. Each control is named after its field in the API, so that an API error can be shown beside it.
/** @import { Attributes, Child } from "../shared/dom.js" */
import { alertBox, button, runUnlessBusy, showDialog } from "../shared/controls.js";
import { h, setText } from "../shared/dom.js";
import { RequestError } from "../shared/http.js";
import { toolbar } from "./components.js";
import { errorMessage } from "./format.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

let fieldCount = 0;

/**
 * @param {string} name
 * @param {string | number | undefined} value
 * @param {Attributes} attributes
 */
export function input(name, value, attributes = {}) {
  return h("input", { name, value, autocomplete: "off", ...attributes });
}

/**
 * @param {string} name
 * @param {[value: string, label: string][]} choices
 * @param {string} [selectedValue]
 */
export function select(name, choices, selectedValue) {
  return h(
    "select",
    { name },
    ...choices.map(([value, label]) => h("option", { value, selected: value === selectedValue }, label)),
  );
}

/**
 * @param {string} label
 * @param {Control} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  fieldCount++;
  const id = `field-${fieldCount}`;
  control.id = id;
  control.classList.add("field");
  control.setAttribute("aria-describedby", `${id}-mistake ${id}-hint`);
  return h(
    "div",
    { class: "labelled" },
    h("label", { for: id }, label),
    control,
    h("p", { id: `${id}-mistake`, class: "mistake small" }),
    h("p", { id: `${id}-hint`, class: "quiet small" }, hint),
  );
}

/**
 * A checkbox or a radio button.
 * @param {HTMLInputElement} control
 * @param {string} label
 */
export function choiceField(control, label) {
  return h("label", { class: "choice" }, control, label);
}

/**
 * Makes a validation error in the same shape as the API's, so that the form shows both in the same way.
 * @param {{name: string}} control
 * @param {string} message The text that follows the field's name, such as "must be JSON".
 */
export function fieldError({ name }, message) {
  return new RequestError({ code: "invalid_request", field: name, detail: `${name} ${message}` });
}

/** @param {Control} control */
export function parseWholeNumber(control) {
  if (!/^\d{1,15}$/.test(control.value.trim())) throw fieldError(control, "must be a whole number");
  return Number(control.value);
}

/**
 * A control for a time in the browser's zone.
 * @param {string} name
 * @param {string | number | undefined} time
 */
export function timeInput(name, time) {
  const localTime = time === undefined ? undefined : toLocalDateTime(new Date(time));
  return input(name, localTime, { type: "datetime-local", step: 1 });
}

/**
 * Formats a date as a datetime-local input expects it: in the browser's time zone, with no offset.
 * @param {Date} date
 */
function toLocalDateTime(date) {
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19);
}

/** @param {Control} control */
export function parseTime(control) {
  const time = new Date(control.value);
  if (Number.isNaN(time.getTime())) throw fieldError(control, "must be a date and a time");
  return time.toISOString();
}

/**
 * @param {{submitLabel: string, onSubmit: () => Promise<unknown>, secondaryAction?: Child}} options
 * @param {Child[]} content
 */
export function form({ submitLabel, onSubmit, secondaryAction }, ...content) {
  const errorBox = alertBox();
  const submitButton = h("button", { class: "button primary" }, submitLabel);
  const element = h(
    "form",
    { class: "stack", novalidate: true },
    ...content,
    errorBox,
    toolbar(submitButton, secondaryAction),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    runUnlessBusy(submitButton, async () => {
      for (const note of [errorBox, ...element.querySelectorAll(".mistake")]) setText(note, "");
      for (const control of element.elements) control.removeAttribute("aria-invalid");
      try {
        await onSubmit();
      } catch (error) {
        if (showErrorAtField(element, error)) return;
        const caveat =
          error instanceof RequestError && error.outcomeUnknown
            ? " It may have gone through. Sending it again is safe."
            : "";
        setText(errorBox, errorMessage(error) + caveat);
        // The form may have grown and pushed the error out of view. If the focus has moved to an edit
        // conflict, the view stays on the conflict instead.
        if (!document.activeElement?.closest(".clash")) errorBox.scrollIntoView({ block: "nearest" });
      }
    });
  });
  return element;
}

/**
 * @param {HTMLFormElement} element
 * @param {unknown} error
 * @returns {boolean} Whether the error names a field of this form, and was shown there.
 */
function showErrorAtField(element, error) {
  if (!(error instanceof RequestError) || !error.problem.field) return false;
  const control = element.elements.namedItem(error.problem.field);
  if (!(control instanceof HTMLElement)) return false;
  const note = control.parentElement?.querySelector(".mistake");
  if (!note) return false;
  setText(note, `${error.message.replace(error.problem.field, "This")}.`);
  control.setAttribute("aria-invalid", "true");
  control.focus();
  return true;
}

/**
 * Asks for confirmation in a dialog, and then runs the action. The dialog stays open if the action fails.
 * @param {{title: string, detail: string, submitLabel: string, onSubmit: () => Promise<unknown>}} options
 * @param {Child[]} content Extra fields. If there are none, the focus starts on "Go back", which changes nothing.
 * @returns {Promise<boolean>} Whether the action succeeded.
 */
export function confirmAndRun({ title, detail, submitLabel, onSubmit }, ...content) {
  return showDialog(title, detail, (close, element) => {
    // The dialog stays open while the request is in flight. The request cannot be taken back, and a second
    // dialog could send it again.
    let running = false;
    element.addEventListener("keydown", (event) => {
      if (running && event.key === "Escape") event.preventDefault();
    });
    function goBack() {
      if (!running) close(false);
    }
    const secondaryAction = button({ autofocus: content.length === 0 }, goBack, "Go back");
    async function runAndClose() {
      running = true;
      try {
        await onSubmit();
      } finally {
        running = false;
      }
      close(true);
    }
    return form({ submitLabel, secondaryAction, onSubmit: runAndClose }, ...content);
  });
}
