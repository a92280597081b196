/** @import { Storefront } from "api" */

import { onReturn } from "../shared/dom.js";
import { request } from "../shared/http.js";
import { persist } from "../shared/retry.js";
import { learnTime } from "./clock.js";

/** @type {Storefront} */
export let settings = { name: "", server_time: "", time_zone: "UTC", phone_login: false, takes_payments: false };

async function read() {
  settings = await persist(() => request("GET /v1/storefront"));
  learnTime(settings.server_time);
}

/** Reads the settings and sets the clock, and does so again on each return: a sleeping phone stops counting. */
export async function loadSettings() {
  await read();
  onReturn(() => read().catch(() => "the old clock stands"));
}
