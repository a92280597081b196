/** @import { Storefront } from "api" */

import { onTabVisible } from "../shared/dom.js";
import { request } from "../shared/http.js";
import { withRetries } from "../shared/retry.js";
import { syncClock } from "./clock.js";

/** @type {Storefront} */
export let settings = { name: "", server_time: "", time_zone: "UTC", phone_login: false, takes_payments: false };

async function fetchSettings() {
  settings = await withRetries(() => request("GET /v1/storefront"));
  syncClock(settings.server_time);
}

/**
 * Loads the settings and sets the clock. It does both again whenever the tab becomes visible, because
 * `performance.now()` stops while a phone sleeps.
 */
export async function loadSettings() {
  await fetchSettings();
  onTabVisible(() =>
    fetchSettings().catch(() => {
      // The page keeps its current settings and clock.
    }),
  );
}
