/** @import { Action } from "api" */
import { h } from "../../shared/dom.js";
import { badge, linkTo } from "../components.js";
import { formatTimestamp } from "../format.js";
import { adminRequest } from "../session.js";
import { pagedTable } from "../table.js";

/** @type {Record<string, string>} */
const actionNames = {
  "POST sales": "Create a sale",
  "PATCH sales/:id": "Change a sale",
  "DELETE sales/:id": "Delete a sale",
  "POST sales/:id/stock": "Add stock",
  "POST sales/:id/extend": "Extend deadlines",
  "POST sales/:id/repair": "Repair a sale",
  "POST orders/:id/cancel": "Cancel an order",
  "POST orders/:id/refund": "Refund an order",
  "POST orders/:id/refunded": "Mark a payment refunded",
  "POST events/replay": "Replay events",
  "POST parked/replay": "Replay parked messages",
  "POST imports": "Import sales",
  "POST shops": "Create a shop",
  "PATCH shops/:id": "Change a shop",
  "DELETE shops/:id": "Delete a shop",
  "POST blocks": "Block a shopper",
  "DELETE blocks": "Unblock a shopper",
};

/** @param {string | undefined} subject Only the actions on this sale, shop or order. */
export function actionList(subject) {
  return pagedTable(
    (starting_after) => adminRequest("GET /v1/admin/actions", { query: { subject, starting_after } }),
    "No operator has done anything here.",
    [
      ["When", (action) => formatTimestamp(action.at), "whole"],
      ["Who", (action) => [action.operator || "No name", h("p", { class: "quiet small" }, action.address)]],
      ["What", actionCell],
      ["On", ({ subject }) => subject && subjectLink(subject), "whole"],
      ["Outcome", outcomeCell, "whole"],
    ],
  );
}

/** @param {Action} action */
function actionCell({ method, path, subject, body }) {
  const [route = "", query] = path.replace("/v1/admin/", "").split("?");
  const pattern = subject ? route.replace(subject, ":id") : route;
  const name = actionNames[`${method} ${pattern}`] ?? `${method} ${route}`;
  const input = body || query;
  return [name, input && h("details", { class: "input" }, h("summary", {}, h("code", {}, input)))];
}

/** @param {string} id */
function subjectLink(id) {
  if (id.startsWith("sale_")) return linkTo("sales", id);
  return id.startsWith("ord_") ? linkTo("orders", id) : h("code", {}, id);
}

/** @param {Action} action */
function outcomeCell({ status }) {
  if (status && status < 400) return badge("done");
  return [badge(status && status < 500 ? "refused" : "unknown"), ` ${status ?? ""}`];
}
