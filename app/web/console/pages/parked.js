import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { confirmAnd } from "../form.js";
import { say } from "../frame.js";
import { page } from "../parts.js";
import { admin, canWrite } from "../session.js";
import { listing } from "../table.js";
import { counted, moment } from "../words.js";

const limit = 100;

export function parkedPage() {
  // A queue has no cursor, so only its head can be shown.
  async function read() {
    const { data } = await admin("GET /v1/admin/parked", { query: { limit } });
    return { data: data.map((message, index) => ({ ...message, id: String(index) })), has_more: false };
  }

  const list = listing(read, "No message is parked.", [
    ["Published", ({ published_at }) => published_at && moment(published_at), "whole"],
    ["Queue", ({ queue }) => queue, "whole"],
    ["Reason", ({ reason }) => reason],
    ["Body", ({ body }) => h("code", {}, body)],
  ]);
  const replay = () =>
    confirmAnd({
      title: "Replay the parked messages?",
      detail: `The oldest ${limit} go back to their queues. Any that is still unusable is parked again.`,
      submit: "Replay",
      async work() {
        const { data } = await admin("POST /v1/admin/parked/replay", { query: { limit } });
        say(`${counted(data.length, "message")} replayed.`);
        list.reload();
      },
    });
  const about = `The oldest ${limit} that a worker could not use. Replaying is always safe. Purge the rest in RabbitMQ's UI.`;
  return page(
    { title: "Parked messages", about, controls: [canWrite && button({ class: "button primary" }, replay, "Replay")] },
    h("div", { class: "panel" }, list.element),
  );
}
