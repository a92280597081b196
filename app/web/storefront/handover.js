// The shop's own sign-in hands over a token in the fragment, which a browser sends to no server.
import { askFirst } from "../shared/controls.js";
import { Failure } from "../shared/http.js";
import { Stored } from "../shared/storage.js";
import { t } from "./language.js";
import { browse, nameOf, news, session, startSession } from "./session.js";

/** @typedef {{token: string, expected: boolean}} HandOver */

/** @type {Stored<string>} */
const awaitedState = new Stored("sessionStorage", "state");
/** @type {Stored<HandOver>} Kept until it has been judged, so that a reload after a lost connection finds it. */
const pending = new Stored("sessionStorage", "handed");

/**
 * @param {URL} signInUrl
 * @param {string} returnTo
 */
export function leaveToSignIn(signInUrl, returnTo) {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const state = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  awaitedState.write(state);
  signInUrl.searchParams.set("return_to", returnTo);
  signInUrl.searchParams.set("state", state);
  location.assign(signInUrl);
}

const fragment = () => new URLSearchParams(location.hash.slice(1));

/**
 * Takes a token out of the address bar and the tab's history.
 * @returns {HandOver | undefined}
 */
export function takeHandOver() {
  // A link to the page that is already open loads nothing.
  addEventListener("hashchange", () => fragment().has("token") && location.reload());
  const [token, state] = [fragment().get("token"), fragment().get("state")];
  if (token === null) return pending.read();
  history.replaceState(null, "", location.pathname + location.search);
  const handed = { token, expected: state === awaitedState.take() };
  pending.write(handed);
  return handed;
}

/**
 * Signs in with a token. Anyone can send a link with their own, so one that this tab did not ask for needs a yes.
 * @param {HandOver} handed
 */
export async function acceptHandOver({ token, expected }) {
  const shopper = await ownerOf(token);
  pending.write(undefined);
  if (token === session?.token) return;
  if (!shopper) {
    news.write("badLink");
    return;
  }
  const words = {
    title: t.signIn.linkTitle,
    detail: t.signIn.linkDetail,
    yes: t.signIn.continueAs(nameOf(shopper)),
    no: t.signIn.notMe,
  };
  if (expected || (await askFirst(words))) startSession({ token, shopper });
}

/** @param {string} token */
async function ownerOf(token) {
  if (!/^[!-~]+$/.test(token)) return undefined; // it could not be sent in a header
  try {
    return await browse("GET /v1/login", { token });
  } catch (error) {
    if (error instanceof Failure && !error.passing) return undefined;
    throw error;
  }
}
