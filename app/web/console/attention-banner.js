/** @import { Need } from "api" */
import { h, keyedRenderer, setText } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { formatCount } from "./format.js";
import { watchStatus } from "./status.js";

/** @type {Record<Need["kind"], [path: string, label: string]>} */
const linksByKind = {
  server_away: ["/admin/servers", "See the servers"],
  gate_closed: ["/admin/servers", "See what to check"],
  backlog: ["/admin/servers", "See what to check"],
  expiry_late: ["/admin/servers", "See what to check"],
  money_owed: ["/admin/payments?status=refund_due", "See what is owed"],
  money_unmatched: ["/admin/payments?status=unmatched", "See unmatched payments"],
  messages_parked: ["/admin/parked", "See parked messages"],
  events_undelivered: ["/admin/events?delivery=undelivered", "See undelivered events"],
  events_unreceived: ["/admin/events?delivery=unreceived", "See events that reached nobody"],
  settings_differ: ["/admin/servers", "See what to check"],
};

/**
 * The banner at the top of every page, which lists the problems that need an operator.
 * Screen readers announce only the headline, because the details change every second.
 */
export function attentionBanner() {
  const headline = h("p", { role: "status" }, "Checking…");
  const list = h("ul");
  const banner = h("section", { class: "needs", "aria-label": "What needs a person" }, headline, list);
  const showList = keyedRenderer(list);
  watchStatus((status, staleReason) => {
    if (!status && !staleReason) return;
    const problems = status?.needs ?? [];
    const summary = `${formatCount(problems.length, "thing")} ${problems.length === 1 ? "needs" : "need"} a person`;
    banner.classList.toggle("warn", Boolean(staleReason) || problems.length > 0);
    if (staleReason) setText(headline, `The status is stale. ${staleReason}`);
    else setText(headline, problems.length > 0 ? summary : "Nothing needs a person.");
    showList(problems, () => problems.map(problemRow));
  });
  return banner;
}

/**
 * @param {Need} need
 * @param {number} index
 */
function problemRow({ kind, detail }, index) {
  const [href, label] = linksByKind[kind];
  return h("li", {}, icon("warning"), h("span", {}, detail), h("a", { id: `need-${index}`, href }, label));
}
