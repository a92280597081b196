/** @import { Sale, SaleChange, Shop } from "api" */
/** @import { Control } from "../form.js" */
import { h } from "../../shared/dom.js";
import { panel } from "../components.js";
import { choiceField, field, fieldError, input, parseTime, parseWholeNumber, select, timeInput } from "../form.js";
import { timeZone } from "../format.js";
import { currencyDigits } from "../money.js";
import { copyEdit, isEdited, markSaved } from "./edit-conflicts.js";
import { itemFields } from "./item-fields.js";

/**
 * The form fields of a sale, filled with initial values. If the sale exists, `read` returns only the changed fields.
 * @param {Partial<Sale>} initial
 * @param {boolean} exists
 * @param {Shop[]} shops
 */
export function saleFields(initial, exists, shops) {
  /** @type {(() => [name: string, value: unknown])[]} */
  const readers = [];
  /** @type {Map<string, Control>} */
  const controls = new Map();

  /**
   * @param {string} label
   * @param {Control} control
   * @param {(control: Control) => unknown} parse
   * @param {string} [hint]
   */
  function addField(label, control, parse, hint) {
    markSaved(control);
    controls.set(control.name, control);
    readers.push(() => {
      const unchanged = exists && !isEdited(control);
      return [control.name, unchanged ? undefined : parse(control)];
    });
    return field(label, control, hint);
  }

  /**
   * @param {string} label
   * @param {"paused" | "test"} name
   */
  function addCheckbox(label, name) {
    const checkbox = input(name, undefined, { type: "checkbox", checked: initial[name] });
    readers.push(() => [name, checkbox.checked]);
    return choiceField(checkbox, label);
  }

  const currency = input("currency", initial.currency, { list: "currencies", maxlength: 3 });
  const items = itemFields(initial, exists);
  const metadata = Object.keys(initial.metadata ?? {}).length > 0 ? JSON.stringify(initial.metadata) : "";
  const numeric = { inputmode: "numeric" };
  const shopChoices = shops.map(({ id, name }) => /** @type {[string, string]} */ ([id, name]));
  const modes = select(
    "mode",
    [
      ["race", "Race: first come, first served"],
      ["draw", "Draw: a lottery at the start"],
    ],
    initial.mode,
  );

  const sections = [
    panel(
      "Sale",
      grid(
        addField("Title", input("title", initial.title), parseText),
        addField("Shop", select("shop_id", [["", "None"], ...shopChoices], initial.shop_id), parseText),
        addField("Currency", currency, parseCurrency, "An ISO 4217 code, such as CNY."),
      ),
      h("datalist", { id: "currencies" }, ...[...currencyDigits.keys()].map((value) => h("option", { value }))),
      addField("Description", h("textarea", { name: "description", rows: 2 }, initial.description), parseText),
      addField(
        "Picture",
        input("image_url", initial.image_url, { type: "url" }),
        parseText,
        "An http or https URL, for the storefront.",
      ),
    ),
    panel(
      `Times, in ${timeZone}`,
      grid(
        addField("Starts", timeInput("starts_at", initial.starts_at), parseTime),
        addField("Ends", timeInput("ends_at", initial.ends_at), parseTime),
        addField(
          "Visible from",
          timeInput("visible_at", initial.visible_at),
          exists ? parseTime : parseOptionalTime,
          exists ? "" : "If empty, at once.",
        ),
      ),
    ),
    items.element,
    panel(
      "Rules",
      grid(
        !exists && addField("Mode", modes, parseText, "It cannot change later."),
        addField(
          "Units in one order",
          input("max_quantity", initial.max_quantity ?? 1, numeric),
          parseWholeNumber,
          "At most.",
        ),
        addField(
          "Seconds to pay",
          input("payment_window_seconds", initial.payment_window_seconds ?? 1800, numeric),
          parseWholeNumber,
        ),
        addField(
          "Seconds to pay from the line",
          input("offer_window_seconds", initial.offer_window_seconds ?? 0, numeric),
          parseWholeNumber,
          "It may be longer or shorter. With 0, the same.",
        ),
        addField(
          "Lapses that bar a shopper",
          input("max_lapses", initial.max_lapses ?? 0, numeric),
          parseWholeNumber,
          "Expired orders. Time held by cancelled orders adds up to lapses too. With 0, nobody is barred.",
        ),
        addField(
          "Required claim",
          input("required_claim", initial.required_claim),
          parseText,
          "It must be true in a shopper's token.",
        ),
      ),
      addField(
        "Metadata",
        h("textarea", { name: "metadata", rows: 1, spellcheck: "false" }, metadata),
        parseJsonObject,
        "The shop's own JSON object.",
      ),
      !exists &&
        h(
          "div",
          {},
          addCheckbox("Start paused", "paused"),
          addCheckbox("A rehearsal, which real shoppers never see", "test"),
        ),
    ),
  ];

  function read() {
    const values = readers.map((reader) => reader());
    const digits = currencyDigits.get(parseCurrency(currency)) ?? 0;
    values.push(["items", items.read(digits)]);
    const defined = values.filter(([, value]) => value !== undefined);
    return /** @type {SaleChange} */ (Object.fromEntries(defined));
  }

  /**
   * Copies the operator's edits from the form of an earlier version of the sale.
   * @param {{controls: typeof controls, rows: typeof items.rows, currency: string | undefined}} earlier
   */
  function copyEdits(earlier) {
    for (const [name, from] of earlier.controls) {
      const to = controls.get(name);
      if (to) copyEdit(from, to);
    }
    const priceWarning = earlier.currency === initial.currency ? "" : `The currency is now ${initial.currency}.`;
    items.copyEdits(earlier.rows, priceWarning);
  }

  return { sections, read, copyEdits, edits: { controls, rows: items.rows, currency: initial.currency } };
}

/** @param {(HTMLElement | false)[]} fields */
function grid(...fields) {
  return h("div", { class: "fields" }, ...fields);
}

/** @param {Control} control */
function parseText(control) {
  return control.value.trim();
}

/** @param {Control} control */
function parseCurrency(control) {
  const code = parseText(control).toUpperCase();
  if (!currencyDigits.has(code)) throw fieldError(control, "must be an ISO 4217 code");
  return code;
}

/**
 * An empty field means "at once". A half-typed time also has an empty value, but it must be an error.
 * @param {Control} control
 */
function parseOptionalTime(control) {
  return control.value || control.validity.badInput ? parseTime(control) : undefined;
}

/**
 * @param {Control} control
 * @returns {unknown}
 */
function parseJsonObject(control) {
  try {
    return JSON.parse(parseText(control) || "{}", (_, /** @type {unknown} */ value) => {
      if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError();
      return value;
    });
  } catch (error) {
    throw fieldError(control, error instanceof RangeError ? "has a number that a browser would round" : "must be JSON");
  }
}
