/** @import { DeliveryStatus } from "api" */
import { h } from "../../shared/dom.js";
import { eventList, replayButton } from "../lists/events.js";
import { filter, page, panel } from "../parts.js";

export function eventsPage() {
  const { chosen, links } = filter("delivery", [
    [undefined, "All"],
    ["undelivered", "Undelivered"],
    ["delivered", "Delivered"],
    ["skipped", "Skipped"],
  ]);
  const lists =
    chosen === "undelivered"
      ? [undelivered("Given up", "failed"), undelivered("Still being tried", "pending")]
      : [h("div", { class: "panel" }, eventList({ delivery: chosen }).element)];
  const about = "What the shop's URL is sent. With no URL set, an event is pending for a while and then skipped.";
  return page({ title: "Events", about }, links, ...lists);
}

/**
 * @param {string} title
 * @param {DeliveryStatus} delivery
 */
function undelivered(title, delivery) {
  const list = eventList({ delivery });
  const all = replayButton(`Replay all ${delivery}`, { delivery }, list.reload);
  return panel(title, all && h("div", { class: "corner" }, all), list.element);
}
