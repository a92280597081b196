import { readInPages as readWithWords } from "../shared/paging.js";
import { explain, t } from "./language.js";

/**
 * Reads a list page by page, in the shopper's language.
 * @template {{id: string}} Entry
 * @param {(after: string | undefined) => Promise<{data: Entry[], has_more: boolean}>} read
 * @param {(entries: Entry[]) => unknown} add
 */
export function readInPages(read, add) {
  return readWithWords(read, add, { showMore: t.showMore, explain });
}
