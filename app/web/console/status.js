// Polls the service's status. Every component that shows the status shares this one poll.
/** @import { Status } from "api" */
import { poll } from "./poll.js";
import { adminRequest } from "./session.js";

const pollIntervalMs = 2000;

/** @typedef {(status: Status | undefined, staleReason: string) => void} Watcher */

/** @type {Watcher[]} */
const watchers = [];
/** @type {Status | undefined} */
let latest;
let staleReason = "";

/** @param {Watcher} watcher */
export function watchStatus(watcher) {
  watcher(latest, staleReason);
  watchers.push(watcher);
  if (watchers.length > 1) return; // the first watcher has started the poll
  poll(
    pollIntervalMs,
    () => adminRequest("GET /v1/admin/status"),
    (status) => {
      latest = status;
    },
    (reason) => {
      staleReason = reason;
      for (const each of watchers) each(latest, staleReason);
    },
  );
}
