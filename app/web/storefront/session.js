/** @import { Shopper } from "api" */
/** @import { Input, ResponseBody, Route } from "routes" */
import { failedWith, request } from "../shared/http.js";
import { withRetries } from "../shared/retry.js";
import { StoredValue } from "../shared/storage.js";

/** @typedef {{token: string, shopper: Shopper}} Session */

/** @type {StoredValue<Session>} */
const storedSession = new StoredValue("localStorage", "session");

/**
 * A message for the next page to show once.
 * @type {StoredValue<"sessionEnded" | "signedOut" | "badLink">}
 */
export const flashMessage = new StoredValue("sessionStorage", "news");

export let session = storedSession.read();

/**
 * @param {Session} newSession
 * @returns {boolean} Whether the session was stored. If not, it ends with this page.
 */
export function startSession(newSession) {
  session = newSession;
  return storedSession.write(newSession);
}

function clearSession() {
  // Another tab may have signed in since, and its session must stay in storage.
  if (storedSession.read()?.token === session?.token) storedSession.write(undefined);
  session = undefined;
}

/** Reloads the page if the session changed in another tab, or while the page was in the back button's cache. */
export function watchSession() {
  function reloadIfChanged() {
    if (storedSession.read()?.token !== session?.token) location.reload();
  }
  addEventListener("storage", (event) => {
    // The key is null when the whole storage has been cleared.
    if (event.key === storedSession.key || event.key === null) reloadIfChanged();
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) reloadIfChanged();
  });
}

/** @param {Shopper} shopper */
export function displayName(shopper) {
  return shopper.phone ?? shopper.shopper_id;
}

/** Returns the URL of the sign-in page, which will lead back to this page. */
export function signInPath() {
  return `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
}

/** Ends a session whose token the server has refused, and goes to the sign-in page. */
export function signInAgain() {
  if (!session) return;
  clearSession();
  flashMessage.write("sessionEnded");
  location.replace(signInPath());
}

/** Ends a session whose token the server has refused, and reloads. It suits background reads on public pages. */
export function continueAsGuest() {
  if (!session) return;
  clearSession();
  flashMessage.write("sessionEnded");
  location.reload();
}

export async function signOut() {
  const token = session?.shopper.shopper_source === "phone" && session.token;
  if (token) {
    await withRetries(() => request("DELETE /v1/login", { token })).catch(() => {
      // This device must sign out even if the request fails. The token will expire unused.
    });
  }
  clearSession();
  flashMessage.write("signedOut");
  location.replace("/");
}

/**
 * Sends one request as the shopper.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 * @returns {Promise<ResponseBody<R>>}
 */
export async function shopperRequestOnce(route, input = {}, onExpired = signInAgain) {
  try {
    return await request(route, { ...input, token: session?.token });
  } catch (error) {
    if (failedWith(error, "unauthorized")) onExpired();
    throw error;
  }
}

/**
 * Sends a request as the shopper, with retries. The request must be safe to repeat.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 */
export function shopperRequest(route, input = {}, onExpired = signInAgain) {
  return withRetries(() => shopperRequestOnce(route, input, onExpired));
}

/**
 * Sends a request with retries and without the session's token, so that a cache can serve it.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 */
export function publicRequest(route, input = {}) {
  return withRetries(() => request(route, input));
}
