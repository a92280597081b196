// The server sends the same HTML for every path, and this script picks the page. Links cause full page loads.
/** @import { Child } from "../shared/dom.js" */
import { ignoreDoubleTaps } from "../shared/controls.js";
import { showLayout, showPage } from "./layout.js";
import { actionsPage } from "./pages/actions.js";
import { errorPage } from "./pages/error.js";
import { eventsPage } from "./pages/events.js";
import { orderPage } from "./pages/order.js";
import { ordersPage } from "./pages/orders.js";
import { parkedPage } from "./pages/parked.js";
import { paymentsPage } from "./pages/payments.js";
import { salePage } from "./pages/sale.js";
import { copySalePage, editSalePage, newSalePage } from "./pages/sale-forms.js";
import { salesPage } from "./pages/sales.js";
import { serversPage } from "./pages/servers.js";
import { showSignIn } from "./pages/sign-in.js";
import { session, watchSession } from "./session.js";

/** @typedef {{title: string, content: Child[]}} Page */

/** @type {Record<string, (id: string) => Page | Promise<Page>>} */
const pages = {
  "/admin": salesPage,
  "/admin/": salesPage,
  "/admin/sales/new": newSalePage,
  "/admin/sales/:id": salePage,
  "/admin/sales/:id/edit": editSalePage,
  "/admin/sales/:id/copy": copySalePage,
  "/admin/orders": ordersPage,
  "/admin/orders/:id": orderPage,
  "/admin/payments": paymentsPage,
  "/admin/events": eventsPage,
  "/admin/parked": parkedPage,
  "/admin/actions": actionsPage,
  "/admin/servers": serversPage,
};

/** The index of the id in a path such as "/admin/sales/sale_1", when it is split at each slash. */
const idSegment = 3;

async function start() {
  ignoreDoubleTaps();
  watchSession();
  if (!session) return showSignIn();
  const segments = location.pathname.split("/");
  const id = segments[idSegment] ?? "";
  segments.splice(idSegment, 1, ":id");
  const page = pages[location.pathname] ?? pages[segments.join("/")] ?? salesPage;
  showLayout();
  try {
    showPage(await page(id));
  } catch (error) {
    showPage(errorPage(error));
  }
}

start();
