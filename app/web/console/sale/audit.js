/** @import { Audit, Money } from "api" */
import { alertBox, button } from "../../shared/controls.js";
import { h, setChildren, setText } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { definitionList, panel, toolbar, withErrorReport } from "../components.js";
import { confirmAndRun } from "../form.js";
import { formatTimeOfDay } from "../format.js";
import { formatAmount } from "../money.js";
import { adminRequest, canWrite } from "../session.js";

/**
 * The audit reads every live order, so it runs once when the page opens, and after that only on request.
 * @param {string} id
 */
export function auditPanel(id) {
  const errorBox = alertBox();
  const result = h("div", { class: "stack" });
  const ranAt = h("p", { class: "quiet small", role: "status" });

  /** @param {Audit} audit */
  function show({ ok, problems, money, other_currencies }) {
    setChildren(
      result,
      h(
        "p",
        { class: `notice row verdict ${ok ? "good" : "bad"}` },
        icon(ok ? "check" : "warning"),
        ok ? "Units and money add up" : "The audit found problems",
      ),
      problems.length > 0 && h("ul", { class: "stack small" }, ...problems.map((problem) => h("li", {}, problem))),
      ...[money, ...other_currencies].map(moneyTotals),
    );
    setText(ranAt, `Ran at ${formatTimeOfDay(Date.now())}. It does not update by itself.`);
  }

  const repair = () =>
    confirmAndRun({
      title: "Repair this sale?",
      detail: "Its state in Redis is rebuilt from MySQL. Purchases are turned away for the seconds that it takes.",
      submitLabel: "Repair",
      async onSubmit() {
        const audit = await adminRequest("POST /v1/admin/sales/{id}/repair", { id });
        show(audit);
      },
    });
  async function runAudit() {
    const audit = await adminRequest("GET /v1/admin/sales/{id}/audit", { id });
    show(audit);
  }
  const runButton = button({}, withErrorReport(errorBox, runAudit), "Run audit");
  runButton.click();
  return panel(
    "Audit",
    h("div", { class: "corner" }, toolbar(runButton, canWrite && button({}, repair, "Repair"))),
    errorBox,
    result,
    ranAt,
  );
}

/** @param {Money} sums */
function moneyTotals({ currency, received, applied, owed, pending, refunded }) {
  return definitionList([
    ["Received", formatAmount(received, currency)],
    ["Pays for orders", formatAmount(applied, currency)],
    ["Owed back", owed > 0 && formatAmount(owed, currency)],
    ["Pending", pending > 0 && formatAmount(pending, currency)],
    ["Refunded", refunded > 0 && formatAmount(refunded, currency)],
  ]);
}
