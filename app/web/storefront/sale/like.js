/** @import { Liking, Sale } from "api" */
import { button } from "../../shared/controls.js";
import { h, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { count, t } from "../language.js";
import { reporting } from "../parts.js";
import { ask, carryOnAsGuest, session, signInLink } from "../session.js";

/**
 * @param {Sale} sale
 * @param {Element} box Where a failure is explained.
 */
export function likeButton({ id }, box) {
  const tally = h("span");
  let liked = false;
  let pressed = false;

  /** @param {Liking} liking */
  function show(liking) {
    liked = liking.liked;
    control.setAttribute("aria-pressed", String(liked));
    setText(tally, liking.likes > 0 ? count(liking.likes) : "");
  }

  async function toggle() {
    if (!session) return location.assign(signInLink());
    pressed = true;
    show(await ask(liked ? "DELETE /v1/sales/{id}/like" : "PUT /v1/sales/{id}/like", { id }));
  }

  const attributes = { id: "like", class: "button compact", "aria-pressed": "false" };
  const control = button(attributes, reporting(box, toggle), icon("heart"), t.sale.like, " ", tally);
  ask("GET /v1/sales/{id}/like", { id }, carryOnAsGuest).then(
    (liking) => pressed || show(liking),
    () => "liking twice does no harm",
  );
  return control;
}
