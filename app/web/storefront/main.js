// The server sends the same HTML for every path, and this script picks the page. Links cause full page loads.
/** @import { Child } from "../shared/dom.js" */
import { ignoreDoubleTaps } from "../shared/controls.js";
import { failedWith } from "../shared/http.js";
import { showLayout, showPage } from "./layout.js";
import { accountPage } from "./pages/account.js";
import { dropsPage } from "./pages/drops.js";
import { errorPage, notFoundPage } from "./pages/error.js";
import { feedPage } from "./pages/feed.js";
import { mostWantedPage } from "./pages/most-wanted.js";
import { ordersPage } from "./pages/orders.js";
import { salePage } from "./pages/sale.js";
import { shopPage, shopsPage } from "./pages/shops.js";
import { signInPage } from "./pages/sign-in.js";
import { watchSession } from "./session.js";
import { loadSettings } from "./settings.js";
import { signInWithToken, takeReturnedToken } from "./shop-sign-in.js";

/** @typedef {{title: string, content: Child[]}} Page */

/** @type {Record<string, (id: string) => Page | Promise<Page>>} */
const pages = {
  "/": dropsPage,
  "/sales/:id": salePage,
  "/shops": shopsPage,
  "/shops/:id": shopPage,
  "/most-wanted": mostWantedPage,
  "/feed": feedPage,
  "/orders": ordersPage,
  "/account": accountPage,
  "/sign-in": signInPage,
};

async function start() {
  const returnedToken = takeReturnedToken();
  const [, section, id = ""] = location.pathname.split("/");
  const route = id ? `/${section}/:id` : `/${section}`;
  const page = pages[route] ?? notFoundPage;
  ignoreDoubleTaps();
  watchSession();
  showLayout();
  try {
    await loadSettings();
    if (returnedToken) await signInWithToken(returnedToken);
    showLayout(); // again, now that the shop's name and the session are known
    showPage(await page(id));
  } catch (error) {
    showPage(failedWith(error, "not_found") ? notFoundPage() : errorPage(error));
  }
}

start();
