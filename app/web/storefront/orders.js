/** @import { Order } from "api" */
import { failedWith } from "../shared/http.js";
import { StoredValue } from "../shared/storage.js";
import { continueAsGuest, session, shopperRequestOnce } from "./session.js";

/** @param {Order} order */
export const isUnpaid = (order) => order.status === "queued" || order.status === "unpaid";

/** @param {Order} order */
export const isLive = (order) => isUnpaid(order) || order.status === "paid";

/** @type {StoredValue<string>} */
const queuedOrderId = new StoredValue("sessionStorage", "unrecorded");

/**
 * Stores a queued order's id in this tab until the order is recorded. The stream shows only recorded orders,
 * and recording can take a while under load.
 * @param {Order} order
 */
export function trackQueuedOrder(order) {
  if (order.status === "queued") queuedOrderId.write(order.id);
  else if (queuedOrderId.read() === order.id) queuedOrderId.write(undefined);
}

export async function fetchQueuedOrder() {
  const id = queuedOrderId.read();
  if (!id || !session) return undefined;
  try {
    return await shopperRequestOnce("GET /v1/orders/{id}", { id }, continueAsGuest);
  } catch (error) {
    if (failedWith(error, "not_found")) queuedOrderId.write(undefined);
    return undefined;
  }
}
