/** @import { Child } from "../shared/dom.js" */

import { alertBox, button, whileBusy } from "../shared/controls.js";
import { fill, h, setText } from "../shared/dom.js";
import { Failure, failedWith, request } from "../shared/http.js";
import { persist } from "../shared/retry.js";
import { Stored } from "../shared/storage.js";
import { now, onTick } from "./clock.js";
import { duration, t } from "./language.js";
import { reporting } from "./parts.js";
import { startSession } from "./session.js";
import { settings } from "./settings.js";

/** How long to wait for a code that may or may not have been sent. */
const unsureWaitMs = 5 * 60_000;

/** @typedef {{phone: string, resendAt: number, expiresAt: number}} Awaited */

/**
 * A phone may reload the page while its owner reads the message.
 * @type {Stored<Awaited>}
 */
const stored = new Stored("sessionStorage", "code");

/**
 * Asks for a number, and then for the code that was sent to it.
 * @param {() => void} proceed
 */
export function phoneSignIn(proceed) {
  const [step, box] = [h("div", { class: "stack" }), alertBox()];
  const resend = h("button", { type: "button", class: "button" });
  let awaited = stored.read();
  let sending = false;

  /**
   * @param {string} label
   * @param {HTMLInputElement} input
   * @param {string} hint
   * @param {string} action
   * @param {() => Promise<void>} work
   * @param {Child} [more]
   */
  function showForm(label, input, hint, action, work, more) {
    const submit = h("button", { class: "button primary" }, action);
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      whileBusy(submit, reporting(box, work));
    };
    input.setAttribute("aria-describedby", "field-hint");
    const help = h("p", { id: "field-hint", class: "quiet small" }, hint);
    const field = h("div", { class: "stack labelled" }, h("label", { for: input.id }, label), input, help);
    fill(step, h("form", { class: "stack", novalidate: true, onsubmit }, field, box, submit), more);
    input.focus();
  }

  function askForNumber(value = "") {
    awaited = undefined;
    stored.write(undefined);
    setText(box, "");
    const input = h("input", { id: "phone", class: "field", type: "tel", autocomplete: "tel", value });
    const hint = settings.phone_prefix ? t.signIn.prefixHint(settings.phone_prefix) : t.signIn.noPrefixHint;
    showForm(t.signIn.phone, input, hint, t.signIn.sendCode, () => sendCode(input.value));
  }

  /** @param {Awaited} code */
  function askForCode(code) {
    awaited = code;
    stored.write(code);
    const input = h("input", { id: "code", class: "field code", inputmode: "numeric", autocomplete: "one-time-code" });
    const change = button({}, () => askForNumber(code.phone), t.signIn.changeNumber);
    const more = h("div", { class: "actions" }, resend, change);
    const check = () => logIn(code.phone, input.value.normalize("NFKC").replace(/\D/g, ""));
    showForm(t.signIn.code, input, t.signIn.codeHint(code.phone), t.signIn.title, check, more);
  }

  /** @param {string} phone */
  async function sendCode(phone) {
    try {
      // Never repeated unasked: each code replaces the last, and costs a message.
      const sent = await request("POST /v1/login/codes", { body: { phone } });
      const [resendAt, expiresAt] = [now() + sent.resend_in_seconds * 1000, now() + sent.expires_in_seconds * 1000];
      askForCode({ phone: sent.phone, resendAt, expiresAt });
    } catch (error) {
      if (failedWith(error, "invalid_request")) return setText(box, t.signIn.badPhone);
      if (!(error instanceof Failure) || !error.passing) throw error;
      // This code or an earlier one may be on its way, so there must be somewhere to type it.
      askForCode({ phone, resendAt: now() + error.retryAfterMs, expiresAt: now() + unsureWaitMs });
      setText(box, error.unknown ? t.signIn.maybeSent : t.signIn.tooManyCodes);
    }
  }

  /**
   * @param {string} phone
   * @param {string} code
   */
  async function logIn(phone, code) {
    if (code.length !== 6) return setText(box, t.signIn.sixDigits); // spares one of the few guesses
    let tries = 0;
    try {
      const { token, shopper_id } = await persist(() => {
        tries++;
        return request("POST /v1/login", { body: { phone, code } });
      });
      stored.write(undefined);
      if (startSession({ token, shopper: { shopper_id, shopper_source: "phone", phone } })) proceed();
      else setText(box, t.signIn.noStorage);
    } catch (error) {
      if (!failedWith(error, "unauthorized")) throw error;
      setText(box, tries > 1 ? t.signIn.unfinished : t.signIn.badCode); // a try whose answer was lost may have spent it
    }
  }

  resend.addEventListener("click", async () => {
    if (!awaited || sending || now() < awaited.resendAt) return;
    const { phone } = awaited;
    sending = true;
    await reporting(box, () => sendCode(phone))();
    sending = false;
  });
  onTick(() => {
    const wait = (awaited?.resendAt ?? 0) - now();
    resend.setAttribute("aria-disabled", String(sending || wait > 0));
    setText(resend, wait > 0 ? t.signIn.resendIn(duration(wait)) : t.signIn.resend);
  });

  if (awaited && now() < awaited.expiresAt) askForCode(awaited);
  else askForNumber();
  return step;
}
