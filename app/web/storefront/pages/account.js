/** @import { CheckIns } from "api" */
import { alertBox, button } from "../../shared/controls.js";
import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { guestPage, heading, withErrorReport } from "../components.js";
import { errorMessage, formatNumber, locale, t } from "../language.js";
import { displayName, session, shopperRequest, signOut } from "../session.js";

export function accountPage() {
  if (!session) return guestPage("person", t.account.title, t.account.signIn);
  const identity = h(
    "section",
    { class: "panel row spread" },
    h(
      "p",
      {},
      h("span", { class: "quiet small" }, t.account.signedInAs),
      h("br"),
      h("b", {}, displayName(session.shopper)),
    ),
    button({ class: "button compact" }, signOut, t.account.signOut),
  );
  const page = h("div", { class: "stack narrow" }, heading(t.account.title), identity, checkInPanel());
  return { title: t.account.title, content: [page] };
}

/** The panel loads in the background, so that the sign-out button never waits for it. */
function checkInPanel() {
  const streak = h("p", { class: "badge hot", role: "status" });
  const body = h("div", { class: "stack" });
  const errorBox = alertBox();
  const render = keyedRenderer(body);
  const checkIn = withErrorReport(errorBox, async () => {
    const checkIns = await shopperRequest("PUT /v1/check-in");
    show(checkIns);
  });

  /** @param {CheckIns} checkIns */
  function show(checkIns) {
    setText(
      streak,
      checkIns.streak > 0 ? t.checkIn.streak(checkIns.streak, formatNumber(checkIns.streak)) : t.checkIn.noStreak,
    );
    const attributes = { id: "check-in", class: "button primary", "aria-disabled": checkIns.checked_in && "true" };
    render(checkIns, () => [
      calendar(checkIns),
      button(
        attributes,
        checkIn,
        checkIns.checked_in && icon("check"),
        checkIns.checked_in ? t.checkIn.done : t.checkIn.now,
      ),
    ]);
  }

  shopperRequest("GET /v1/check-in").then(show, (error) => setText(errorBox, errorMessage(error)));
  const title = h("div", { class: "row spread" }, h("h2", {}, t.checkIn.title), streak);
  return h("section", { class: "panel stack" }, title, body, errorBox);
}

/**
 * The current month in the shop's time zone, with weeks that start on Monday.
 * The API's dates have no time zone, so the arithmetic is done in UTC.
 * @param {CheckIns} record
 */
function calendar({ today, days }) {
  const date = new Date(today);
  /** @param {number} day */
  const dateOf = (day, months = 0) => new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + months, day));
  const leadingBlanks = (dateOf(1).getUTCDay() + 6) % 7; // the empty cells before the 1st
  const daysInMonth = dateOf(0, 1).getUTCDate(); // day 0 of next month is the last day of this one
  const weekdayFormat = new Intl.DateTimeFormat(locale, { weekday: "narrow", timeZone: "UTC" });
  const monthFormat = new Intl.DateTimeFormat(locale, { year: "numeric", month: "long", timeZone: "UTC" });
  /** @param {number} week */
  const weekOf = (week) => Array.from({ length: 7 }, (_, index) => week * 7 + index + 1 - leadingBlanks);

  /** @param {number} day */
  function cell(day) {
    if (day < 1 || day > daysInMonth) return h("td");
    const checked = days.includes(day);
    const dayNumber = h("span", { class: checked ? "day checked" : "day" }, String(day));
    const screenReaderText = checked && h("span", { class: "unseen" }, t.checkIn.marked);
    return h("td", { "aria-current": day === date.getUTCDate() && "date" }, dayNumber, screenReaderText);
  }

  const weeks = Array.from({ length: Math.ceil((leadingBlanks + daysInMonth) / 7) }, (_, week) => weekOf(week));
  return h(
    "table",
    { class: "calendar" },
    h("caption", {}, monthFormat.format(date)),
    h(
      "thead",
      {},
      h("tr", {}, ...weekOf(0).map((day) => h("th", { scope: "col" }, weekdayFormat.format(dateOf(day))))),
    ),
    h("tbody", {}, ...weeks.map((week) => h("tr", {}, ...week.map(cell)))),
  );
}
