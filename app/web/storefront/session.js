/** @import { Shopper } from "api" */
/** @import { Answer, Input, Route } from "routes" */
import { failedWith, request } from "../shared/http.js";
import { persist } from "../shared/retry.js";
import { Stored } from "../shared/storage.js";

/** @typedef {{token: string, shopper: Shopper}} Session */

/** @type {Stored<Session>} */
const stored = new Stored("localStorage", "session");

/**
 * Something for the next page to say.
 * @type {Stored<"sessionEnded" | "signedOut" | "badLink">}
 */
export const news = new Stored("sessionStorage", "news");

export let session = stored.read();

/**
 * @param {Session} started
 * @returns {boolean} Whether it will outlast this page.
 */
export function startSession(started) {
  session = started;
  return stored.write(started);
}

function forget() {
  if (stored.read()?.token === session?.token) stored.write(undefined); // another tab may have signed in since
  session = undefined;
}

/** Starts the page afresh when the shopper has changed in another tab, or while it was in the back button's cache. */
export function watchSession() {
  const check = () => stored.read()?.token === session?.token || location.reload();
  addEventListener("storage", (event) => (event.key === stored.key || event.key === null) && check());
  addEventListener("pageshow", (event) => event.persisted && check());
}

/** @param {Shopper} shopper */
export function nameOf(shopper) {
  return shopper.phone ?? shopper.shopper_id;
}

/** The sign-in page, set to lead back to this one. */
export function signInLink() {
  return `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
}

/** Acts on a token that the server no longer takes. */
export function signInAgain() {
  if (!session) return;
  forget();
  news.write("sessionEnded");
  location.replace(signInLink());
}

/** The same on a page that anyone may see, where nobody has asked for anything yet. */
export function carryOnAsGuest() {
  if (!session) return;
  forget();
  news.write("sessionEnded");
  location.reload();
}

export async function signOut() {
  const token = session?.shopper.shopper_source === "phone" && session.token;
  // Whatever the answer, this device must not stay signed in.
  if (token) await persist(() => request("DELETE /v1/login", { token })).catch(() => "it will expire unused");
  forget();
  news.write("signedOut");
  location.replace("/");
}

/**
 * Sends one request as the shopper.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 * @returns {Promise<Answer<R>>}
 */
export async function askOnce(route, input = {}, onExpired = signInAgain) {
  try {
    return await request(route, { ...input, token: session?.token });
  } catch (error) {
    if (failedWith(error, "unauthorized")) onExpired();
    throw error;
  }
}

/**
 * Sends a request that is safe to repeat, as the shopper.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 */
export function ask(route, input = {}, onExpired = signInAgain) {
  return persist(() => askOnce(route, input, onExpired));
}

/**
 * Reads something public. Without a token, a cache can answer.
 * @template {Route} R
 * @param {R} route
 * @param {Input<R>} input
 */
export function browse(route, input = {}) {
  return persist(() => request(route, input));
}
