import { button } from "../../shared/controls.js";
import { failedWith } from "../../shared/http.js";
import { page } from "../components.js";
import { errorMessage } from "../format.js";

/** @param {unknown} error */
export function errorPage(error) {
  if (failedWith(error, "not_found")) return page({ title: "Not found", about: errorMessage(error) });
  const retryButton = button({ class: "button primary" }, () => location.reload(), "Try again");
  return page({ title: "This page did not load", about: errorMessage(error), controls: [retryButton] });
}
