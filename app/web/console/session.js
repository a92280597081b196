// The operator's session, and the requests that carry its key. The session is stored for this tab only.
/** @import { Status } from "api" */
/** @import { Input, ResponseBody, Route } from "routes" */
import { failedWith, request } from "../shared/http.js";
import { StoredValue } from "../shared/storage.js";

/** @type {StoredValue<{key: string, name: string, access: Status["access"]}>} */
const storedSession = new StoredValue("sessionStorage", "operator");

/** @type {StoredValue<boolean>} */
export const keyWasRefused = new StoredValue("sessionStorage", "operator-refused");

export const session = storedSession.read();

/** The server enforces this. The console only hides what would be refused. */
export const canWrite = session?.access === "write";

/**
 * @param {string} key
 * @param {string} name
 * @returns {Promise<boolean>} Whether the browser stored the key.
 */
export async function signIn(key, name) {
  const { access } = await request("GET /v1/admin/status", { token: toHeaderValue(key) });
  return storedSession.write({ key, name, access });
}

export function signOut() {
  storedSession.write(undefined);
  location.reload();
}

/** The back button can restore a page from before a sign-out, with the key still in its memory. */
export function watchSession() {
  addEventListener("pageshow", (event) => {
    if (event.persisted) location.reload();
  });
}

/**
 * Sends a request as the operator.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 * @returns {Promise<ResponseBody<R>>}
 */
export async function adminRequest(route, input = {}) {
  const extraHeaders = { ...input.extraHeaders, "Seckill-Operator": encodeURIComponent(session?.name ?? "") };
  try {
    return await request(route, { ...input, token: toHeaderValue(session?.key ?? ""), extraHeaders });
  } catch (error) {
    if (failedWith(error, "unauthorized")) {
      keyWasRefused.write(true);
      signOut();
    }
    throw error;
  }
}

/**
 * Encodes the key as UTF-8, because a key may be any text but a header can only hold bytes.
 * @param {string} key
 */
function toHeaderValue(key) {
  return String.fromCharCode(...new TextEncoder().encode(key));
}
