openapi: 3.0.3
info:
  title: seckill
  version: "1"
  description: |
    A flash-sale service. Ids are strings, amounts are integer minor units, and times are RFC 3339 with an
    offset. A request body is one JSON object of at most 64 KiB, and an unknown field in it is refused.
    Lists run newest first and show recorded orders only. Errors are RFC 9457 problems with a stable `code`.
    After a 503 the outcome is unknown, and the request is safe to repeat.
tags:
  - name: shopper
  - name: admin
  - name: provider
  - name: health
paths:
  /healthz:
    get:
      tags: [health]
      operationId: health
      summary: Is the process alive?
      responses:
        "200": {$ref: "#/components/responses/Done"}
  /readyz:
    get:
      tags: [health]
      operationId: ready
      summary: Can it take orders or store payments?
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/sales:
    get:
      tags: [shopper]
      operationId: listSales
      summary: List the visible sales
      parameters: &paging
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200": {$ref: "#/components/responses/Sales"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}:
    parameters: &id
      - $ref: "#/components/parameters/ID"
    get:
      tags: [shopper]
      operationId: getSale
      summary: Read a visible sale
      responses:
        "200": {$ref: "#/components/responses/OneSale"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}/orders:
    parameters: *id
    post:
      tags: [shopper]
      operationId: buy
      summary: Order
      description: |
        A shopper holds at most one live order in a sale. Refusals are 409 `already_ordered` (with `order_id`),
        `sold_out`, `insufficient_stock`, `not_started`, `ended` and `paused`, and 429 `rate_limited`.
      security: &shopper [{shopper: []}]
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
      responses:
        "202":
          description: A new order. It will not be lost, and can be read by its id at once.
          content: &order
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
        "200":
          description: The shopper's live order for that item and quantity, even after the sale sold out or ended.
          content: *order
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders:
    get:
      tags: [shopper]
      operationId: listOrders
      summary: List the shopper's orders
      security: *shopper
      parameters: *paging
      responses:
        "200": {$ref: "#/components/responses/Orders"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders/{id}:
    parameters: *id
    get:
      tags: [shopper]
      operationId: getOrder
      summary: Read an order
      description: Another shopper's order is 404 `not_found`.
      security: *shopper
      responses: &oneOrder
        "200": {$ref: "#/components/responses/OneOrder"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders/{id}/cancel:
    parameters: *id
    post:
      tags: [shopper]
      operationId: cancelOrder
      summary: Cancel an order
      description: |
        The shopper may then order again. An order that is already cancelled, expired or rejected is returned
        as it is. One that was paid is 409 `not_cancellable`.
      security: *shopper
      responses: *oneOrder
  /v1/orders/{id}/pay:
    parameters: *id
    post:
      tags: [shopper]
      operationId: startCheckout
      summary: Start the checkout
      description: |
        Posts the order to the shop's checkout endpoint and relays the answer. The order is then held 60 s past
        its deadline. 409 `not_payable` if it is paid, closed or overdue; 409 `no_provider` if no endpoint is set.
      security: *shopper
      responses:
        "200":
          description: How to go on with the payment.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Checkout"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/webhooks/payment:
    post:
      tags: [provider]
      operationId: reportPayment
      summary: Report a payment or a refund
      description: |
        Signed as Standard Webhooks, in the headers `webhook-id`, `webhook-timestamp` and `webhook-signature`.
        401 if not authentic, 404 if no secret is set, and 200 once stored, whatever became of the order.
        Other types are acknowledged and ignored, and so are unknown fields.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaymentReport"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/admin/sales:
    get:
      tags: [admin]
      operationId: adminListSales
      summary: List all sales
      security: &admin [{admin: []}]
      parameters: *paging
      responses:
        "200": {$ref: "#/components/responses/Sales"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      tags: [admin]
      operationId: createSale
      summary: Create a sale
      security: *admin
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat returns the same sale. The same key with other fields is 409 `idempotency_key_reused`.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewSale"}
      responses:
        "201": {$ref: "#/components/responses/OneSale"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}:
    parameters: *id
    get:
      tags: [admin]
      operationId: adminGetSale
      summary: Read any sale
      security: *admin
      responses: &oneSale
        "200": {$ref: "#/components/responses/OneSale"}
        default: {$ref: "#/components/responses/Failure"}
    patch:
      tags: [admin]
      operationId: updateSale
      summary: Change a sale
      description: |
        Items are matched by `sku`, and a new one is added. Stock below what is live or written off is 409
        `stock_in_use`. A new price, currency or payment window after the first order is 409 `has_orders`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SaleChange"}
      responses: *oneSale
    delete:
      tags: [admin]
      operationId: deleteSale
      summary: Delete a sale
      description: After the first order it is 409 `has_orders`.
      security: *admin
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/orders:
    parameters: *id
    get:
      tags: [admin]
      operationId: adminListOrders
      summary: List a sale's orders
      security: *admin
      parameters: *paging
      responses:
        "200": {$ref: "#/components/responses/Orders"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/audit:
    parameters: *id
    get:
      tags: [admin]
      operationId: auditSale
      summary: Account for a sale's units
      description: It reads every live order, and is 503 while the gate is being rebuilt.
      security: *admin
      responses: &audit
        "200":
          description: The audit.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Audit"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/repair:
    parameters: *id
    post:
      tags: [admin]
      operationId: repairSale
      summary: Rebuild a sale's gate from MySQL, then audit it
      description: Purchases are answered 503 for the seconds that it takes.
      security: *admin
      responses: *audit
  /v1/admin/orders/{id}:
    parameters: *id
    get:
      tags: [admin]
      operationId: adminGetOrder
      summary: Read any order
      security: *admin
      responses: *oneOrder
  /v1/admin/orders/{id}/pay:
    parameters: *id
    post:
      tags: [admin]
      operationId: markPaid
      summary: Report the full amount as paid
      description: |
        The same `payment_id` here and in the webhook is one payment. If the order cannot be paid, the payment
        is stored as `refund_due`. An id already used for another order is 409 `payment_in_use`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaidNotice"}
      responses: *oneOrder
  /v1/admin/orders/{id}/refund:
    parameters: *id
    post:
      tags: [admin]
      operationId: refundOrder
      summary: Refund a paid order
      description: |
        Its payment is `refund_due` until the provider confirms. An order that was never paid is 409 `not_refundable`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RefundRequest"}
      responses: *oneOrder
  /v1/admin/payments:
    get:
      tags: [admin]
      operationId: listPayments
      summary: List payments, such as those unmatched or owed back
      security: *admin
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/PaymentStatus"}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200":
          description: A page of payments.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PaymentList"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/parked:
    get:
      tags: [admin]
      operationId: listParked
      summary: Show the oldest parked messages, and leave them parked
      security: *admin
      parameters: &limit
        - $ref: "#/components/parameters/Limit"
      responses: &parked
        "200":
          description: The messages.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ParkedList"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/parked/replay:
    post:
      tags: [admin]
      operationId: replayParked
      summary: Send the oldest parked messages back to their queues
      description: One that is still unusable is parked again.
      security: *admin
      parameters: *limit
      responses: *parked

components:
  securitySchemes:
    shopper:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: HS256. `sub` is the shopper's id, 1 to 128 bytes, and `exp` is required.
    admin:
      type: http
      scheme: bearer
      description: The admin key.
  parameters:
    ID:
      {name: id, in: path, required: true, schema: {type: string}}
    Limit:
      {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    StartingAfter:
      name: starting_after
      in: query
      description: The id of the last entry on the page before.
      schema: {type: string}
  responses:
    Done:
      description: Done.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/OK"}
    OneSale:
      description: The sale.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Sale"}
    Sales:
      description: A page of sales.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/SaleList"}
    OneOrder:
      description: The order.
      content: *order
    Orders:
      description: A page of orders.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/OrderList"}
    Failure:
      description: A refusal, or with 503 an unknown outcome.
      headers:
        Retry-After:
          description: Seconds to wait, with 429 and 503.
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
  schemas:
    OK:
      type: object
      additionalProperties: false
      required: [ok]
      properties:
        ok: {type: boolean}
    Problem:
      type: object
      additionalProperties: false
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          x-go-type: sale.Code
          enum: [invalid_request, unauthorized, not_found, method_not_allowed, too_large, rate_limited, unavailable,
            internal, already_ordered, sold_out, insufficient_stock, not_started, ended, paused, not_cancellable,
            not_payable, not_refundable, no_provider, payment_in_use, stock_in_use, has_orders, idempotency_key_reused]
        detail: {type: string}
        field: {type: string, description: "The bad input, with `invalid_request`.", x-go-type-skip-optional-pointer: true}
        order_id: {type: string, description: "The order in the way, with `already_ordered`.", x-go-type-skip-optional-pointer: true}
    Metadata:
      type: object
      description: The shop's own data, at most 2048 bytes as compact JSON. It is kept and returned as given.
      x-go-type: sale.Metadata
    Amount:
      {type: integer, format: int64, minimum: 0, maximum: 9007199254740991, description: In minor units.}

    SaleChange:
      type: object
      additionalProperties: false
      properties:
        title: {type: string, description: 1 to 600 bytes.}
        currency: {type: string, description: An ISO 4217 code., example: CNY}
        visible_at: {type: string, format: date-time, description: Shoppers see nothing of the sale before this. The default is now.}
        starts_at: {type: string, format: date-time}
        ends_at: {type: string, format: date-time}
        max_quantity: {type: integer, format: int64, minimum: 1, maximum: 1000000, description: Units in one order. The default is 1.}
        payment_window_seconds: {type: integer, format: int64, minimum: 1, maximum: 86400, description: The default is 1800.}
        paused: {type: boolean}
        test: {type: boolean, description: "A rehearsal, which real shoppers and the shop's systems never see. Set at creation."}
        metadata: {$ref: "#/components/schemas/Metadata"}
        items:
          type: array
          maxItems: 100
          x-go-type-skip-optional-pointer: true
          items: {$ref: "#/components/schemas/ItemChange"}
    ItemChange:
      type: object
      description: A new item needs all three fields.
      additionalProperties: false
      required: [sku]
      properties:
        sku: {type: string, description: 1 to 64 bytes.}
        price: {$ref: "#/components/schemas/Amount"}
        stock: {type: integer, format: int64, minimum: 0, maximum: 1000000000, description: "The total, sold units included."}
    NewSale:
      x-go-type: SaleChange
      allOf:
        - $ref: "#/components/schemas/SaleChange"
        - required: [title, currency, starts_at, ends_at, items]
    Sale:
      type: object
      additionalProperties: false
      required: [id, title, currency, state, visible_at, starts_at, ends_at, server_time, max_quantity, payment_window_seconds, paused, items]
      properties:
        id: {type: string}
        title: {type: string}
        currency: {type: string}
        state: {type: string, enum: [scheduled, open, paused, sold_out, ended], x-go-type: sale.State}
        visible_at: {type: string, format: date-time}
        starts_at: {type: string, format: date-time}
        ends_at: {type: string, format: date-time}
        server_time: {type: string, format: date-time, description: For a countdown that does not trust the device's clock.}
        max_quantity: {type: integer, format: int64}
        payment_window_seconds: {type: integer, format: int64}
        paused: {type: boolean}
        test: {type: boolean, description: Admin only.}
        metadata: {$ref: "#/components/schemas/Metadata"}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
    Item:
      type: object
      additionalProperties: false
      required: [sku, price, stock, available]
      properties:
        sku: {type: string}
        price: {$ref: "#/components/schemas/Amount"}
        stock: {type: integer, format: int64}
        available: {type: integer, format: int64, description: May be up to a second old.}
    SaleList:
      type: object
      additionalProperties: false
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Sale"}}
        has_more: {type: boolean}
    Audit:
      type: object
      description: In units. They add up to the stock whenever nothing is in flight, and work in flight is not a problem.
      additionalProperties: false
      required: [ok, stock, available, queued, unpaid, paid, written_off, problems]
      properties:
        ok: {type: boolean}
        stock: {type: integer, format: int64}
        available: {type: integer, format: int64, description: The gate's count. The others come from orders.}
        queued: {type: integer, format: int64}
        unpaid: {type: integer, format: int64}
        paid: {type: integer, format: int64}
        written_off: {type: integer, format: int64}
        problems: {type: array, maxItems: 20, items: {type: string}}

    NewOrder:
      type: object
      additionalProperties: false
      properties:
        sku: {type: string, description: May be left out of a one-item sale., x-go-type-skip-optional-pointer: true}
        quantity: {type: integer, format: int64, minimum: 1, maximum: 1000000, default: 1}
        metadata: {$ref: "#/components/schemas/Metadata"}
    Order:
      type: object
      additionalProperties: false
      required: [id, sale_id, shopper_id, shopper_source, sku, quantity, amount, currency, status, version, created_at, expires_at, metadata, payments]
      properties:
        id: {type: string, pattern: "^ord_[0-9A-Z]{26}$"}
        sale_id: {type: string}
        shopper_id: {type: string}
        shopper_source: {type: string, enum: [jwt, test], x-go-type: sale.Source}
        sku: {type: string}
        quantity: {type: integer, format: int64}
        amount: {$ref: "#/components/schemas/Amount"}
        currency: {type: string}
        status: {type: string, enum: [queued, unpaid, paid, cancelled, expired, rejected, refunded], x-go-type: sale.Status}
        version: {type: integer, format: int64, description: Rises with each change.}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        metadata: {$ref: "#/components/schemas/Metadata"}
        payments: {type: array, items: {$ref: "#/components/schemas/Payment"}}
    OrderList:
      type: object
      additionalProperties: false
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Order"}}
        has_more: {type: boolean}

    Checkout:
      type: object
      additionalProperties: false
      properties:
        checkout_url: {type: string, description: Where to send the shopper., x-go-type-skip-optional-pointer: true}
        params:
          description: For an in-app wallet.
          x-go-type: json.RawMessage
          x-go-type-skip-optional-pointer: true
    PaymentStatus:
      type: string
      enum: [applied, refund_due, refunded, unmatched]
      x-go-type: sale.PaymentStatus
    Payment:
      type: object
      additionalProperties: false
      required: [id, amount, currency, status]
      properties:
        id: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        currency: {type: string}
        status: {$ref: "#/components/schemas/PaymentStatus"}
        refunded_amount: {type: integer, format: int64, description: What the provider has reported as refunded., x-go-type-skip-optional-pointer: true, x-omitzero: true}
        order_id: {type: string, description: Only in the list of payments.}
        received_at: {type: string, format: date-time, description: Only in the list of payments.}
    PaymentList:
      type: object
      additionalProperties: false
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Payment"}}
        has_more: {type: boolean}
    PaymentReport:
      type: object
      required: [type, data]
      properties:
        type: {type: string, description: "`payment.succeeded` or `payment.refunded`."}
        data: {$ref: "#/components/schemas/PaymentData"}
    PaymentData:
      type: object
      required: [order_id, payment_id, amount, currency]
      properties:
        order_id: {type: string, description: At most 255 bytes.}
        payment_id: {type: string, description: 1 to 255 bytes. It is what makes two deliveries the same payment.}
        amount: {type: integer, format: int64, minimum: 0, x-go-type: "*int64", description: "In a refund, all that has been refunded so far."}
        currency: {type: string}
    PaidNotice:
      type: object
      additionalProperties: false
      required: [payment_id]
      properties:
        payment_id: {type: string, description: 1 to 255 bytes.}
    RefundRequest:
      type: object
      additionalProperties: false
      required: [restock]
      properties:
        restock: {type: boolean, x-go-type: "*bool", description: False writes the units off.}

    ParkedMessage:
      type: object
      additionalProperties: false
      required: [queue, reason, body]
      properties:
        queue: {type: string, description: "Where it came from: `create` or `timeout`."}
        reason: {type: string}
        published_at: {type: string, format: date-time}
        body: {type: string, description: Its first 1000 bytes.}
    ParkedList:
      type: object
      additionalProperties: false
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/ParkedMessage"}}
        has_more: {type: boolean}
