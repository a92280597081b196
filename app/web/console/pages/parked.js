import { button } from "../../shared/controls.js";
import { h } from "../../shared/dom.js";
import { page } from "../components.js";
import { confirmAndRun } from "../form.js";
import { formatCount, formatTimestamp } from "../format.js";
import { showToast } from "../layout.js";
import { adminRequest, canWrite } from "../session.js";
import { pagedTable } from "../table.js";

const limit = 100;

export function parkedPage() {
  // A queue has no cursor, so only its oldest messages can be shown.
  async function fetchPage() {
    const { data } = await adminRequest("GET /v1/admin/parked", { query: { limit } });
    return { data: data.map((message, index) => ({ ...message, id: String(index) })), has_more: false };
  }

  const list = pagedTable(fetchPage, "No message is parked.", [
    ["Published", ({ published_at }) => published_at && formatTimestamp(published_at), "whole"],
    ["Queue", ({ queue }) => queue, "whole"],
    ["Reason", ({ reason }) => reason],
    ["Body", ({ body }) => h("code", {}, body)],
  ]);
  const replay = () =>
    confirmAndRun({
      title: "Replay the parked messages?",
      detail: `The oldest ${limit} go back to their queues. Any that is still unusable is parked again.`,
      submitLabel: "Replay",
      async onSubmit() {
        const { data } = await adminRequest("POST /v1/admin/parked/replay", { query: { limit } });
        showToast(`${formatCount(data.length, "message")} replayed.`);
        list.reload();
      },
    });
  const advice = "Replaying is always safe. Purge the rest in RabbitMQ's UI.";
  const about = `The oldest ${limit} that a worker could not use. ${advice}`;
  return page(
    { title: "Parked messages", about, controls: [canWrite && button({ class: "button primary" }, replay, "Replay")] },
    h("div", { class: "panel" }, list.element),
  );
}
