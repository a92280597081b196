/** @import { ShopperState } from "./shopper-state.js" */
import { alertBox, askToConfirm, button } from "../../shared/controls.js";
import { h, setText } from "../../shared/dom.js";
import { itemName } from "../../shared/items.js";
import { withErrorReport } from "../components.js";
import { formatNumber, formatPrice, t } from "../language.js";
import { shopperRequest } from "../session.js";

/**
 * The shopper's place in the line or the draw.
 * @param {ShopperState} state
 */
export function placeView(state) {
  const title = h("h2");
  const position = h("p", { class: "position" });
  const item = h("span");
  const total = h("strong", { class: "amount" });
  const line = h("p", { class: "row spread" }, item, total);
  const hint = h("p", { class: "quiet small" });
  const errorBox = alertBox();

  async function leave() {
    const confirmed = await askToConfirm(t.line.leaveQuestion);
    if (!confirmed) return;
    const place = await shopperRequest("DELETE /v1/sales/{id}/line", { id: state.sale.id });
    state.applyPlace(place);
  }

  function show() {
    const { place, sale } = state;
    if (!place) return;
    const entered = place.status === "entered";
    setText(title, entered ? t.line.entered : t.line.waiting);
    setText(position, place.position ? t.line.position(formatNumber(place.position)) : "");
    setText(item, `${itemName(sale, place.sku ?? "")} × ${place.quantity}`);
    setText(total, place.price === undefined ? "" : formatPrice(place.price * (place.quantity ?? 1), sale));
    const hints = place.price === 0 ? t.free : t.line;
    setText(hint, entered ? hints.enteredHint : hints.waitingHint);
  }

  const control = button({}, withErrorReport(errorBox, leave), t.line.leave);
  return { element: h("div", { class: "stack" }, title, position, line, hint, errorBox, control), show };
}
