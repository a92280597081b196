// One poll of the service's status, for every part of the page that shows some of it.
/** @import { Status } from "api" */
import { poll } from "./poll.js";
import { admin } from "./session.js";

const everyMs = 2000;

/** @typedef {(status: Status | undefined, stale: string) => void} Watcher */

/** @type {Watcher[]} */
const watchers = [];
/** @type {Status | undefined} */
let latest;
let stale = "";

/** @param {Watcher} watcher */
export function watchStatus(watcher) {
  watcher(latest, stale);
  if (watchers.push(watcher) > 1) return;
  poll(
    everyMs,
    () => admin("GET /v1/admin/status"),
    (status) => {
      latest = status;
    },
    (why) => {
      stale = why;
      for (const each of watchers) each(latest, stale);
    },
  );
}
