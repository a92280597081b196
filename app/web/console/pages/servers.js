/** @import { Need } from "api" */
import { h, keyedRenderer } from "../../shared/dom.js";
import { badge, definitionList, page, panel, rabbitMqLink } from "../components.js";
import { watchStatus } from "../status.js";

/** @type {[kind: Need["kind"], problem: string, advice: string][]} */
const troubleshooting = [
  [
    "server_away",
    "A server is down",
    "Bring it back, or mend the network to it. The processes reconnect by themselves. " +
      "For RabbitMQ, look for a memory or disk alarm.",
  ],
  [
    "gate_closed",
    "A sale is closed",
    "A worker rebuilds it from MySQL. Check that one is running, or press Repair on the sale's page.",
  ],
  [
    "backlog",
    "The backlog grows",
    "Check that the queues have consumers in RabbitMQ's UI, and that MySQL keeps up. " +
      "Start another worker, or pause the sale.",
  ],
  ["expiry_late", "Orders expire late", "Check that a worker is running. Until then their units stay reserved."],
  [
    "settings_differ",
    "Workers' settings differ",
    "Give every worker the same settings, and restart those that differ.",
  ],
];

export function serversPage() {
  const body = h("div", { class: "columns even" });
  const link = rabbitMqLink("Open RabbitMQ's management UI ↗");
  const render = keyedRenderer(body);
  watchStatus((status, staleReason) => {
    const kinds = status?.needs.map((need) => need.kind) ?? [];
    render([status?.servers, status?.version, kinds, !staleReason], () => {
      const servers = (status?.servers ?? []).map(({ name, up }) => {
        const lastState = up ? "up" : "down";
        return h("li", { class: "row spread" }, name, badge(staleReason ? "unknown" : lastState));
      });
      const adviceItems = troubleshooting.map(([kind, problem, advice]) => {
        const happening = kinds.includes(kind);
        const title = happening ? `Now: ${problem.toLowerCase()}` : `If ${problem.toLowerCase()}`;
        return h("li", { class: `notice ${happening ? "warn" : ""}` }, h("h3", {}, title), advice);
      });
      return [
        panel(
          "State",
          h("ul", { class: "stack" }, ...servers),
          definitionList([["seckill version", status?.version]]),
          link,
        ),
        panel("What to check", h("ul", { class: "stack" }, ...adviceItems)),
      ];
    });
  });
  return page({ title: "Servers", about: "As seen by the process that answers." }, body);
}
