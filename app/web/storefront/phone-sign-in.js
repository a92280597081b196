/** @import { Child } from "../shared/dom.js" */

import { alertBox, button, runUnlessBusy } from "../shared/controls.js";
import { h, setChildren, setText } from "../shared/dom.js";
import { failedWith, RequestError, request } from "../shared/http.js";
import { withRetries } from "../shared/retry.js";
import { StoredValue } from "../shared/storage.js";
import { now, onTick } from "./clock.js";
import { withErrorReport } from "./components.js";
import { formatDuration, t } from "./language.js";
import { startSession } from "./session.js";
import { settings } from "./settings.js";

/** How long to wait for a code that may or may not have been sent. */
const unconfirmedCodeWaitMs = 5 * 60_000;

/** @typedef {{phone: string, resendAt: number, expiresAt: number}} PendingCode */

/**
 * The pending code's details are stored, because a phone may reload the page while its owner reads the SMS.
 * @type {StoredValue<PendingCode>}
 */
const storedCode = new StoredValue("sessionStorage", "code");

/**
 * Asks for a number, and then for the code that was sent to it.
 * @param {() => void} onSignedIn
 */
export function phoneSignIn(onSignedIn) {
  const step = h("div", { class: "stack" });
  const errorBox = alertBox();
  const resendButton = h("button", { type: "button", class: "button" });
  let pendingCode = storedCode.read();
  let sending = false;

  /**
   * @param {string} label
   * @param {HTMLInputElement} input
   * @param {string} hint
   * @param {string} submitLabel
   * @param {() => Promise<void>} action
   * @param {Child} [extraControls]
   */
  function showForm(label, input, hint, submitLabel, action, extraControls) {
    const submit = h("button", { class: "button primary" }, submitLabel);
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      runUnlessBusy(submit, withErrorReport(errorBox, action));
    };
    input.setAttribute("aria-describedby", "field-hint");
    const help = h("p", { id: "field-hint", class: "quiet small" }, hint);
    const field = h("div", { class: "stack labelled" }, h("label", { for: input.id }, label), input, help);
    const form = h("form", { class: "stack", novalidate: true, onsubmit }, field, errorBox, submit);
    setChildren(step, form, extraControls);
    input.focus();
  }

  function askForNumber(value = "") {
    pendingCode = undefined;
    storedCode.write(undefined);
    setText(errorBox, "");
    const input = h("input", { id: "phone", class: "field", type: "tel", autocomplete: "tel", value });
    const hint = settings.phone_prefix ? t.signIn.prefixHint(settings.phone_prefix) : t.signIn.noPrefixHint;
    showForm(t.signIn.phone, input, hint, t.signIn.sendCode, () => sendCode(input.value));
  }

  /** @param {PendingCode} code */
  function askForCode(code) {
    pendingCode = code;
    storedCode.write(code);
    const input = h("input", { id: "code", class: "field code", inputmode: "numeric", autocomplete: "one-time-code" });
    const change = button({}, () => askForNumber(code.phone), t.signIn.changeNumber);
    const extraControls = h("div", { class: "actions" }, resendButton, change);
    const submitCode = () => {
      const digits = input.value.normalize("NFKC").replace(/\D/g, ""); // NFKC converts full-width digits
      return logIn(code.phone, digits);
    };
    showForm(t.signIn.code, input, t.signIn.codeHint(code.phone), t.signIn.title, submitCode, extraControls);
  }

  /** @param {string} phone */
  async function sendCode(phone) {
    try {
      // This request is never retried automatically, because each code replaces the last one and costs an SMS.
      const sent = await request("POST /v1/login/codes", { body: { phone } });
      const resendAt = now() + sent.resend_in_seconds * 1000;
      const expiresAt = now() + sent.expires_in_seconds * 1000;
      askForCode({ phone: sent.phone, resendAt, expiresAt });
    } catch (error) {
      if (failedWith(error, "invalid_request")) return setText(errorBox, t.signIn.badPhone);
      if (!(error instanceof RequestError) || !error.retryable) throw error;
      // This code or an earlier one may be on its way, so there must be somewhere to type it.
      askForCode({ phone, resendAt: now() + error.retryAfterMs, expiresAt: now() + unconfirmedCodeWaitMs });
      setText(errorBox, error.outcomeUnknown ? t.signIn.maybeSent : t.signIn.tooManyCodes);
    }
  }

  /**
   * @param {string} phone
   * @param {string} code
   */
  async function logIn(phone, code) {
    if (code.length !== 6) return setText(errorBox, t.signIn.sixDigits); // only a few guesses are allowed
    let tries = 0;
    try {
      const { token, shopper_id } = await withRetries(() => {
        tries++;
        return request("POST /v1/login", { body: { phone, code } });
      });
      storedCode.write(undefined);
      const saved = startSession({ token, shopper: { shopper_id, shopper_source: "phone", phone } });
      if (saved) onSignedIn();
      else setText(errorBox, t.signIn.noStorage);
    } catch (error) {
      if (!failedWith(error, "unauthorized")) throw error;
      // After a retry, the code may be right: an earlier try whose response was lost may have used it up.
      setText(errorBox, tries > 1 ? t.signIn.unfinished : t.signIn.badCode);
    }
  }

  resendButton.addEventListener("click", async () => {
    if (!pendingCode || sending || now() < pendingCode.resendAt) return;
    const { phone } = pendingCode;
    sending = true;
    const sendAgain = withErrorReport(errorBox, () => sendCode(phone));
    await sendAgain();
    sending = false;
  });
  onTick(() => {
    const waitMs = (pendingCode?.resendAt ?? 0) - now();
    resendButton.setAttribute("aria-disabled", String(sending || waitMs > 0));
    setText(resendButton, waitMs > 0 ? t.signIn.resendIn(formatDuration(waitMs)) : t.signIn.resend);
  });

  if (pendingCode && now() < pendingCode.expiresAt) askForCode(pendingCode);
  else askForNumber();
  return step;
}
