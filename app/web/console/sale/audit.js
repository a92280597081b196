/** @import { Audit, Money } from "api" */
import { alertBox, button } from "../../shared/controls.js";
import { fill, h, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { confirmAnd } from "../form.js";
import { money } from "../money.js";
import { facts, panel, reporting, toolbar } from "../parts.js";
import { admin, canWrite } from "../session.js";
import { timeOfDay } from "../words.js";

/**
 * The audit reads every live order, so it runs once and then only when asked.
 * @param {string} id
 */
export function auditPanel(id) {
  const box = alertBox();
  const result = h("div", { class: "stack" });
  const ranAt = h("p", { class: "quiet small", role: "status" });

  /** @param {Audit} audit */
  function show({ ok, problems, money, other_currencies }) {
    fill(
      result,
      h(
        "p",
        { class: `notice row verdict ${ok ? "good" : "bad"}` },
        icon(ok ? "check" : "warning"),
        ok ? "Units and money add up" : "The audit found problems",
      ),
      problems.length > 0 && h("ul", { class: "stack small" }, ...problems.map((problem) => h("li", {}, problem))),
      ...[money, ...other_currencies].map(books),
    );
    setText(ranAt, `Ran at ${timeOfDay(Date.now())}. It does not update by itself.`);
  }

  const repair = () =>
    confirmAnd({
      title: "Repair this sale?",
      detail: "Its state in Redis is rebuilt from MySQL. Purchases are turned away for the seconds that it takes.",
      submit: "Repair",
      work: async () => show(await admin("POST /v1/admin/sales/{id}/repair", { id })),
    });
  const run = button(
    {},
    reporting(box, async () => show(await admin("GET /v1/admin/sales/{id}/audit", { id }))),
    "Run audit",
  );
  run.click();
  return panel(
    "Audit",
    h("div", { class: "corner" }, toolbar(run, canWrite && button({}, repair, "Repair"))),
    box,
    result,
    ranAt,
  );
}

/** @param {Money} sums */
function books({ currency, received, applied, owed, pending, refunded }) {
  return facts([
    ["Received", money(received, currency)],
    ["Pays for orders", money(applied, currency)],
    ["Owed back", owed > 0 && money(owed, currency)],
    ["Pending", pending > 0 && money(pending, currency)],
    ["Refunded", refunded > 0 && money(refunded, currency)],
  ]);
}
