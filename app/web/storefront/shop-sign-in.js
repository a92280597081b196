// Sign-in through the shop's own site. That site sends the shopper back with a token in the URL's fragment,
// which a browser never sends to a server.
import { askToConfirm } from "../shared/controls.js";
import { RequestError } from "../shared/http.js";
import { StoredValue } from "../shared/storage.js";
import { t } from "./language.js";
import { displayName, flashMessage, publicRequest, session, startSession } from "./session.js";

/**
 * @typedef {object} ReturnedToken
 * @property {string} token
 * @property {boolean} expected Whether this tab started the sign-in that returned the token.
 */

/** @type {StoredValue<string>} */
const storedState = new StoredValue("sessionStorage", "state");
/**
 * The token is stored until it has been checked, so that it survives a lost connection and a reload.
 * @type {StoredValue<ReturnedToken>}
 */
const pendingToken = new StoredValue("sessionStorage", "handed");

/**
 * @param {URL} signInUrl
 * @param {string} returnTo
 */
export function redirectToShopSignIn(signInUrl, returnTo) {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const state = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  storedState.write(state);
  signInUrl.searchParams.set("return_to", returnTo);
  signInUrl.searchParams.set("state", state);
  location.assign(signInUrl);
}

const fragmentParams = () => new URLSearchParams(location.hash.slice(1));

/**
 * Takes a token out of the address bar and the tab's history.
 * @returns {ReturnedToken | undefined}
 */
export function takeReturnedToken() {
  // A link to the page that is already open changes only the fragment, and does not load the page again.
  addEventListener("hashchange", () => {
    if (fragmentParams().has("token")) location.reload();
  });
  const token = fragmentParams().get("token");
  const state = fragmentParams().get("state");
  if (token === null) return pendingToken.read();
  history.replaceState(null, "", location.pathname + location.search);
  const sentState = storedState.take();
  const returned = { token, expected: state === sentState };
  pendingToken.write(returned);
  return returned;
}

/**
 * Signs in with a token. Anyone can send a link that holds their own token, so the shopper must confirm
 * a token that this tab did not ask for.
 * @param {ReturnedToken} returned
 */
export async function signInWithToken({ token, expected }) {
  const shopper = await findTokenOwner(token);
  pendingToken.write(undefined);
  if (token === session?.token) return;
  if (!shopper) {
    flashMessage.write("badLink");
    return;
  }
  const question = {
    title: t.signIn.linkTitle,
    detail: t.signIn.linkDetail,
    yes: t.signIn.continueAs(displayName(shopper)),
    no: t.signIn.notMe,
  };
  const confirmed = expected || (await askToConfirm(question));
  if (confirmed) startSession({ token, shopper });
}

/** @param {string} token */
async function findTokenOwner(token) {
  if (!/^[!-~]+$/.test(token)) return undefined; // such a token cannot be sent in a header
  try {
    return await publicRequest("GET /v1/login", { token });
  } catch (error) {
    if (error instanceof RequestError && !error.retryable) return undefined;
    throw error;
  }
}
