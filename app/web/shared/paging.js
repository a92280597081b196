import { alertBox, button, createErrorReporter } from "./controls.js";
import { h } from "./dom.js";

/**
 * Fetches the page that follows an entry. For the first page, both arguments are undefined.
 * @template Entry
 * @typedef {(afterId: string | undefined, last: Entry | undefined) => Promise<ListPage<Entry>>} FetchPage
 */

/**
 * @template Entry
 * @typedef {{data: Entry[], has_more: boolean}} ListPage
 */

/**
 * Loads a list's first page. Returns a footer that loads the next page when it is pressed or scrolled into view.
 * @template {{id: string}} Entry
 * @param {FetchPage<Entry>} fetchPage
 * @param {(entries: Entry[]) => unknown} addEntries
 * @param {{showMore: string, errorMessage: (error: unknown) => string}} text
 */
export async function loadPages(fetchPage, addEntries, { showMore, errorMessage }) {
  /** @type {Entry | undefined} */
  let lastEntry;
  const errorBox = alertBox();
  const withErrorReport = createErrorReporter(errorMessage);
  const moreButton = button({}, withErrorReport(errorBox, loadNextPage), showMore);
  const footer = h("div", { class: "stack more" }, errorBox, moreButton);
  /** @param {IntersectionObserverEntry[]} changes */
  const onIntersection = (changes) => {
    if (changes.some((change) => change.isIntersecting)) moreButton.click();
  };
  const observer = new IntersectionObserver(onIntersection, { rootMargin: "300px" });

  async function loadNextPage() {
    const page = await fetchPage(lastEntry?.id, lastEntry);
    await addEntries(page.data);
    lastEntry = page.data.at(-1) ?? lastEntry;
    observer.disconnect();
    // Observing again fires the callback if the button is still in view, which loads one more page.
    if (page.has_more) observer.observe(moreButton);
    else footer.replaceChildren();
  }

  await loadNextPage();
  return footer;
}
