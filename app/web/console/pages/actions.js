import { h } from "../../shared/dom.js";
import { page, queryParameter } from "../components.js";
import { timeZone } from "../format.js";
import { actionList } from "../lists/actions.js";

export function actionsPage() {
  const subject = queryParameter("subject");
  const intro = "What was done with the admin key, newest first. Names are as given at sign-in.";
  const about = `${intro} Times are in ${timeZone}.`;
  return page(
    { title: subject ? `Action log of ${subject}` : "Action log", about },
    h("div", { class: "panel" }, actionList(subject).element),
  );
}
