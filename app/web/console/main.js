// Every path is served the same document. This picks its page, and links between pages are ordinary links.
/** @import { Child } from "../shared/dom.js" */
import { ignoreDoubleTaps } from "../shared/controls.js";
import { showFrame, showPage } from "./frame.js";
import { actionsPage } from "./pages/actions.js";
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
import { troublePage } from "./pages/trouble.js";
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

async function start() {
  ignoreDoubleTaps();
  watchSession();
  if (!session) return showSignIn();
  const steps = location.pathname.split("/");
  const [id = ""] = steps.splice(3, 1, ":id");
  const page = pages[location.pathname] ?? pages[steps.join("/")] ?? salesPage;
  showFrame();
  try {
    showPage(await page(id));
  } catch (error) {
    showPage(troublePage(error));
  }
}

start();
