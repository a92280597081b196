import { button } from "../../shared/controls.js";
import { failedWith } from "../../shared/http.js";
import { page } from "../parts.js";
import { explain } from "../words.js";

/** @param {unknown} error */
export function troublePage(error) {
  if (failedWith(error, "not_found")) return page({ title: "Not found", about: explain(error) });
  const again = button({ class: "button primary" }, () => location.reload(), "Try again");
  return page({ title: "This page did not load", about: explain(error), controls: [again] });
}
