import { button } from "../../shared/controls.js";
import { h, webAddress } from "../../shared/dom.js";
import { leaveToSignIn } from "../handover.js";
import { t } from "../language.js";
import { heading } from "../parts.js";
import { phoneSignIn } from "../phone-sign-in.js";
import { session } from "../session.js";
import { settings } from "../settings.js";

/** Where to go afterwards. A link can name anything, so only the storefront's own pages count. */
function destination() {
  const next = new URLSearchParams(location.search).get("next") ?? "";
  const address = next.startsWith("/") ? webAddress(location.origin + next) : undefined;
  return address ? address.origin + address.pathname + address.search : `${location.origin}/`;
}

export function signInPage() {
  const proceed = () => location.replace(destination());
  if (session) {
    proceed();
    return { title: t.signIn.title, content: [] };
  }
  const [byPhone, shopUrl] = [settings.phone_login, webAddress(settings.sign_in_url)];
  const style = byPhone ? "button" : "button primary";
  const panel = h(
    "section",
    { class: "panel stack sign-in" },
    heading(t.signIn.title, t.signIn.subtitle),
    byPhone && phoneSignIn(proceed),
    byPhone && shopUrl && h("p", { class: "divider quiet small" }, t.signIn.or),
    shopUrl && button({ class: style }, () => leaveToSignIn(shopUrl, destination()), t.signIn.withShop),
    !byPhone && !shopUrl && h("p", { class: "notice" }, t.signIn.elsewhere),
  );
  return { title: t.signIn.title, content: [panel] };
}
