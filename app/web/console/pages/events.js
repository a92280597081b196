/** @import { DeliveryStatus } from "api" */
import { h } from "../../shared/dom.js";
import { filterLinks, page, panel } from "../components.js";
import { eventList, replayButton } from "../lists/events.js";

export function eventsPage() {
  const { selected, links } = filterLinks("delivery", [
    [undefined, "All"],
    ["undelivered", "Undelivered"],
    ["unreceived", "Reached nobody"],
    ["delivered", "Delivered"],
    ["skipped", "Skipped"],
  ]);
  const about = "What the shop's URL is sent. With no URL set, an event is pending for a while and then skipped.";
  return page({ title: "Events", about }, links, ...eventPanels(selected));
}

/** @param {DeliveryStatus | "undelivered" | "unreceived" | undefined} selected */
function eventPanels(selected) {
  if (selected === "undelivered") {
    return [undeliveredPanel("Given up", "failed"), undeliveredPanel("Still being tried", "pending")];
  }
  if (selected === "unreceived") return [unreceivedPanel()];
  return [h("div", { class: "panel" }, eventList({ delivery: selected }).element)];
}

function unreceivedPanel() {
  const list = eventList({ unreceived: true });
  const replayToUrl = replayButton("Replay all to the URL", { unreceived: true }, list.reload);
  const replayToExchange = replayButton("Replay all to RabbitMQ", { unreceived: true, to: "exchange" }, list.reload);
  return panel(
    "No URL and no queue",
    replayToUrl && h("div", { class: "corner" }, replayToUrl, " ", replayToExchange),
    list.element,
  );
}

/**
 * @param {string} title
 * @param {DeliveryStatus} delivery
 */
function undeliveredPanel(title, delivery) {
  const list = eventList({ delivery });
  const replayAll = replayButton(`Replay all ${delivery}`, { delivery }, list.reload);
  return panel(title, replayAll && h("div", { class: "corner" }, replayAll), list.element);
}
