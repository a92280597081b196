// The three pages that hold the form of a sale.
/** @import { NewSale, Sale, SaleChange, Shop } from "api" */
import { h } from "../../shared/dom.js";
import { persist } from "../../shared/retry.js";
import { form } from "../form.js";
import { page } from "../parts.js";
import { saleFields } from "../sale/fields.js";
import { admin, canWrite } from "../session.js";

const hourMs = 3_600_000;

export function newSalePage() {
  return creationPage("New sale", {}, 2 * hourMs);
}

/** @param {string} id */
export async function copySalePage(id) {
  const sale = await admin("GET /v1/admin/sales/{id}", { id });
  const lengthMs = Date.parse(sale.ends_at) - Date.parse(sale.starts_at);
  return creationPage(`Copy of ${sale.title}`, { ...sale, visible_at: undefined, paused: false }, lengthMs);
}

/** @param {string} id */
export async function editSalePage(id) {
  const sale = await admin("GET /v1/admin/sales/{id}", { id });
  const about =
    "Only what you change is sent. Prices, the currency and the time to pay are fixed from the first order on.";
  return formPage(
    { title: `Edit ${sale.title}`, about, submit: "Save changes", back: `/admin/sales/${id}` },
    sale,
    true,
    async (body) => (Object.keys(body).length === 0 ? sale : admin("PATCH /v1/admin/sales/{id}", { id, body })),
  );
}

/**
 * The start is put at least an hour off, so that a sale never opens by oversight.
 * @param {string} title
 * @param {Partial<Sale>} model
 * @param {number} lengthMs
 */
function creationPage(title, model, lengthMs) {
  const start = new Date(Date.now() + 2 * hourMs);
  start.setMinutes(0, 0, 0);
  if (start.getTime() - Date.now() < hourMs) start.setTime(start.getTime() + 2 * hourMs); // past an hour that the clocks repeat
  const times = { starts_at: start.toISOString(), ends_at: new Date(start.getTime() + lengthMs).toISOString() };
  // Not randomUUID, which a page has only over HTTPS.
  const extraHeaders = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return formPage({ title, submit: "Create sale", back: "/admin" }, { ...model, ...times }, false, (body) =>
    persist(() => admin("POST /v1/admin/sales", { body: /** @type {NewSale} */ (body), extraHeaders })),
  );
}

/**
 * @param {{title: string, about?: string, submit: string, back: string}} words
 * @param {Partial<Sale>} model
 * @param {boolean} exists
 * @param {(change: SaleChange) => Promise<Sale>} save
 */
async function formPage({ title, about, submit, back }, model, exists, save) {
  if (!canWrite) return page({ title, about: "This key can only read." });
  const { sections, read } = saleFields(model, exists, await allShops());
  const work = async () => location.replace(`/admin/sales/${(await save(read())).id}`);
  const beside = h("a", { class: "button", href: back }, "Go back");
  return page({ title, about }, form({ submit, work, beside }, ...sections));
}

async function allShops() {
  /** @type {Shop[]} */
  const shops = [];
  for (let more = true; more; ) {
    const { data, has_more } = await admin("GET /v1/shops", {
      query: { limit: 1000, starting_after: shops.at(-1)?.id },
    });
    shops.push(...data);
    more = has_more;
  }
  return shops;
}
