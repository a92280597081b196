/** @import { CheckIns } from "api" */
import { alertBox, button } from "../../shared/controls.js";
import { h, region, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { count, explain, locale, t } from "../language.js";
import { guestPage, heading, reporting } from "../parts.js";
import { ask, nameOf, session, signOut } from "../session.js";

export function accountPage() {
  if (!session) return guestPage("person", t.account.title, t.account.signIn);
  const identity = h(
    "section",
    { class: "panel row spread" },
    h("p", {}, h("span", { class: "quiet small" }, t.account.signedInAs), h("br"), h("b", {}, nameOf(session.shopper))),
    button({ class: "button compact" }, signOut, t.account.signOut),
  );
  const page = h("div", { class: "stack narrow" }, heading(t.account.title), identity, checkInPanel());
  return { title: t.account.title, content: [page] };
}

/** It fills in by itself, so that signing out never waits for it. */
function checkInPanel() {
  const [streak, body, box] = [
    h("p", { class: "badge hot", role: "status" }),
    h("div", { class: "stack" }),
    alertBox(),
  ];
  const update = region(body);
  const checkIn = reporting(box, async () => show(await ask("PUT /v1/check-in")));

  /** @param {CheckIns} record */
  function show(record) {
    setText(streak, record.streak > 0 ? t.checkIn.streak(record.streak, count(record.streak)) : t.checkIn.noStreak);
    const attributes = { id: "check-in", class: "button primary", "aria-disabled": record.checked_in && "true" };
    update(record, () => [
      calendar(record),
      button(
        attributes,
        checkIn,
        record.checked_in && icon("check"),
        record.checked_in ? t.checkIn.done : t.checkIn.now,
      ),
    ]);
  }

  ask("GET /v1/check-in").then(show, (error) => setText(box, explain(error)));
  const title = h("div", { class: "row spread" }, h("h2", {}, t.checkIn.title), streak);
  return h("section", { class: "panel stack" }, title, body, box);
}

/**
 * The shop's month, from Monday. Its dates belong to no time zone, so they are worked out in UTC.
 * @param {CheckIns} record
 */
function calendar({ today, days }) {
  const date = new Date(today);
  /** @param {number} day */
  const dated = (day, months = 0) => new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + months, day));
  const [lead, length] = [(dated(1).getUTCDay() + 6) % 7, dated(0, 1).getUTCDate()];
  const weekday = new Intl.DateTimeFormat(locale, { weekday: "narrow", timeZone: "UTC" });
  const month = new Intl.DateTimeFormat(locale, { year: "numeric", month: "long", timeZone: "UTC" });
  /** @param {number} week */
  const weekOf = (week) => Array.from({ length: 7 }, (_, index) => week * 7 + index + 1 - lead);

  /** @param {number} day */
  function cell(day) {
    if (day < 1 || day > length) return h("td");
    const checked = days.includes(day);
    const mark = h("span", { class: checked ? "day checked" : "day" }, String(day));
    const said = checked && h("span", { class: "unseen" }, t.checkIn.marked);
    return h("td", { "aria-current": day === date.getUTCDate() && "date" }, mark, said);
  }

  const weeks = Array.from({ length: Math.ceil((lead + length) / 7) }, (_, week) => weekOf(week));
  return h(
    "table",
    { class: "calendar" },
    h("caption", {}, month.format(date)),
    h("thead", {}, h("tr", {}, ...weekOf(0).map((day) => h("th", { scope: "col" }, weekday.format(dated(day)))))),
    h("tbody", {}, ...weeks.map((week) => h("tr", {}, ...week.map(cell)))),
  );
}
