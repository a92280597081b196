// When a colleague has saved the sale first, the form is filled again from the newer version.
// This file copies the operator's edits into that form, and asks about the edits that conflict.
/** @import { Sale, SaleChange } from "api" */
/** @import { Control } from "../form.js" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { RequestError } from "../../shared/http.js";
import { toolbar } from "../components.js";

/** @type {WeakMap<Control, string>} */
const savedValues = new WeakMap();
/**
 * The note under each control whose edit conflicts with a colleague's.
 * @type {WeakMap<Control, HTMLElement>}
 */
const conflictNotes = new WeakMap();

/**
 * Records a control's current value as the value that the server has.
 * @param {Control} control
 */
export function markSaved(control) {
  savedValues.set(control, control.value);
}

/** @param {Control} control */
const savedValue = (control) => savedValues.get(control) ?? "";

/** @param {Control} control */
export const isEdited = (control) => control.value !== savedValue(control);

/**
 * Copies an edit. If a colleague has changed the same field, the operator is asked which value to keep.
 * @param {Control} from
 * @param {Control} to
 * @param {string} [warning] A reason to ask even if the colleague did not change this field.
 */
export function copyEdit(from, to, warning = "") {
  if (!isEdited(from)) return;
  const theirs = shownValue(to);
  to.value = from.value;
  const bothChanged = savedValue(to) !== savedValue(from) || conflictNotes.get(from)?.isConnected;
  if (!isEdited(to)) return; // both people chose the same value
  if (!bothChanged && !warning) return;
  const reasons = [bothChanged && `A colleague set this to “${theirs}”.`, warning];
  askWhichToKeep(to, reasons.filter(Boolean).join(" "));
}

/** @param {Control} control */
function shownValue(control) {
  return control instanceof HTMLSelectElement ? control.selectedOptions[0]?.label : control.value;
}

/**
 * @param {Control} control
 * @param {string} reason
 */
function askWhichToKeep(control, reason) {
  function keep() {
    note.remove();
    control.focus();
  }
  function useTheirs() {
    control.value = savedValue(control);
    keep();
  }
  const choices = toolbar(
    savedValues.has(control) && button({}, useTheirs, "Use theirs"),
    button({}, keep, "Keep mine"),
  );
  const note = h(
    "div",
    { class: "clash notice warn", role: "group", "aria-label": reason },
    h("p", {}, reason),
    choices,
  );
  control.after(note);
  conflictNotes.set(control, note);
}

/**
 * Throws if any conflict is unresolved, and moves the focus to the first one.
 * @param {Element} fields
 */
export function requireNoConflict(fields) {
  const firstButton = fields.querySelector(".clash button");
  if (!(firstButton instanceof HTMLElement)) return;
  firstButton.focus();
  throw new RequestError({ code: "invalid_request", detail: "choose which value to keep in each marked field" });
}

/**
 * Says whether a sale already has every value that a change would give it.
 * @param {Sale} sale
 * @param {SaleChange} change
 */
export function includesChange(sale, { items = [], ...rest }) {
  /** @param {{sku: string}} item */
  function hasItem(item) {
    const savedItem = sale.items.find(({ sku }) => sku === item.sku);
    return hasValues(savedItem ?? {}, item);
  }
  return hasValues(sale, rest) && items.every(hasItem);
}

/**
 * @param {Record<string, unknown>} saved The API leaves out most fields that are empty or 0.
 * @param {Record<string, unknown>} wanted
 */
function hasValues(saved, wanted) {
  return Object.entries(wanted).every(([name, value]) => {
    if (name.endsWith("_at")) return Date.parse(String(saved[name])) === Date.parse(String(value));
    return JSON.stringify(saved[name] || null) === JSON.stringify(value || null);
  });
}
