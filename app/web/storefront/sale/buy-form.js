// The form for a shopper who has no live order and is not in line: the item picker and one button.
/** @import { Item } from "api" */
/** @import { Attempt, Purchase } from "./purchase.js" */
/** @import { ShopperState } from "./shopper-state.js" */
import { alertBox, button } from "../../shared/controls.js";
import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { failedWith } from "../../shared/http.js";
import { errorMessage, formatAmount, formatPrice, t } from "../language.js";
import { outcomeText } from "../order-status.js";
import { session, signInPath } from "../session.js";
import { itemPicker } from "./item-picker.js";
import { phaseOf } from "./phase.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {string} [hint]
 * @property {"buy" | "join" | "signIn"} [kind] Without this, the button is disabled.
 */

/**
 * @param {ShopperState} state
 * @param {Purchase} purchase
 */
export function buyForm(state, purchase) {
  const picker = itemPicker(state.sale, () => {
    purchase.lastError = undefined;
    show();
  });
  const lastOutcome = h("p", { class: "notice" });
  const hint = h("p", { class: "quiet small", role: "status" });
  const errorBox = alertBox();
  const buttonSlot = h("div", { class: "actions act" });
  const render = keyedRenderer(buttonSlot);

  /**
   * @param {Item} item
   * @param {number} quantity
   * @returns {Action}
   */
  function actionFor(item, quantity) {
    const { sale } = state;
    const phase = phaseOf(sale);
    if (purchase.progress) return { label: t.buy.working, hint: t.buy.progress[purchase.progress] };
    if (!state.ready) return { label: t.loading };
    if (state.gone) return { label: t.sale.phase.ended, hint: t.problems.not_found };
    if (phase === "ended" || phase === "paused") return { label: t.sale.phase[phase], hint: t.problems[phase] };

    const notStarted = phase === "scheduled";
    const entersDraw = notStarted && sale.mode === "draw";
    // A refusal is newer than the stock on the page. If units have come back, joining the line buys them.
    const refused = failedWith(purchase.lastError, "sold_out") || failedWith(purchase.lastError, "insufficient_stock");
    const joinsLine = !notStarted && (sale.mode === "draw" || refused || item.available < quantity || item.waiting > 0);
    const hints = item.price === 0 ? t.free : t.buy;
    const total = formatPrice(item.price * quantity, sale);
    if (entersDraw) {
      const hint = hints.drawHint;
      if (!session) return { label: t.buy.signIn.draw, hint, kind: "signIn" };
      return { label: `${t.buy.enterDraw} · ${total}`, hint, kind: "join" };
    }
    if (joinsLine) {
      const hint = hints.lineHint;
      if (!session) return { label: t.buy.signIn.line, hint, kind: "signIn" };
      return { label: `${t.buy.joinLine} · ${total}`, hint, kind: "join" };
    }
    if (!session) return { label: t.buy.signIn.buy, kind: "signIn" };
    if (notStarted) return { label: t.buy.notYet, hint: t.buy.notYetHint };
    return { label: `${t.buy.now} · ${total}`, kind: "buy" };
  }

  /**
   * @param {Action} action
   * @param {Attempt["body"]} body The request body that the button sends.
   */
  function actionButton({ label, kind }, body) {
    if (kind === "signIn") return h("a", { id: "act", class: "button primary", href: signInPath() }, label);
    const startPurchase = () => purchase.start(kind === "join", body);
    const spinner = purchase.progress && h("span", { class: "spinner" });
    const attributes = { id: "act", class: "button primary", "aria-disabled": !kind && "true" };
    return button(attributes, startPurchase, spinner, label);
  }

  /** Describes how the shopper's last order or place in line ended. */
  function lastOutcomeText() {
    const { order, place } = state;
    if (place?.status === "barred" || place?.status === "ended") return t.line[place.status];
    return order ? outcomeText(order) : "";
  }

  let previous = { phase: phaseOf(state.sale), available: 0 };

  /**
   * Clears the last error once it may no longer be true: when the sale's phase changes, or units come back.
   * @param {number} available
   */
  function clearStaleError(available) {
    const phase = phaseOf(state.sale);
    const phaseChanged = phase !== previous.phase && phase !== "sold_out";
    const stillApplies = purchase.lastError === "abandoned" || failedWith(purchase.lastError, "price_changed");
    if (!stillApplies && (phaseChanged || available > previous.available)) purchase.lastError = undefined;
    previous = { phase, available };
  }

  function errorText() {
    const { lastError, newPrice } = purchase;
    if (lastError === "abandoned") return t.buy.abandoned;
    if (failedWith(lastError, "price_changed") && newPrice !== undefined) {
      return t.buy.newPrice(formatAmount(newPrice, state.sale));
    }
    return lastError ? errorMessage(lastError) : "";
  }

  function show() {
    const selection = picker.selectionIn(state.sale);
    if (!selection) return;
    const { item, quantity } = selection;
    clearStaleError(item.available);
    const action = actionFor(item, quantity);
    const body = { sku: item.sku, quantity, price: item.price, currency: state.sale.currency };
    const { progress } = purchase;
    picker.show(state.sale);
    picker.element.inert = Boolean(progress);
    render([action.label, action.kind, body], () => [actionButton(action, body)]);
    const error = errorText();
    setText(lastOutcome, progress ? "" : lastOutcomeText());
    setText(errorBox, error);
    setText(hint, action.hint === error ? "" : (action.hint ?? ""));
  }

  return { element: h("div", { class: "stack" }, lastOutcome, picker.element, errorBox, buttonSlot, hint), show };
}
