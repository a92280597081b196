import { button } from "../../shared/controls.js";
import { emptyState, heading, linkButton } from "../components.js";
import { errorMessage, t } from "../language.js";

export function notFoundPage() {
  const body = emptyState("warning", t.problems.not_found, linkButton("/", t.drops.browse));
  return { title: t.notFound, content: [heading(t.notFound), body] };
}

/** @param {unknown} error */
export function errorPage(error) {
  const retryButton = button({ class: "button primary" }, () => location.reload(), t.tryAgain);
  addEventListener("online", () => location.reload());
  return {
    title: t.notLoaded,
    content: [heading(t.notLoaded), emptyState("warning", errorMessage(error), retryButton)],
  };
}
