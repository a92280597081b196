// Creates a sale, buys one unit and reads the order, with a client that is generated from the OpenAPI file.
// It needs SECKILL_URL, SECKILL_ADMIN_KEY, and a shopper's token in SHOPPER_TOKEN. See docs/reference/api.md.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

function connect(token: string | undefined) {
  return createClient<paths>({ baseUrl: process.env.SECKILL_URL, headers: { Authorization: `Bearer ${token}` } });
}

const admin = connect(process.env.SECKILL_ADMIN_KEY);
const shopper = connect(process.env.SHOPPER_TOKEN);

const created = await admin.POST("/v1/admin/sales", {
  params: { header: { "Idempotency-Key": randomUUID() } },
  body: {
    title: "Spring drop",
    currency: "CNY",
    starts_at: new Date(Date.now() - 60_000).toISOString(),
    ends_at: new Date(Date.now() + 3_600_000).toISOString(),
    items: [{ sku: "42", price: 79900, stock: 100 }],
  },
});
if (created.error) throw new Error(created.error.detail);

// The quantity is 1 by default. A retry of this purchase must send the same key.
const bought = await shopper.POST("/v1/sales/{id}/orders", {
  params: { path: { id: created.data.id }, header: { "Idempotency-Key": randomUUID() } },
  body: { sku: "42", price: 79900, metadata: { address_id: "a1" } },
});
if (bought.error) throw new Error(bought.error.detail);

const order = await shopper.GET("/v1/orders/{id}", { params: { path: { id: bought.data.id } } });
if (order.error) throw new Error(order.error.detail);
assert.equal(order.data.quantity, 1);
assert.equal(order.data.amount, 79900);
assert.deepEqual(order.data.metadata, { address_id: "a1" });

// @ts-expect-error A sale needs a title, a currency, its times and its items. The compiler and the service agree.
const refused = await admin.POST("/v1/admin/sales", { body: {} });
assert.equal(refused.error?.code, "invalid_request");

console.log(`Order ${order.data.id} is ${order.data.status}.`);
