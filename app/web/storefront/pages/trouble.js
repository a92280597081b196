import { button } from "../../shared/controls.js";
import { explain, t } from "../language.js";
import { emptyState, heading, linkButton } from "../parts.js";

export function notFoundPage() {
  const body = emptyState("warning", t.problems.not_found, linkButton("/", t.drops.browse));
  return { title: t.notFound, content: [heading(t.notFound), body] };
}

/** @param {unknown} error */
export function troublePage(error) {
  const again = button({ class: "button primary" }, () => location.reload(), t.tryAgain);
  addEventListener("online", () => location.reload());
  return { title: t.notLoaded, content: [heading(t.notLoaded), emptyState("warning", explain(error), again)] };
}
