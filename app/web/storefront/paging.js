import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { t } from "./language.js";
import { alertBox, reporting } from "./parts.js";

/**
 * Reads a list's first page, and returns a footer that reads the next when it is scrolled to or pressed.
 * @template {{id: string}} Entry
 * @param {(after: string | undefined) => Promise<{data: Entry[], has_more: boolean}>} read
 * @param {(entries: Entry[]) => unknown} add
 */
export async function readInPages(read, add) {
  /** @type {string | undefined} */
  let cursor;
  const box = alertBox();
  const more = button({}, reporting(box, next), t.showMore);
  const footer = h("div", { class: "stack more" }, box, more);
  const nearby = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && more.click(), {
    rootMargin: "300px",
  });

  async function next() {
    const page = await read(cursor);
    await add(page.data);
    cursor = page.data.at(-1)?.id ?? cursor;
    nearby.disconnect();
    // Observing afresh reports a footer that is still in view.
    if (page.has_more) nearby.observe(more);
    else footer.replaceChildren();
  }

  await next();
  return footer;
}
