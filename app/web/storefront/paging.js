/** @import { FetchPage } from "../shared/paging.js" */
import { loadPages as loadPagesWithText } from "../shared/paging.js";
import { errorMessage, t } from "./language.js";

/**
 * Loads a list page by page, in the shopper's language.
 * @template {{id: string}} Entry
 * @param {FetchPage<Entry>} fetchPage
 * @param {(entries: Entry[]) => unknown} addEntries
 */
export function loadPages(fetchPage, addEntries) {
  return loadPagesWithText(fetchPage, addEntries, { showMore: t.showMore, errorMessage });
}
