// Every path is served the same document. This picks its page, and links between pages are ordinary links.
/** @import { Child } from "../shared/dom.js" */
import { ignoreDoubleTaps } from "../shared/controls.js";
import { failedWith } from "../shared/http.js";
import { showFrame, showPage } from "./frame.js";
import { acceptHandOver, takeHandOver } from "./handover.js";
import { accountPage } from "./pages/account.js";
import { dropsPage } from "./pages/drops.js";
import { feedPage } from "./pages/feed.js";
import { mostWantedPage } from "./pages/most-wanted.js";
import { ordersPage } from "./pages/orders.js";
import { salePage } from "./pages/sale.js";
import { shopPage, shopsPage } from "./pages/shops.js";
import { signInPage } from "./pages/sign-in.js";
import { notFoundPage, troublePage } from "./pages/trouble.js";
import { watchSession } from "./session.js";
import { loadSettings } from "./settings.js";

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
  const handed = takeHandOver();
  const [, section, id = ""] = location.pathname.split("/");
  const page = pages[`/${section}${id && "/:id"}`] ?? notFoundPage;
  ignoreDoubleTaps();
  watchSession();
  showFrame();
  try {
    await loadSettings();
    if (handed) await acceptHandOver(handed);
    showFrame();
    showPage(await page(id));
  } catch (error) {
    showPage(failedWith(error, "not_found") ? notFoundPage() : troublePage(error));
  }
}

start();
