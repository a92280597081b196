import { button } from "../../shared/controls.js";
import { h, parseHttpUrl } from "../../shared/dom.js";
import { heading } from "../components.js";
import { t } from "../language.js";
import { phoneSignIn } from "../phone-sign-in.js";
import { session } from "../session.js";
import { settings } from "../settings.js";
import { redirectToShopSignIn } from "../shop-sign-in.js";

/** Returns the URL to open after signing in. Anyone can set `next` in a link, so only this origin is accepted. */
function destination() {
  const next = new URLSearchParams(location.search).get("next") ?? "";
  const url = next.startsWith("/") ? parseHttpUrl(location.origin + next) : undefined;
  return url ? url.origin + url.pathname + url.search : `${location.origin}/`;
}

export function signInPage() {
  const goToDestination = () => location.replace(destination());
  if (session) {
    goToDestination();
    return { title: t.signIn.title, content: [] };
  }
  const byPhone = settings.phone_login;
  const shopUrl = parseHttpUrl(settings.sign_in_url);
  const className = byPhone ? "button" : "button primary";
  const panel = h(
    "section",
    { class: "panel stack sign-in" },
    heading(t.signIn.title, t.signIn.subtitle),
    byPhone && phoneSignIn(goToDestination),
    byPhone && shopUrl && h("p", { class: "divider quiet small" }, t.signIn.or),
    shopUrl && button({ class: className }, () => redirectToShopSignIn(shopUrl, destination()), t.signIn.withShop),
    !byPhone && !shopUrl && h("p", { class: "notice" }, t.signIn.elsewhere),
  );
  return { title: t.signIn.title, content: [panel] };
}
