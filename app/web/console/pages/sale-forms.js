// The pages that create, copy and edit a sale.
/** @import { NewSale, Sale, SaleChange, Shop } from "api" */
import { h, setChildren } from "../../shared/dom.js";
import { failedWith, newIdempotencyKey, RequestError } from "../../shared/http.js";
import { withRetries } from "../../shared/retry.js";
import { page } from "../components.js";
import { form } from "../form.js";
import { includesChange, requireNoConflict } from "../sale/edit-conflicts.js";
import { saleFields } from "../sale/fields.js";
import { adminRequest, canWrite } from "../session.js";

const hourMs = 3_600_000;
const versionConflictMessage =
  "A colleague changed this sale while you were editing, so nothing was saved. " +
  "The form now has their changes and yours. Check it, and save again";

export function newSalePage() {
  return creationPage("New sale", {}, 2 * hourMs);
}

/** @param {string} id */
export async function copySalePage(id) {
  const sale = await adminRequest("GET /v1/admin/sales/{id}", { id });
  const lengthMs = Date.parse(sale.ends_at) - Date.parse(sale.starts_at);
  return creationPage(`Copy of ${sale.title}`, { ...sale, visible_at: undefined, paused: false }, lengthMs);
}

/** @param {string} id */
export async function editSalePage(id) {
  const fetchSaleAndShops = () => Promise.all([adminRequest("GET /v1/admin/sales/{id}", { id }), fetchAllShops()]);
  let [sale, shops] = await fetchSaleAndShops();
  let fields = saleFields(sale, true, shops);
  const container = h("div", { class: "stack" }, ...fields.sections);

  async function save() {
    requireNoConflict(container);
    const change = fields.read();
    if (Object.keys(change).length === 0) return sale;
    try {
      return await adminRequest("PATCH /v1/admin/sales/{id}", { id, body: { ...change, version: sale.version } });
    } catch (error) {
      if (!failedWith(error, "version_conflict")) throw error;
      return mergeNewerVersion(change);
    }
  }

  /**
   * Loads the newer version of the sale, and copies the operator's edits into a form filled from it.
   * @param {SaleChange} change The change that was refused because the sale has a newer version.
   */
  async function mergeNewerVersion(change) {
    const { currency } = sale;
    [sale, shops] = await fetchSaleAndShops();
    // The newer version may come from this same change, if the response to an earlier try was lost.
    if (includesChange(sale, { currency, ...change })) return sale;
    const { edits } = fields;
    fields = saleFields(sale, true, shops);
    fields.copyEdits(edits);
    setChildren(container, ...fields.sections);
    throw new RequestError({ code: "version_conflict", detail: versionConflictMessage });
  }

  const about =
    "Only what you change is sent. From the first order on, the currency and the time to pay are fixed, " +
    "and a price can change only while the sale is paused.";
  return formPage(
    { title: `Edit ${sale.title}`, about, submitLabel: "Save changes", backPath: `/admin/sales/${id}` },
    save,
    container,
  );
}

/**
 * The default start is at least an hour away, so that a sale never opens by accident.
 * @param {string} title
 * @param {Partial<Sale>} initial
 * @param {number} lengthMs
 */
async function creationPage(title, initial, lengthMs) {
  const start = new Date(Date.now() + 2 * hourMs);
  start.setMinutes(0, 0, 0);
  // When daylight saving time ends, an hour repeats, and setMinutes may have picked the earlier one.
  if (start.getTime() - Date.now() < hourMs) start.setTime(start.getTime() + 2 * hourMs);
  const times = { starts_at: start.toISOString(), ends_at: new Date(start.getTime() + lengthMs).toISOString() };
  const extraHeaders = { "Idempotency-Key": newIdempotencyKey() };
  const shops = await fetchAllShops();
  const { sections, read } = saleFields({ ...initial, ...times }, false, shops);
  function save() {
    const body = /** @type {NewSale} */ (read());
    return withRetries(() => adminRequest("POST /v1/admin/sales", { body, extraHeaders }));
  }
  return formPage({ title, submitLabel: "Create sale", backPath: "/admin" }, save, ...sections);
}

/**
 * @param {{title: string, about?: string, submitLabel: string, backPath: string}} options
 * @param {() => Promise<Sale>} save
 * @param {HTMLElement[]} content
 */
function formPage({ title, about, submitLabel, backPath }, save, ...content) {
  if (!canWrite) return page({ title, about: "This key can only read." });
  async function onSubmit() {
    const sale = await save();
    location.replace(`/admin/sales/${sale.id}`);
  }
  const secondaryAction = h("a", { class: "button", href: backPath }, "Go back");
  return page({ title, about }, form({ submitLabel, onSubmit, secondaryAction }, ...content));
}

async function fetchAllShops() {
  /** @type {Shop[]} */
  const shops = [];
  let more = true;
  while (more) {
    const { data, has_more } = await adminRequest("GET /v1/shops", {
      query: { limit: 1000, starting_after: shops.at(-1)?.id },
    });
    shops.push(...data);
    more = has_more;
  }
  return shops;
}
