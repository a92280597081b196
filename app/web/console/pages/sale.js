/** @import { Sale } from "api" */
import { h, region, setText } from "../../shared/dom.js";
import { formatMoment } from "../../shared/format.js";
import { badge, panel } from "../parts.js";
import { poll } from "../poll.js";
import { auditPanel } from "../sale/audit.js";
import { activityChart } from "../sale/chart.js";
import { saleControls } from "../sale/controls.js";
import { itemTable, outcomes, tiles } from "../sale/figures.js";
import { admin } from "../session.js";
import { locale, moment, zone } from "../words.js";

const everyMs = 1000;

/** @param {string} id */
export async function salePage(id) {
  // Read apart from the figures, so that a sale can be paused while they cannot be had.
  let sale = await admin("GET /v1/admin/sales/{id}", { id });
  const summary = h("div");
  const controls = h("div", { class: "toolbar" });
  const staleNote = h("p", { class: "notice warn", role: "status" });
  const totals = h("dl", { class: "tiles live" });
  const answers = h("div", { class: "stack live" });
  const items = h("div", { class: "live" });
  const chart = activityChart();
  const [showSummary, showControls] = [region(summary), region(controls)];
  const [showTotals, showAnswers, showItems] = [region(totals), region(answers), region(items)];
  const figures = h(
    "div",
    { class: "stack" },
    totals,
    h("div", { class: "columns" }, chart.element, panel("Outcome of attempts", answers)),
    h("div", { class: "columns" }, panel("Items", items), auditPanel(id)),
  );

  /** @param {Sale} latest */
  function showSale(latest) {
    sale = latest;
    showSummary({ ...sale, server_time: "", items: [] }, () => describe(sale));
    showControls(sale.paused, () => saleControls(() => sale, changed));
  }

  /** @param {Sale} latest */
  function changed(latest) {
    showSale(latest);
    refresh();
  }

  const refresh = poll(
    everyMs,
    () => admin("GET /v1/admin/sales/{id}/live", { id }),
    (live) => {
      showSale(live.sale);
      showTotals([live.units, live.waiting, live.revenue, sale.currency], () => tiles(live));
      showAnswers(live.outcomes, () => outcomes(live.outcomes));
      showItems([live.items, sale.items, sale.currency], () => [itemTable(live)]);
      chart.show(live);
    },
    (why) => {
      setText(staleNote, why && `These figures are stale. ${why}`);
      figures.classList.toggle("stale", why !== "");
    },
  );
  showSale(sale);
  return { title: sale.title, content: [h("div", { class: "heading" }, summary, controls), staleNote, figures] };
}

/** @param {Sale} sale */
function describe({ id, title, state, paused, test, mode, starts_at, ends_at, extended_until }) {
  const terms = [
    id,
    mode,
    `${formatMoment(locale, starts_at)} to ${formatMoment(locale, ends_at)} (${zone})`,
    extended_until && `no deadline before ${moment(extended_until)}`,
  ];
  const badges = [badge(state), paused && state !== "paused" && badge("paused"), test && badge("rehearsal")];
  return [
    h("div", { class: "toolbar" }, h("h1", {}, title), ...badges),
    h("p", { class: "quiet" }, terms.filter(Boolean).join(" · ")),
  ];
}
