/** @import { DeliveryStatus, LoggedEvent, ReplayRequest } from "api" */
import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { badge, linkTo } from "../components.js";
import { confirmAndRun } from "../form.js";
import { formatCount, formatTimestamp, humanise } from "../format.js";
import { showToast } from "../layout.js";
import { adminRequest, canWrite } from "../session.js";
import { pagedTable } from "../table.js";

/** @param {{delivery?: DeliveryStatus, order_id?: string, unreceived?: boolean}} filter */
export function eventList(filter) {
  /** @param {string | undefined} starting_after */
  async function fetchPage(starting_after) {
    const { data, has_more } = await adminRequest("GET /v1/admin/events", { query: { ...filter, starting_after } });
    return { data: data.map((logged) => ({ ...logged, id: logged.event.id })), has_more };
  }

  /** @type {{element: HTMLElement, reload: () => Promise<void>}} */
  const list = pagedTable(fetchPage, "No such events.", [
    ["When", ({ event }) => formatTimestamp(event.timestamp), "whole"],
    ["Event", ({ event }) => humanise(event.type), "whole"],
    ["Order", ({ event }) => linkTo("orders", event.data.id), "whole"],
    ["Delivery", deliveryCell],
    ["", ({ id }) => replayButton("Replay", { id }, () => list.reload()), "number"],
  ]);
  return list;
}

/** @param {LoggedEvent} logged */
function deliveryCell({ delivery, unrouted, tries, next_try_at }) {
  const lastTry = tries.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).at(-1);
  const notes = [
    lastTry && `Last try ${formatTimestamp(lastTry.at)}`,
    lastTry?.problem,
    next_try_at && `Next try ${formatTimestamp(next_try_at)}`,
    unrouted && delivery !== "delivered" && "No queue took it",
  ];
  return [badge(delivery), ...notes.map((note) => note && h("p", { class: "quiet small" }, note))];
}

/**
 * @param {string} label
 * @param {ReplayRequest} body
 * @param {() => unknown} onChange
 */
export function replayButton(label, body, onChange) {
  const confirmReplay = () =>
    confirmAndRun({
      title: body.id ? "Send this event again?" : "Send these events again?",
      detail: "Each keeps its id and its body, and has three days of tries again.",
      submitLabel: "Send again",
      async onSubmit() {
        const { events } = await adminRequest("POST /v1/admin/events/replay", { body });
        showToast(`${formatCount(events, "event")} will be sent again.`);
        onChange();
      },
    });
  return canWrite && button({}, confirmReplay, label);
}
