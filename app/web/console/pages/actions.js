import { h } from "../../shared/dom.js";
import { actionList } from "../lists/actions.js";
import { page, parameter } from "../parts.js";
import { zone } from "../words.js";

export function actionsPage() {
  const subject = parameter("subject");
  const about = `What was done with the admin key, newest first. Names are as given at sign-in. Times are in ${zone}.`;
  return page(
    { title: subject ? `Action log of ${subject}` : "Action log", about },
    h("div", { class: "panel" }, actionList(subject).element),
  );
}
