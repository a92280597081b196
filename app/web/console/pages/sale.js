/** @import { Sale } from "api" */
import { h, keyedRenderer, setText } from "../../shared/dom.js";
import { formatDateTime } from "../../shared/format.js";
import { badge, panel } from "../components.js";
import { formatTimestamp, locale, timeZone } from "../format.js";
import { poll } from "../poll.js";
import { auditPanel } from "../sale/audit.js";
import { activityChart } from "../sale/chart.js";
import { saleControls } from "../sale/controls.js";
import { itemTable, outcomeBars, statTiles } from "../sale/stats.js";
import { adminRequest } from "../session.js";

const pollIntervalMs = 1000;

/** @param {string} id */
export async function salePage(id) {
  // The sale is read separately from its live stats, so that it can be paused even when the stats fail to load.
  let sale = await adminRequest("GET /v1/admin/sales/{id}", { id });
  const summary = h("div");
  const controls = h("div", { class: "toolbar" });
  const staleNote = h("p", { class: "notice warn", role: "status" });
  const totals = h("dl", { class: "tiles live" });
  const outcomes = h("div", { class: "stack live" });
  const items = h("div", { class: "live" });
  const chart = activityChart();
  const renderSummary = keyedRenderer(summary);
  const renderControls = keyedRenderer(controls);
  const renderTotals = keyedRenderer(totals);
  const renderOutcomes = keyedRenderer(outcomes);
  const renderItems = keyedRenderer(items);
  const stats = h(
    "div",
    { class: "stack" },
    totals,
    h("div", { class: "columns" }, chart.element, panel("Outcome of attempts", outcomes)),
    h("div", { class: "columns" }, panel("Items", items), auditPanel(id)),
  );

  /** @param {Sale} latest */
  function showSale(latest) {
    sale = latest;
    // The key leaves out the fields that change with every poll.
    renderSummary({ ...sale, server_time: "", items: [] }, () => saleSummary(sale));
    renderControls(sale.paused, () => saleControls(() => sale, onSaleChanged));
  }

  /** @param {Sale} latest */
  function onSaleChanged(latest) {
    showSale(latest);
    refresh();
  }

  const refresh = poll(
    pollIntervalMs,
    () => adminRequest("GET /v1/admin/sales/{id}/live", { id }),
    (live) => {
      showSale(live.sale);
      renderTotals([live.units, live.waiting, live.revenue, sale.currency], () => statTiles(live));
      renderOutcomes(live.outcomes, () => outcomeBars(live.outcomes));
      renderItems([live.items, sale.items, sale.currency], () => [itemTable(live)]);
      chart.show(live);
    },
    (staleReason) => {
      setText(staleNote, staleReason && `These figures are stale. ${staleReason}`);
      stats.classList.toggle("stale", staleReason !== "");
    },
  );
  showSale(sale);
  return { title: sale.title, content: [h("div", { class: "heading" }, summary, controls), staleNote, stats] };
}

/** @param {Sale} sale */
function saleSummary({ id, title, state, paused, test, mode, starts_at, ends_at, extended_until }) {
  const details = [
    id,
    mode,
    `${formatDateTime(locale, starts_at)} to ${formatDateTime(locale, ends_at)} (${timeZone})`,
    extended_until && `no deadline before ${formatTimestamp(extended_until)}`,
  ];
  const badges = [badge(state), paused && state !== "paused" && badge("paused"), test && badge("rehearsal")];
  return [
    h("div", { class: "toolbar" }, h("h1", {}, title), ...badges),
    h("p", { class: "quiet" }, details.filter(Boolean).join(" · ")),
  ];
}
