// Checks that the generated types accept what the service accepts, and reject what it refuses. This file is never run.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const client = createClient<paths>();
const params = { path: { id: "id" } };
const terms = { title: "Drop", currency: "CNY", starts_at: "2027-03-01T10:00:00Z", ends_at: "2027-03-01T12:00:00Z" };
const sale = { ...terms, items: [{ sku: "42", price: 79900, stock: 100 }] };

client.POST("/v1/admin/sales", { body: { ...sale, metadata: { campaign: { id: 7 } } } });
// @ts-expect-error A new sale needs items.
client.POST("/v1/admin/sales", { body: terms });
// @ts-expect-error A new item needs a price and a stock.
client.POST("/v1/admin/sales", { body: { ...terms, items: [{ sku: "42" }] } });
client.PATCH("/v1/admin/sales/{id}", { params, body: { version: 3, items: [{ sku: "42", stock: 5 }] } });

client.POST("/v1/admin/imports", { body: { sales: [sale] } });
// @ts-expect-error An imported sale needs the same fields as any new sale.
client.POST("/v1/admin/imports", { body: { sales: [{}] } });

client.POST("/v1/admin/shops", { body: { name: "Shoes" } });
// @ts-expect-error A new shop needs a name.
client.POST("/v1/admin/shops", { body: {} });
client.PATCH("/v1/admin/shops/{id}", { params, body: { description: "Shoes and boots" } });

client.POST("/v1/admin/events/replay", { body: { delivery: "failed" } });
// @ts-expect-error A replay must select some events.
client.POST("/v1/admin/events/replay", { body: { to: "url" } });

client.GET("/v1/admin/orders", { params: { query: { q: "ann" } } });
// @ts-expect-error A search needs its text.
client.GET("/v1/admin/orders");

client.DELETE("/v1/admin/blocks", { params: { query: { shopper_id: "ann" } } });
// @ts-expect-error Unblocking needs a shopper.
client.DELETE("/v1/admin/blocks");

client.POST("/v1/sales/{id}/orders", { params });
client.PUT("/v1/sales/{id}/line", { params, body: {} });
client.POST("/v1/webhooks/stripe", { body: { id: "evt_1" } });
