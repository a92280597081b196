/** @import { Liking, Sale } from "api" */
import { button } from "../../shared/controls.js";
import { h, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { withErrorReport } from "../components.js";
import { formatNumber, t } from "../language.js";
import { continueAsGuest, session, shopperRequest, signInPath } from "../session.js";

/**
 * @param {Sale} sale
 * @param {Element} errorBox The element that shows errors.
 */
export function likeButton({ id }, errorBox) {
  const likeCount = h("span");
  let liked = false;
  let pressed = false;

  /** @param {Liking} liking */
  function show(liking) {
    liked = liking.liked;
    control.setAttribute("aria-pressed", String(liked));
    setText(likeCount, liking.likes > 0 ? formatNumber(liking.likes) : "");
  }

  async function toggle() {
    if (!session) return location.assign(signInPath());
    pressed = true;
    const route = liked ? "DELETE /v1/sales/{id}/like" : "PUT /v1/sales/{id}/like";
    const liking = await shopperRequest(route, { id });
    show(liking);
  }

  const attributes = { id: "like", class: "button compact", "aria-pressed": "false" };
  const control = button(attributes, withErrorReport(errorBox, toggle), icon("heart"), t.sale.like, " ", likeCount);
  shopperRequest("GET /v1/sales/{id}/like", { id }, continueAsGuest).then(
    (liking) => {
      if (!pressed) show(liking);
    },
    () => {
      // The button stays unpressed. Liking twice does no harm.
    },
  );
  return control;
}
