// Who is signed in, and the requests that carry their key. It is kept for this tab only.
/** @import { Status } from "api" */
/** @import { Answer, Input, Route } from "routes" */
import { failedWith, request } from "../shared/http.js";
import { Stored } from "../shared/storage.js";

/** @type {Stored<{key: string, name: string, access: Status["access"]}>} */
const stored = new Stored("sessionStorage", "operator");

/** @type {Stored<boolean>} */
export const keyWasRefused = new Stored("sessionStorage", "operator-refused");

export const session = stored.read();

/** The server enforces this. The console only hides what would be refused. */
export const canWrite = session?.access === "write";

/**
 * @param {string} key
 * @param {string} name
 * @returns {Promise<boolean>} Whether the browser would keep the key.
 */
export async function signIn(key, name) {
  const { access } = await request("GET /v1/admin/status", { token: asHeader(key) });
  return stored.write({ key, name, access });
}

export function signOut() {
  stored.write(undefined);
  location.reload();
}

/** The back button can restore a page from before a sign-out, with the key still in its memory. */
export function watchSession() {
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

/**
 * Sends a request as the operator.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 * @returns {Promise<Answer<R>>}
 */
export async function admin(route, input = {}) {
  const extraHeaders = { ...input.extraHeaders, "Seckill-Operator": encodeURIComponent(session?.name ?? "") };
  try {
    return await request(route, { ...input, token: asHeader(session?.key ?? ""), extraHeaders });
  } catch (error) {
    if (failedWith(error, "unauthorized")) {
      keyWasRefused.write(true);
      signOut();
    }
    throw error;
  }
}

/**
 * A header holds bytes, and a key may be any text.
 * @param {string} key
 */
function asHeader(key) {
  return String.fromCharCode(...new TextEncoder().encode(key));
}
