openapi: 3.0.3
info:
  title: seckill
  version: "1"
  description: |
    The HTTP API of a flash-sale service.

    Ids are strings. Amounts are integers in minor units, such as cents. Times are RFC 3339 with an offset. Lists are
    sorted newest first, unless they say otherwise. Every GET route also accepts HEAD.

    A request body is one JSON object of at most 64 KiB, and an unknown field in it is refused. The URL and the headers
    together are limited to 32 KiB and 200 headers; a larger request gets 431 `too_large`.

    A later release may add fields to any response, so a client must ignore the fields that it does not know.

    An error is an RFC 9457 problem with a stable `code`. After a 503 you cannot know whether the request took effect,
    so send it again. Send an `Idempotency-Key` header on the routes that take one.
servers:
  - url: /
    description: The service that serves this file.
# A route needs no token unless it has a `security` of its own.
security: []
tags:
  - name: shopper
    description: Signing in, reading sales, ordering, waiting in line and paying.
  - name: audience
    description: Following shops, the feed, likes and daily check-ins.
  - name: admin
    description: Routes for operators and for the shop's back end. They need the admin key.
  - name: provider
    description: Webhooks that payment providers call. They need a signature instead of a token.
  - name: health
    description: Checks for load balancers and orchestrators.
paths:
  /healthz:
    get:
      tags: [health]
      operationId: health
      summary: Check that the process is running
      responses:
        "200": {$ref: "#/components/responses/Done"}
        4XX: {$ref: "#/components/responses/Refusal"}
  /readyz:
    get:
      tags: [health]
      operationId: ready
      summary: Check that the process can take orders or store payments
      responses:
        "200": {$ref: "#/components/responses/Done"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/storefront:
    get:
      tags: [shopper]
      operationId: getStorefront
      summary: Read the storefront's settings and the server's time
      description: The response is never cached, so you can use its `server_time` to set the clock of a countdown.
      responses:
        "200":
          description: The settings and the time.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Storefront"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/login/codes:
    post:
      tags: [shopper]
      operationId: sendLoginCode
      summary: Send a login code to a phone
      description: >-
        Earlier codes still work until they expire or one of them is used. If too many codes have been sent, the
        response is 429 `rate_limited`, and `Retry-After` says how long to wait. If phone login is off, the response is
        404.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CodeRequest"}
      responses:
        "200":
          description: The shop's SMS endpoint has accepted the code.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CodeSent"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/login:
    post:
      tags: [shopper]
      operationId: logIn
      summary: Exchange a login code for a token
      description: >-
        The response is 401 `unauthorized` if the code is wrong, used or expired, or after too many wrong guesses.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LoginRequest"}
      responses:
        "200":
          description: A new login session.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Login"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      tags: [shopper]
      operationId: getLogin
      summary: Read the shopper that the token belongs to
      security: &shopper [{shopper: []}]
      responses:
        "200":
          description: The shopper.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Shopper"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      tags: [shopper]
      operationId: logOut
      summary: End the token's login session
      description: You can safely repeat this request. A JWT has no login session, so it gets 400.
      security: *shopper
      responses: &done
        "200": {$ref: "#/components/responses/Done"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/shops:
    get:
      tags: [shopper]
      operationId: listShops
      summary: List the shops
      parameters: &paging
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200": {$ref: "#/components/responses/Shops"}
        "304": {$ref: "#/components/responses/Unchanged"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/shops/{id}:
    parameters: &id
      - $ref: "#/components/parameters/ID"
    get:
      tags: [shopper]
      operationId: getShop
      summary: Read a shop
      responses:
        "200": {$ref: "#/components/responses/OneShop"}
        "304": {$ref: "#/components/responses/Unchanged"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales:
    get:
      tags: [shopper]
      operationId: listSales
      summary: List the visible sales
      parameters: &saleFilter
        - {name: shop_id, in: query, description: Return only the sales of this shop., schema: {type: string}}
        - name: current
          in: query
          description: If true, return only the sales that have not ended.
          schema: {type: boolean}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200": {$ref: "#/components/responses/Sales"}
        "304": {$ref: "#/components/responses/Unchanged"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}:
    parameters: *id
    get:
      tags: [shopper]
      operationId: getSale
      summary: Read a visible sale
      responses:
        "200": {$ref: "#/components/responses/OneSale"}
        "304": {$ref: "#/components/responses/Unchanged"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}/orders:
    parameters: *id
    post:
      tags: [shopper]
      operationId: buy
      summary: Place an order
      description: |
        A shopper can have at most one live order in a sale. An order is live while it is queued, unpaid or paid.

        The request can be refused with:

        - 409 `already_ordered`: the shopper has a different live order, which `order_id` names.
        - 409 `sold_out` or `insufficient_stock`: no units are left, or too few.
        - 409 `not_started`, `paused` or `ended`: the sale is not taking orders.
        - 409 `price_changed`: the item's price or currency differs from the one in the request.
        - 409 `join_line`: the sale is a draw, so the shopper must join its line.
        - 403 `not_eligible`: the shopper may not buy in this sale.
        - 429 `rate_limited`: there are too many requests.
      security: *shopper
      parameters: &purchaseKey
        - name: Idempotency-Key
          in: header
          description: >-
            Any text. Use a new key for each press of the button, and the same key for the retries of that press. A
            retry never makes a second order. It returns the first order, even if that has been cancelled or has
            expired. The same key with another item or quantity gets 409 `idempotency_key_reused`.
          schema: {type: string, maxLength: 255}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
      responses:
        "202":
          description: A new order. It will not be lost, and you can read it by its id at once.
          content: &order
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
        "200":
          description: >-
            An existing order. It is either the shopper's live order for that item and quantity, even if the sale has
            sold out or ended; or the order that the same `Idempotency-Key` made, whatever its status.
          content: *order
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}/line:
    parameters: *id
    put:
      tags: [shopper]
      operationId: joinLine
      summary: Join the sale's line
      description: |
        The line is the sale's waitlist. Repeating the request returns the same place. If the sale's mode is `race`, and
        there are units that nobody is waiting for, the shopper gets an order at once and the status is `ordered`.

        The request can be refused for the same reasons as an order. It also gets 409 `already_in_line` if the shopper
        is waiting for another item or quantity.

        The shopper keeps the price at which they joined. If the price falls, they get the lower price.
      security: *shopper
      parameters: *purchaseKey
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
      responses: &place
        "200":
          description: The shopper's place in line.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Place"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      tags: [shopper]
      operationId: getPlace
      summary: Read the shopper's place in line
      security: *shopper
      responses: *place
    delete:
      tags: [shopper]
      operationId: leaveLine
      summary: Leave the sale's line
      description: >-
        You can safely repeat this request. It does not cancel an order that the line has made. After 100 entries in one
        sale, a shopper cannot leave the line again, and gets 409 `left_too_often`.
      security: *shopper
      responses: *place
  /v1/sales/{id}/draw:
    parameters: *id
    get:
      tags: [shopper]
      operationId: getDraw
      summary: Read the public record of a draw
      description: The entries are listed in the order in which they were drawn. Before the draw, the list is empty.
      security: &optionalShopper [{}, {shopper: []}]
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
        - name: starting_after
          in: query
          description: The rank of the last entry on the previous page.
          schema: {type: string}
      responses:
        "200":
          description: A page of the record.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DrawRecord"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}/stream:
    parameters: *id
    get:
      tags: [shopper]
      operationId: streamSale
      security: *optionalShopper
      summary: Stream the changes to a sale, and to the shopper's order and place in line
      description: |
        The response is a stream of Server-Sent Events named `sale`, `order` and `line`. Their data is a Sale, an Order
        and a Place. Each event is sent when the stream opens, and again whenever its data changes. Without a shopper's
        token, only `sale` is sent.

        The stream ends when the token expires, after an hour, or when the process stops. The client should then connect
        again.
      responses:
        "200":
          description: The stream.
          content:
            text/event-stream:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Refusal"}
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
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders/{id}:
    parameters: *id
    get:
      tags: [shopper]
      operationId: getOrder
      summary: Read an order
      description: If the order belongs to another shopper, the response is 404 `not_found`.
      security: *shopper
      responses: &oneOrder
        "200": {$ref: "#/components/responses/OneOrder"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders/{id}/history:
    parameters: *id
    get:
      tags: [shopper]
      operationId: getHistory
      summary: Read an order's history, oldest first
      security: *shopper
      responses: &history
        "200":
          description: The whole history.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/orders/{id}/cancel:
    parameters: *id
    post:
      tags: [shopper]
      operationId: cancelOrder
      summary: Cancel an order
      description: >-
        The shopper may then order again. An order that is already cancelled, expired or rejected is returned unchanged.
        An order that was paid gets 409 `not_cancellable`.
      security: *shopper
      responses: *oneOrder
  /v1/orders/{id}/pay:
    parameters: *id
    post:
      tags: [shopper]
      operationId: startCheckout
      summary: Start the checkout
      description: |
        Returns the response of the shop's checkout endpoint, or the URL of the order's Stripe Checkout Session. The
        order's units then stay reserved for 60 seconds past its deadline.

        The request can be refused with:

        - 409 `not_payable`: the order is paid, closed or overdue.
        - 409 `no_provider`: the payment provider is not set up.
        - 409 `provider_refused`: Stripe refused the order.
        - 429 `rate_limited`: the shopper has sent too many requests.
      security: *shopper
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CheckoutRequest"}
      responses:
        "200":
          description: What the client needs to continue the payment.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Checkout"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/shops/{id}/follow:
    parameters: *id
    put:
      tags: [audience]
      operationId: followShop
      summary: Follow a shop
      description: Each sale of this shop that becomes visible later is added to the shopper's feed.
      security: *shopper
      responses: &following
        "200":
          description: Whether the shopper follows the shop.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Following"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      tags: [audience]
      operationId: getFollowing
      summary: Check whether the shopper follows a shop
      security: *shopper
      responses: *following
    delete:
      tags: [audience]
      operationId: unfollowShop
      summary: Stop following a shop
      description: Sales that are already in the shopper's feed stay there.
      security: *shopper
      responses: *following
  /v1/following:
    get:
      tags: [audience]
      operationId: listFollowing
      summary: List the shops that the shopper follows
      security: *shopper
      parameters: *paging
      responses:
        "200": {$ref: "#/components/responses/Shops"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/feed:
    get:
      tags: [audience]
      operationId: getFeed
      summary: Read the shopper's feed, newest first
      security: *shopper
      parameters: *paging
      responses:
        "200":
          description: A page of the feed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Feed"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/sales/{id}/like:
    parameters: *id
    put:
      tags: [audience]
      operationId: likeSale
      summary: Like a sale that has not started
      description: Once the sale has started, its likes cannot change, and the response is 409 `started`.
      security: *shopper
      responses: &liking
        "200":
          description: Whether the shopper likes the sale, and how many shoppers like it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Liking"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      tags: [audience]
      operationId: getLiking
      summary: Read a sale's likes
      description: Without a token, `liked` is false.
      security: *optionalShopper
      responses: *liking
    delete:
      tags: [audience]
      operationId: unlikeSale
      summary: Remove the shopper's like from a sale
      security: *shopper
      responses: *liking
  /v1/most-wanted:
    get:
      tags: [audience]
      operationId: getMostWanted
      summary: List the upcoming sales that have the most likes
      description: Returns at most 100 sales. Sales with no likes are left out.
      responses:
        "200":
          description: The sales, with the most liked first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MostWanted"}
        "304": {$ref: "#/components/responses/Unchanged"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/check-in:
    put:
      tags: [audience]
      operationId: checkIn
      summary: Check in for today
      security: *shopper
      responses: &checkIns
        "200":
          description: The shopper's check-ins.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CheckIns"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    get:
      tags: [audience]
      operationId: getCheckIns
      summary: Read the shopper's check-ins and streak
      security: *shopper
      responses: *checkIns

  /v1/webhooks/payment:
    post:
      tags: [provider]
      operationId: reportPayment
      summary: Report a payment or a refund
      description: |
        Sign the request as Standard Webhooks describes, with the headers `webhook-id`, `webhook-timestamp` and
        `webhook-signature`.

        The response is 200 once the report is stored, whatever its effect on the order. It is 401 if the signature is
        not valid, and 404 if no webhook secret is set. A report of an unknown type gets 200 and is ignored. Unknown
        fields are ignored too.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaymentReport"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/webhooks/stripe:
    post:
      tags: [provider]
      operationId: reportStripeEvent
      summary: Receive an event from Stripe
      description: |
        Stripe signs the request in the header `Stripe-Signature`. Events of any Stripe API version are accepted.

        The response is 200 once the event is stored. It is 401 if the signature is not valid, and 404 if no webhook
        secret is set. An event about one of the account's other payments gets 200 and is ignored.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: true, x-go-type: "map[string]any"}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/admin/status:
    get:
      tags: [admin]
      operationId: getStatus
      summary: Read the servers' state and the problems that need an operator
      description: This route works even while MySQL, Redis and RabbitMQ are down. The status may be up to a second old.
      security: &admin [{admin: []}]
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/actions:
    get:
      tags: [admin]
      operationId: listActions
      summary: List the operators' actions
      description: >-
        Each admin request is logged before it runs, except for reads and `pay`. To log the operator's name with a
        request, send the name percent-encoded in the header `Seckill-Operator`.
      security: *admin
      parameters:
        - name: subject
          in: query
          description: Return only the actions on the sale, shop or order with this id.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200":
          description: A page of actions.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ActionList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/shops:
    post:
      tags: [admin]
      operationId: createShop
      summary: Create a shop
      description: >-
        Shop names are unique. Repeating the request with the same fields returns the same shop. The same name with
        different fields gets 409 `name_in_use`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewShop"}
      responses:
        "201": {$ref: "#/components/responses/OneShop"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/shops/{id}:
    parameters: *id
    patch:
      tags: [admin]
      operationId: updateShop
      summary: Change a shop
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ShopChange"}
      responses:
        "200": {$ref: "#/components/responses/OneShop"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      tags: [admin]
      operationId: deleteShop
      summary: Delete a shop
      description: If any sale belongs to the shop, the response is 409 `has_sales`.
      security: *admin
      responses:
        "204": {description: The shop was deleted.}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/shoppers/{id}:
    parameters: *id
    get:
      tags: [admin]
      operationId: findShopper
      summary: Read a shopper who signs in by phone
      description: The `id` is the shopper's id, or their phone number in any usual format.
      security: *admin
      responses:
        "200":
          description: The shopper, with the full phone number.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Shopper"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/demand:
    get:
      tags: [admin]
      operationId: getDemand
      summary: Compare the likes and the stock of the most liked upcoming sales
      security: *admin
      responses:
        "200":
          description: The sales, with the most liked first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DemandList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales:
    get:
      tags: [admin]
      operationId: adminListSales
      summary: List all sales
      security: *admin
      parameters: *saleFilter
      responses:
        "200": {$ref: "#/components/responses/Sales"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      tags: [admin]
      operationId: createSale
      summary: Create a sale
      security: *admin
      parameters:
        - name: Idempotency-Key
          in: header
          description: >-
            Repeating the request with the same key returns the same sale. The same key with different fields gets 409
            `idempotency_key_reused`.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewSale"}
      responses:
        "201": {$ref: "#/components/responses/OneSale"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/imports:
    post:
      tags: [admin]
      operationId: importSales
      summary: Create many sales at once
      description: |
        Either all the sales are stored or none is. If there is any problem, `ok` is false and nothing is stored.

        A sale is identified by its shop, title and `starts_at`, so repeating an import creates nothing. A sale that was
        imported before with different content is reported as a problem. The body may be up to 8 MiB.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Import"}
      responses:
        "200":
          description: The result for each sale, or the problems.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportReport"}
        4XX: {$ref: "#/components/responses/Refusal"}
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
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    patch:
      tags: [admin]
      operationId: updateSale
      summary: Change a sale
      description: |
        Fields that you leave out do not change. Items are matched by `sku`, and an item with a new `sku` is added.

        The request can be refused with:

        - 409 `stock_in_use`: the stock would be less than the units that are in live orders or written off.
        - 409 `has_orders`: the sale has an order, so its currency and payment window cannot change. Its prices can
          change only while it is paused.
        - 409 `version_conflict`: `version` is not the sale's current version.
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
      description: Once the sale has an order, the response is 409 `has_orders`.
      security: *admin
      responses:
        "204": {description: The sale was deleted.}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/stock:
    parameters: *id
    post:
      tags: [admin]
      operationId: addStock
      summary: Increase or decrease an item's stock
      description: >-
        Concurrent additions all count. If the stock would be less than the units that are in live orders or written
        off, the response is 409 `stock_in_use`.
      security: *admin
      parameters:
        - name: Idempotency-Key
          in: header
          description: >-
            Without a key, repeating the request adds the units again. With one, a repeat within seven days gets the
            first response. The same key with different fields gets 409 `idempotency_key_reused`.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StockAddition"}
      responses: *oneSale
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
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/live:
    parameters: *id
    get:
      tags: [admin]
      operationId: getLiveSale
      summary: Read a sale's live figures, summed over all processes
      description: This route reads counters and not orders, so you can call it every second during a busy sale.
      security: *admin
      responses:
        "200":
          description: The live figures.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/LiveSale"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/audit:
    parameters: *id
    get:
      tags: [admin]
      operationId: auditSale
      summary: Check that a sale's units and money add up
      description: >-
        The audit reads every live order. While the sale's gate (its stock and holds in Redis) is being rebuilt, the
        response is 503.
      security: *admin
      responses: &audit
        "200":
          description: The result of the audit.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Audit"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/sales/{id}/repair:
    parameters: *id
    post:
      tags: [admin]
      operationId: repairSale
      summary: Rebuild a sale's gate in Redis from MySQL, then audit the sale
      description: The rebuild takes some seconds. During that time, purchases in the sale get 503.
      security: *admin
      responses: *audit
  /v1/admin/sales/{id}/extend:
    parameters: *id
    post:
      tags: [admin]
      operationId: extendDeadlines
      summary: Extend every payment deadline in a sale
      description: >-
        After this request, no unpaid order in the sale has a deadline before `until`. This also applies to orders that
        are placed later. A deadline never moves to an earlier time.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Extension"}
      responses:
        "200":
          description: The deadlines were extended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Extended"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/orders:
    get:
      tags: [admin]
      operationId: findOrders
      summary: Find orders by id, shopper or payment
      security: *admin
      parameters:
        - name: q
          in: query
          required: true
          description: An order id, a payment id, a shopper id or a shopper's phone number. It must be complete.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200": {$ref: "#/components/responses/Orders"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/orders/{id}:
    parameters: *id
    get:
      tags: [admin]
      operationId: adminGetOrder
      summary: Read any order
      security: *admin
      responses: *oneOrder
  /v1/admin/orders/{id}/history:
    parameters: *id
    get:
      tags: [admin]
      operationId: adminGetHistory
      summary: Read any order's history, oldest first
      security: *admin
      responses: *history
  /v1/admin/orders/{id}/cancel:
    parameters: *id
    post:
      tags: [admin]
      operationId: adminCancelOrder
      summary: Cancel any unpaid order
      description: The responses are the same as when a shopper cancels their own order.
      security: *admin
      responses: *oneOrder
  /v1/admin/orders/{id}/pay:
    parameters: *id
    post:
      tags: [admin]
      operationId: markPaid
      summary: Mark an order as paid in full
      description: >-
        If the webhook reports the same `payment_id`, the two count as one payment. If the order cannot be paid, the
        payment is stored as `refund_due`. A `payment_id` that belongs to another order gets 409 `payment_in_use`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaymentNotice"}
      responses: *oneOrder
  /v1/admin/orders/{id}/refund:
    parameters: *id
    post:
      tags: [admin]
      operationId: refundOrder
      summary: Refund a paid order
      description: |
        The order's payment is `refund_due` until the provider confirms the refund. An order that was never paid gets
        409 `not_refundable`.

        If the order is already refunded, `restock: true` puts its written-off units back on sale. If its units are
        already back on sale, `restock: false` gets 409 `not_refundable`.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RefundRequest"}
      responses: *oneOrder
  /v1/admin/orders/{id}/refunded:
    parameters: *id
    post:
      tags: [admin]
      operationId: markRefunded
      summary: Mark a payment as refunded in full
      description: This has the same effect as a `payment.refunded` report to the webhook, but works for every provider.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaymentNotice"}
      responses: *oneOrder
  /v1/admin/payments:
    get:
      tags: [admin]
      operationId: listPayments
      summary: List payments, such as those that are unmatched or due a refund
      security: *admin
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/PaymentStatus"}}
        - name: from
          in: query
          description: Return only the payments that were received at or after this time.
          schema: {$ref: "#/components/schemas/TimeText"}
        - name: before
          in: query
          description: Return only the payments that were received before this time.
          schema: {$ref: "#/components/schemas/TimeText"}
        - name: starting_after_provider
          in: query
          description: The provider of the `starting_after` payment. Two providers can use the same payment id.
          schema: {$ref: "#/components/schemas/Provider"}
        - name: starting_after_order
          in: query
          description: The `order_id` of the `starting_after` payment. One payment id can be reported for two orders.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200":
          description: A page of payments.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PaymentList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/events:
    get:
      tags: [admin]
      operationId: listEvents
      summary: List the events for the shop, with their delivery attempts
      security: *admin
      parameters:
        - {name: id, in: query, schema: {type: string}}
        - {name: order_id, in: query, schema: {type: string}}
        - {name: sale_id, in: query, schema: {type: string}}
        - {name: delivery, in: query, schema: {$ref: "#/components/schemas/DeliveryStatus"}}
        - {name: unreceived, in: query, schema: {$ref: "#/components/schemas/Unreceived"}}
        - {name: since, in: query, schema: {$ref: "#/components/schemas/TimeText"}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/StartingAfter"
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/events/replay:
    post:
      tags: [admin]
      operationId: replayEvents
      summary: Send events again
      description: >-
        Each event keeps its id and its body, and is retried for up to three more days. If the shop's URL has asked for
        a pause or has returned 410, a replay to the URL also resumes delivery.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReplayRequest"}
      responses:
        "200":
          description: The events will be sent again.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Replayed"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/blocks:
    get:
      tags: [admin]
      operationId: listBlocks
      summary: List the blocked shoppers
      security: *admin
      parameters: *paging
      responses:
        "200":
          description: A page of blocks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BlockList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      tags: [admin]
      operationId: blockShopper
      summary: Block a shopper from every sale
      description: >-
        The shopper gets no more offers from any line. Within half a second, every process refuses their new orders.
        Their existing orders do not change.
      security: *admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewBlock"}
      responses: *done
    delete:
      tags: [admin]
      operationId: unblockShopper
      summary: Unblock a shopper
      security: *admin
      parameters:
        - name: shopper_id
          in: query
          required: true
          description: The id of the shopper to unblock.
          schema: {type: string}
        - {name: shopper_source, in: query, schema: {$ref: "#/components/schemas/ShopperSource"}}
      responses: *done
  /v1/admin/parked:
    get:
      tags: [admin]
      operationId: listParked
      summary: List the oldest parked messages
      description: A message is parked when it cannot be processed. Listing the messages leaves them parked.
      security: *admin
      parameters: &limit
        - $ref: "#/components/parameters/Limit"
      responses: &parked
        "200":
          description: The messages.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ParkedList"}
        4XX: {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/admin/parked/replay:
    post:
      tags: [admin]
      operationId: replayParked
      summary: Send the oldest parked messages back to their queues
      description: A message that still cannot be processed is parked again.
      security: *admin
      parameters: *limit
      responses: *parked

components:
  securitySchemes:
    shopper:
      type: http
      scheme: bearer
      description: >-
        The token of a login session, or a JWT. A JWT is signed either with HS256 and the shop's secret, or with RS256
        or ES256 by the shop's identity provider. Its `sub` is the shopper's id, of 1 to 128 bytes, and its `exp` is
        required.
    admin:
      type: http
      scheme: bearer
      description: The admin key. The read-only key works for GET and HEAD, and gets 403 `read_only` for other methods.
  parameters:
    ID:
      {name: id, in: path, required: true, schema: {type: string}}
    Limit:
      {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    StartingAfter:
      name: starting_after
      in: query
      description: The id of the last entry on the previous page.
      schema: {type: string}
  responses:
    Done:
      description: The request succeeded.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/OK"}
    Unchanged:
      description: The response with the ETag in `If-None-Match` is still current, except for its `server_time`.
    OneShop:
      description: The shop.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Shop"}
    Shops:
      description: A page of shops.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ShopList"}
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
    Refusal:
      description: The request was refused. The problem's `code` says why.
      headers:
        Retry-After:
          description: With 429, the number of seconds to wait before you try again.
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Failure:
      description: The service failed. After a 503 you cannot know whether the request took effect.
      headers:
        Retry-After:
          description: With 503, the number of seconds to wait before you try again.
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
  # Three rules keep generated clients usable, and spec_test.go checks them:
  # - A request has `additionalProperties: false`, and a response does not.
  # - A free-form object has `additionalProperties: true`, or TypeScript would allow no fields in it.
  # - A field has no `default`, or TypeScript would require the field. Its description gives the default.
  schemas:
    OK:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          x-go-type: sale.Code
          enum: [invalid_request, unauthorized, not_found, method_not_allowed, too_large, rate_limited, unavailable,
            internal, already_ordered, sold_out, insufficient_stock, not_started, ended, paused, not_cancellable,
            not_payable, not_refundable, no_provider, provider_refused, payment_in_use, stock_in_use, has_orders,
            idempotency_key_reused, join_line, already_in_line, line_full, left_too_often, not_eligible, name_in_use,
            has_sales, started, read_only, price_changed, version_conflict]
        detail: {type: string}
        field:
          type: string
          description: With `invalid_request`, the name of the field that is not valid.
          x-go-type-skip-optional-pointer: true
        order_id:
          type: string
          description: With `already_ordered`, the id of the shopper's existing order.
          x-go-type-skip-optional-pointer: true
    Metadata:
      type: object
      description: >-
        Any JSON object, for the shop's own data. It may be up to 2048 bytes as compact JSON, and is returned unchanged.
      additionalProperties: true
      x-go-type: sale.Metadata
    Amount:
      type: integer
      format: int64
      minimum: 0
      maximum: 9007199254740991
      description: An amount of money in minor units, such as cents.
    TimeText:
      {type: string, format: date-time, x-go-type: string}

    Storefront:
      type: object
      required: [name, server_time, time_zone, phone_login, takes_payments]
      properties:
        name: {type: string}
        server_time: {type: string, format: date-time}
        time_zone:
          type: string
          description: The IANA time zone that decides when a check-in day starts.
          example: Asia/Shanghai
        phone_login: {type: boolean}
        phone_prefix:
          type: string
          description: The country prefix that is added to a phone number that has none.
          example: "+86"
          x-go-type-skip-optional-pointer: true
        sign_in_url:
          type: string
          description: The shop's own sign-in page, if it has one.
          x-go-type-skip-optional-pointer: true
        takes_payments: {type: boolean, description: True if a payment provider is set up.}
    CodeRequest:
      type: object
      additionalProperties: false
      required: [phone]
      properties:
        phone: {type: string, description: "A mobile number, in any usual format.", example: "+86 138-0013-8000"}
    CodeSent:
      type: object
      required: [phone, expires_in_seconds, resend_in_seconds]
      properties:
        phone: {type: string, description: "The phone number, converted to E.164."}
        expires_in_seconds: {type: integer}
        resend_in_seconds: {type: integer}
    LoginRequest:
      type: object
      additionalProperties: false
      required: [phone, code]
      properties:
        phone: {type: string}
        code: {type: string, description: The six digits that were sent to the phone.}
    Login:
      type: object
      required: [token, shopper_id]
      properties:
        token: {type: string}
        shopper_id: {type: string}
    Shopper:
      type: object
      required: [shopper_id, shopper_source]
      properties:
        shopper_id: {type: string}
        shopper_source: {$ref: "#/components/schemas/ShopperSource"}
        phone:
          type: string
          description: The phone number in E.164, if the shopper signs in by phone.
          x-go-type-skip-optional-pointer: true

    ShopChange:
      type: object
      description: A change to a shop. Fields that you leave out do not change.
      additionalProperties: false
      properties: &shopFields
        name: {type: string, description: 1 to 200 bytes.}
        description: {type: string, description: Plain text of at most 8000 bytes. It may contain line breaks.}
        image_url: {type: string, description: "An http or https URL of at most 2000 bytes, or empty."}
    NewShop:
      type: object
      x-go-type: ShopChange
      additionalProperties: false
      required: [name]
      properties: *shopFields
    Shop:
      type: object
      required: [id, name]
      properties:
        id: {type: string}
        name: {type: string}
        description: {type: string, x-go-type-skip-optional-pointer: true}
        image_url: {type: string, x-go-type-skip-optional-pointer: true}
    ShopList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Shop"}}
        has_more: {type: boolean}
    Following:
      type: object
      required: [following]
      properties:
        following: {type: boolean}
    FeedEntry:
      type: object
      required: [id, sale]
      properties:
        id: {type: string, description: "To get the next page, send this as `starting_after`."}
        sale: {$ref: "#/components/schemas/Sale"}
    Feed:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/FeedEntry"}}
        has_more: {type: boolean}
    Liking:
      type: object
      required: [liked, likes]
      properties:
        liked: {type: boolean}
        likes: {type: integer, format: int64}
    WantedSale:
      type: object
      required: [likes, sale]
      properties:
        likes: {type: integer, format: int64}
        sale: {$ref: "#/components/schemas/Sale"}
    MostWanted:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/WantedSale"}}
        has_more: {type: boolean}
    Demand:
      type: object
      required: [sale_id, title, starts_at, likes, followers, stock]
      properties:
        sale_id: {type: string}
        title: {type: string}
        starts_at: {type: string, format: date-time}
        likes: {type: integer, format: int64}
        followers: {type: integer, format: int64, description: The number of shoppers who follow the sale's shop.}
        stock: {type: integer, format: int64, description: The total stock of all the sale's items.}
    DemandList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Demand"}}
        has_more: {type: boolean}
    CheckIns:
      type: object
      required: [today, checked_in, streak, days]
      properties:
        today: {type: string, description: Today's date in the shop's time zone., example: "2027-03-01"}
        checked_in: {type: boolean, description: True if the shopper has checked in today.}
        streak:
          type: integer
          description: >-
            The number of consecutive days with a check-in. It counts up to today or, if the shopper has not checked in
            yet, up to yesterday.
        days:
          type: array
          description: The days of this month on which the shopper checked in.
          items: {type: integer}

    Mode:
      type: string
      enum: [race, draw]
      description: >-
        In a `race`, the first shoppers to order get the units. In a `draw`, shoppers join the line, and are served in
        random order. The default is `race`. The mode cannot change once the sale exists.
      x-go-type: sale.Mode
    SaleChange:
      type: object
      description: A change to a sale. Fields that you leave out do not change. The defaults apply only to a new sale.
      additionalProperties: false
      properties:
        version:
          type: integer
          format: int64
          description: The version that you read. If the sale has changed since then, the request is refused.
        title: &saleTitle {type: string, description: 1 to 600 bytes.}
        shop_id: &saleShopId
          type: string
          description: The id of the shop that the sale belongs to, or empty for none.
        description: &saleDescription
          type: string
          description: Plain text of at most 8000 bytes. It may contain line breaks.
        image_url: &saleImageUrl {type: string, description: "An http or https URL of at most 2000 bytes, or empty."}
        currency: &saleCurrency {type: string, description: An ISO 4217 code., example: CNY}
        visible_at: &saleVisibleAt
          type: string
          format: date-time
          description: Shoppers cannot see the sale before this time. The default is the time of its creation.
        starts_at: &saleStartsAt {type: string, format: date-time}
        ends_at: &saleEndsAt {type: string, format: date-time}
        max_quantity: &saleMaxQuantity
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000
          description: The most units that one order may have. The default is 1.
        payment_window_seconds: &salePaymentWindowSeconds
          type: integer
          format: int64
          minimum: 1
          maximum: 86400
          description: How long a shopper has to pay for an order. The default is 1800.
        mode: {$ref: "#/components/schemas/Mode"}
        offer_window_seconds: &saleOfferWindowSeconds
          type: integer
          format: int64
          minimum: 0
          maximum: 86400
          description: >-
            How long a shopper has to pay for an order that the line made. The default is 0, which means the same as the
            payment window.
        required_claim: &saleRequiredClaim
          type: string
          description: The name of a claim that must be true in a shopper's token, or empty for none.
        max_lapses: &saleMaxLapses
          type: integer
          format: int64
          minimum: 0
          maximum: 1000
          description: >-
            A shopper is barred from the sale after this many lapses. An order that they placed and let expire is one
            lapse. A cancelled order counts as the fraction of its payment window that it used. The default is 0, which
            means no limit.
        paused: {type: boolean}
        test: &saleTest
          type: boolean
          description: >-
            True for a rehearsal, which real shoppers and the shop's systems never see. It cannot change once the sale
            exists.
        metadata: {$ref: "#/components/schemas/Metadata"}
        items:
          type: array
          maxItems: 100
          x-go-type-skip-optional-pointer: true
          items: {$ref: "#/components/schemas/ItemChange"}
    ItemChange:
      type: object
      description: >-
        A change to the item with this `sku`. If the sale has no such item, it is added, and `price` and `stock` are
        required.
      additionalProperties: false
      required: [sku]
      properties: &itemFields
        sku: {type: string, description: "1 to 64 bytes, with no space at either end."}
        name: {type: string, description: The name that shoppers see instead of the SKU. At most 200 bytes.}
        price: {$ref: "#/components/schemas/Amount"}
        stock:
          type: integer
          format: int64
          minimum: 0
          maximum: 1000000000
          description: The total number of units, including those that are sold.
    NewItem:
      type: object
      x-go-type: ItemChange
      additionalProperties: false
      required: [sku, price, stock]
      properties: *itemFields
    StockAddition:
      type: object
      additionalProperties: false
      required: [sku, add]
      properties:
        sku: {type: string}
        add:
          type: integer
          format: int64
          x-go-type: "*int64"
          description: The number of units to add. A negative number removes units.
    NewSale:
      type: object
      x-go-type: SaleChange
      additionalProperties: false
      required: [title, currency, starts_at, ends_at, items]
      properties:
        title: *saleTitle
        shop_id: *saleShopId
        description: *saleDescription
        image_url: *saleImageUrl
        currency: *saleCurrency
        visible_at: *saleVisibleAt
        starts_at: *saleStartsAt
        ends_at: *saleEndsAt
        max_quantity: *saleMaxQuantity
        payment_window_seconds: *salePaymentWindowSeconds
        mode: {$ref: "#/components/schemas/Mode"}
        offer_window_seconds: *saleOfferWindowSeconds
        required_claim: *saleRequiredClaim
        max_lapses: *saleMaxLapses
        paused: {type: boolean}
        test: *saleTest
        metadata: {$ref: "#/components/schemas/Metadata"}
        items: {type: array, minItems: 1, maxItems: 100, items: {$ref: "#/components/schemas/NewItem"}}
    Sale:
      type: object
      required: [id, title, currency, currency_digits, mode, state, visible_at, starts_at, ends_at, server_time,
        max_quantity, payment_window_seconds, paused, items]
      properties:
        id: {type: string}
        title: {type: string}
        shop_id: {type: string, x-go-type-skip-optional-pointer: true}
        description: {type: string, x-go-type-skip-optional-pointer: true}
        image_url: {type: string, x-go-type-skip-optional-pointer: true}
        currency: {type: string}
        currency_digits:
          type: integer
          description: The number of decimal places in the currency, such as 2 for CNY.
        state: {type: string, enum: [scheduled, open, paused, sold_out, ended], x-go-type: sale.State}
        visible_at: {type: string, format: date-time}
        starts_at: {type: string, format: date-time}
        ends_at: {type: string, format: date-time}
        server_time:
          type: string
          format: date-time
          description: >-
            When this response was made. It may come from a cache, so read the current time from `/v1/storefront` or the
            stream.
        max_quantity: {type: integer, format: int64}
        payment_window_seconds: {type: integer, format: int64}
        paused: {type: boolean}
        mode: {$ref: "#/components/schemas/Mode"}
        draw: {$ref: "#/components/schemas/Draw"}
        offer_window_seconds: {type: integer, format: int64, x-go-type-skip-optional-pointer: true}
        required_claim: {type: string, x-go-type-skip-optional-pointer: true}
        max_lapses: {type: integer, format: int64, x-go-type-skip-optional-pointer: true}
        version:
          type: integer
          format: int64
          description: Only on admin routes. It increases with each change that an operator makes.
        test: {type: boolean, description: Only on admin routes. True for a rehearsal.}
        extended_until:
          type: string
          format: date-time
          description: Only on admin routes. No order in the sale has a deadline before this time.
        metadata: {$ref: "#/components/schemas/Metadata"}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
    Item:
      type: object
      required: [sku, price, stock, available, waiting]
      properties:
        sku: {type: string}
        name: {type: string, x-go-type-skip-optional-pointer: true}
        price: {$ref: "#/components/schemas/Amount"}
        stock: {type: integer, format: int64}
        available:
          type: integer
          format: int64
          description: The number of units that are left. It may be up to a second old.
        waiting:
          type: integer
          format: int64
          description: The number of shoppers in line for this item. They are served before new shoppers.
    SaleList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Sale"}}
        has_more: {type: boolean}
    Import:
      type: object
      additionalProperties: false
      required: [sales]
      properties:
        dry_run:
          type: boolean
          description: If true, the sales are checked but not stored.
          x-go-type-skip-optional-pointer: true
        sales:
          type: array
          minItems: 1
          maxItems: 500
          description: The sales may have at most 5000 items in total.
          items: {$ref: "#/components/schemas/NewSale"}
    ImportReport:
      type: object
      required: [ok, sales, problems]
      properties:
        ok: {type: boolean}
        sales:
          type: array
          description: One result for each sale, in the same order as in the request. It is empty if there are problems.
          items: {$ref: "#/components/schemas/ImportedSale"}
        problems: {type: array, items: {$ref: "#/components/schemas/ImportProblem"}}
    ImportedSale:
      type: object
      required: [new]
      properties:
        new: {type: boolean, description: False if an earlier import created the sale.}
        id:
          type: string
          description: The sale's id. A new sale in a dry run has none.
          x-go-type-skip-optional-pointer: true
    ImportProblem:
      type: object
      required: [sale, field, detail]
      properties:
        sale: {type: integer, description: "The index of the sale in the request, starting at 0."}
        field: {type: string, example: "items[2].stock"}
        detail:
          type: string
          description: What is wrong, written to follow the field's name, such as "is required".
    Extension:
      type: object
      additionalProperties: false
      required: [until]
      properties:
        until:
          type: string
          format: date-time
          description: The new earliest deadline. It must be within the next seven days.
    Extended:
      type: object
      required: [orders]
      properties:
        orders: {type: integer, description: The number of orders whose deadline this request moved.}
    Money:
      type: object
      description: Amounts in minor units. `received` is the sum of the other four.
      required: [currency, received, applied, owed, pending, refunded]
      properties:
        currency: {type: string}
        received: {type: integer, format: int64}
        applied: {type: integer, format: int64, description: "The payments for paid orders, minus partial refunds."}
        owed: {type: integer, format: int64}
        pending: {type: integer, format: int64}
        refunded: {type: integer, format: int64}
    Audit:
      type: object
      description: >-
        The counts are units. They add up to the stock when no work is in progress. Work in progress is not reported as
        a problem.
      required: [ok, stock, available, queued, unpaid, paid, written_off, waiting, money, other_currencies, unmatched,
        problems]
      properties:
        ok: {type: boolean}
        stock: {type: integer, format: int64}
        available:
          type: integer
          format: int64
          description: The units that are left, according to Redis. The other counts come from the orders.
        queued: {type: integer, format: int64}
        unpaid: {type: integer, format: int64}
        paid: {type: integer, format: int64}
        written_off: {type: integer, format: int64}
        waiting: {type: integer, format: int64, description: "The number of entries in the line, not of units."}
        money: {$ref: "#/components/schemas/Money"}
        other_currencies:
          type: array
          description: The payments that were made in a currency other than the sale's.
          items: {$ref: "#/components/schemas/Money"}
        unmatched:
          type: array
          description: >-
            The newest 100 payments that match no order. They belong to no sale, so every audit lists the same ones.
          items: {$ref: "#/components/schemas/Payment"}
        problems: {type: array, maxItems: 20, items: {type: string}}

    NewOrder:
      type: object
      additionalProperties: false
      properties:
        sku:
          type: string
          description: The item to order. You may leave it out if the sale has only one item.
          x-go-type-skip-optional-pointer: true
        quantity: {type: integer, format: int64, minimum: 1, maximum: 1000000, description: The default is 1.}
        price:
          type: integer
          format: int64
          minimum: 0
          description: >-
            The unit price that the shopper saw. If the item's price is different, the response is 409 `price_changed`.
        currency:
          type: string
          description: The currency of `price`. If you send it, it is checked too, and `price` is required.
          x-go-type-skip-optional-pointer: true
        metadata: {$ref: "#/components/schemas/Metadata"}
    ShopperSource:
      {type: string, enum: [jwt, jwks, phone, test], x-go-type: sale.Source}
    OrderStatus:
      {type: string, enum: [queued, unpaid, paid, cancelled, expired, rejected, refunded], x-go-type: sale.Status}
    Order:
      type: object
      required: [id, sale_id, shopper_id, shopper_source, sku, quantity, amount, currency, status, version, created_at,
        expires_at, metadata, payments]
      properties:
        id: {type: string, pattern: "^ord_[0-9A-Z]{26}$"}
        sale_id: {type: string}
        shopper_id: {type: string}
        shopper_source: {$ref: "#/components/schemas/ShopperSource"}
        sku: {type: string}
        quantity: {type: integer, format: int64}
        amount: {$ref: "#/components/schemas/Amount"}
        currency: {type: string}
        status: {$ref: "#/components/schemas/OrderStatus"}
        version: {type: integer, format: int64, description: It increases with each change to the order.}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        metadata: {$ref: "#/components/schemas/Metadata"}
        payments: {type: array, items: {$ref: "#/components/schemas/Payment"}}
        offered:
          type: boolean
          description: True if the line made this order for the shopper.
          x-go-type-skip-optional-pointer: true
        shipping: {$ref: "#/components/schemas/Shipping"}
    Shipping:
      type: object
      description: >-
        The details that Stripe Checkout collected with the payment. Fields that it did not collect are left out.
      x-go-type: sale.Shipping
      properties:
        name: {type: string}
        email: {type: string}
        phone: {type: string}
        address:
          type: object
          properties:
            line1: {type: string}
            line2: {type: string}
            city: {type: string}
            state: {type: string}
            postal_code: {type: string}
            country: {type: string}
    HistoryEntry:
      type: object
      required: [type, at, by, status, version]
      properties:
        type:
          type: string
          x-go-type: sale.EventType
          enum: [order.created, order.offered, order.extended, order.paid, order.cancelled, order.expired,
            order.rejected, order.refunded, order.restocked, payment.pending, payment.refund_due,
            payment.partly_refunded, payment.refunded, payment.refund_failed]
        at: {type: string, format: date-time}
        by:
          type: string
          description: >-
            Who or what caused the change. `shop` and `stripe` are payment providers. `ledger` means that the service
            itself decided.
          enum: [shopper, admin, shop, stripe, deadline, line, ledger]
          x-go-type: sale.Actor
        payment_id: {type: string, x-go-type-skip-optional-pointer: true}
        status: {$ref: "#/components/schemas/OrderStatus"}
        version: {type: integer, format: int64}
        expires_at: {type: string, format: date-time, description: "With `order.extended`, the new deadline."}
    History:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/HistoryEntry"}}
        has_more: {type: boolean}
    OrderList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Order"}}
        has_more: {type: boolean}

    Place:
      type: object
      required: [status]
      properties:
        status:
          type: string
          description: |
            - `none`: the shopper has not joined the line.
            - `entered`: the shopper is waiting for the draw.
            - `waiting`: the shopper is waiting for units.
            - `ordered`: the line made an order. This status stays until the shopper joins again, whatever happens to
              the order.
            - `left`: the shopper left the line.
            - `barred`: the shopper was not eligible when their turn came.
            - `ended`: the sale ended while the shopper was waiting.
          enum: [none, entered, waiting, ordered, left, barred, ended]
          x-go-type: sale.EntryStatus
        position:
          type: integer
          format: int64
          minimum: 1
          description: >-
            The shopper's position among those who are waiting for the item. It can be missing for a short time.
          x-go-type-skip-optional-pointer: true
        order_id: {type: string, x-go-type-skip-optional-pointer: true}
        sku: {type: string, x-go-type-skip-optional-pointer: true}
        quantity: {type: integer, format: int64, x-go-type-skip-optional-pointer: true}
        price:
          type: integer
          format: int64
          description: The unit price that an offer would have. It is present only while the shopper is waiting.
        ticket:
          type: string
          description: Identifies this entry in the public record of the draw.
          x-go-type-skip-optional-pointer: true
    Draw:
      type: object
      required: [commitment]
      properties:
        commitment: {type: string, description: "The SHA-256 hash of the seed, in hexadecimal."}
        seed:
          type: string
          description: 32 bytes in hexadecimal. It is present only after the draw.
          x-go-type-skip-optional-pointer: true
    DrawEntry:
      type: object
      required: [rank, ticket, sku, quantity, status]
      properties:
        rank:
          type: integer
          description: The entry's position in the draw, starting at 1. All items share one ranking.
        ticket: {type: string, description: 16 bytes in hexadecimal.}
        sku: {type: string}
        quantity: {type: integer, format: int64}
        status: {type: string, enum: [waiting, ordered, left, barred], x-go-type: sale.EntryStatus}
    DrawRecord:
      type: object
      required: [draw, size, data, has_more]
      properties:
        draw: {$ref: "#/components/schemas/Draw"}
        size: {type: integer, description: The total number of entries in the draw.}
        data: {type: array, items: {$ref: "#/components/schemas/DrawEntry"}}
        has_more: {type: boolean}
    NewBlock:
      type: object
      additionalProperties: false
      required: [shopper_id]
      properties:
        shopper_id: {type: string}
        shopper_source: {$ref: "#/components/schemas/ShopperSource"}
        reason:
          type: string
          description: A note for operators, of at most 500 bytes.
          x-go-type-skip-optional-pointer: true
    Block:
      type: object
      required: [id, shopper_id, shopper_source, reason, created_at]
      properties:
        id: {type: string}
        shopper_id: {type: string}
        shopper_source: {$ref: "#/components/schemas/ShopperSource"}
        reason: {type: string}
        created_at: {type: string, format: date-time}
    BlockList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Block"}}
        has_more: {type: boolean}

    Provider:
      {type: string, enum: [shop, stripe], x-go-type: sale.Provider}
    CheckoutRequest:
      type: object
      description: If you leave out `provider`, the shop's own gateway is used if it is set up, and Stripe otherwise.
      additionalProperties: false
      properties:
        provider: {$ref: "#/components/schemas/Provider"}
    Checkout:
      type: object
      properties:
        checkout_url:
          type: string
          description: The URL to send the shopper to.
          x-go-type-skip-optional-pointer: true
        params:
          description: >-
            Any JSON value that the shop's checkout endpoint returned, such as the parameters for an in-app wallet.
          x-go-type: json.RawMessage
          x-go-type-skip-optional-pointer: true
    PaymentStatus:
      type: string
      enum: [applied, refund_due, refunded, unmatched, pending]
      x-go-type: sale.PaymentStatus
    Payment:
      type: object
      required: [id, provider, amount, currency, status]
      properties:
        id:
          type: string
          description: The provider's id for the payment. For Stripe, it is the id of the PaymentIntent.
        provider: {$ref: "#/components/schemas/Provider"}
        amount: {$ref: "#/components/schemas/Amount"}
        currency: {type: string}
        status: {$ref: "#/components/schemas/PaymentStatus"}
        refunded_amount:
          type: integer
          format: int64
          description: The amount that the provider has reported as refunded.
          x-go-type-skip-optional-pointer: true
          x-omitzero: true
        order_id: {type: string, description: Only in the list of payments.}
        received_at: {type: string, format: date-time, description: Only in the list of payments.}
        problem:
          type: string
          description: Only in the list of payments. Why the payment needs an operator's attention.
          x-go-type-skip-optional-pointer: true
    PaymentList:
      type: object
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
        payment_id: {type: string, description: 1 to 255 bytes. Reports with the same id are about the same payment.}
        amount:
          type: integer
          format: int64
          minimum: 0
          x-go-type: "*int64"
          description: The amount paid or, in a refund, the total that has been refunded so far.
        currency: {type: string}
    PaymentNotice:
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
        restock:
          type: boolean
          x-go-type: "*bool"
          description: True puts the order's units back on sale. False writes them off.

    Event:
      type: object
      description: An event, as it is sent to the RabbitMQ exchange and to the shop's URL.
      required: [id, type, timestamp, data]
      properties:
        id: {type: string, description: The id is the same in every delivery of the event.}
        type:
          type: string
          enum: [order.offered, order.paid, order.cancelled, order.expired, order.rejected, order.refunded,
            payment.refund_due]
          x-go-type: sale.EventType
        timestamp: {type: string, format: date-time, description: When the event happened.}
        payment_id:
          type: string
          description: The id of the payment that the event is about.
          x-go-type-skip-optional-pointer: true
        data: {$ref: "#/components/schemas/Order"}
    DeliveryStatus:
      type: string
      description: The status of the delivery to the shop's URL. `skipped` means that no URL was set.
      enum: [pending, delivered, failed, skipped]
      x-go-type: string
    Unreceived:
      type: boolean
      description: >-
        If true, select only the events that have reached neither a URL nor a queue, and whose type is in
        `SECKILL_EVENTS_REQUIRED`.
    DeliveryTry:
      type: object
      required: [at]
      properties:
        at: {type: string, format: date-time}
        http_status:
          type: integer
          description: The status of the shop's response. It is left out if there was no response.
          x-go-type-skip-optional-pointer: true
        problem:
          type: string
          description: Why the attempt failed. It is left out if the shop accepted the event.
          x-go-type-skip-optional-pointer: true
    LoggedEvent:
      type: object
      required: [event, delivery, tries]
      properties:
        event: {$ref: "#/components/schemas/Event"}
        delivery: {$ref: "#/components/schemas/DeliveryStatus"}
        unrouted:
          type: boolean
          description: True if no queue was bound for the event when it was last published.
          x-go-type-skip-optional-pointer: true
        next_try_at: {type: string, format: date-time}
        tries: {type: array, items: {$ref: "#/components/schemas/DeliveryTry"}}
    EventList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/LoggedEvent"}}
        has_more: {type: boolean}
    ReplayRequest:
      type: object
      description: >-
        Selects the events that match every field that you send. You must send at least one field other than `to`.
      additionalProperties: false
      properties:
        id: {type: string}
        order_id: {type: string}
        sale_id: {type: string}
        delivery: {$ref: "#/components/schemas/DeliveryStatus"}
        unreceived: {$ref: "#/components/schemas/Unreceived"}
        since: {$ref: "#/components/schemas/TimeText"}
        to:
          type: string
          enum: [url, exchange]
          description: Where to send the events. The default is `url`.
          x-go-type: string
      # Without the allOf, openapi-typescript would accept a body with none of these fields.
      allOf:
        - anyOf:
            - {required: [id], properties: {id: {type: string}}}
            - {required: [order_id], properties: {order_id: {type: string}}}
            - {required: [sale_id], properties: {sale_id: {type: string}}}
            - {required: [delivery], properties: {delivery: {$ref: "#/components/schemas/DeliveryStatus"}}}
            - {required: [unreceived], properties: {unreceived: {type: boolean, enum: [true]}}}
            - {required: [since], properties: {since: {$ref: "#/components/schemas/TimeText"}}}
    Replayed:
      type: object
      required: [events]
      properties:
        events: {type: integer}

    Status:
      type: object
      required: [access, version, server_time, servers, needs]
      properties:
        access: {type: string, enum: [read, write], description: What the caller's key allows., x-go-type: string}
        version: {type: string}
        server_time: {type: string, format: date-time}
        rabbitmq_ui_url:
          type: string
          description: The value of `SECKILL_RABBITMQ_UI_URL`.
          x-go-name: RabbitMQUIURL
          x-go-type-skip-optional-pointer: true
        servers: {type: array, items: {$ref: "#/components/schemas/ServerStatus"}}
        needs:
          type: array
          description: The problems that need an operator, with the most urgent first. It is empty if there are none.
          items: {$ref: "#/components/schemas/Need"}
    ServerStatus:
      type: object
      required: [name, up]
      properties:
        name: {type: string, enum: [MySQL, Redis, RabbitMQ], x-go-type: string}
        up: {type: boolean, description: True if the process that handled this request can reach the server.}
    Need:
      type: object
      required: [kind, count, detail]
      properties:
        kind:
          type: string
          enum: [server_away, gate_closed, backlog, expiry_late, money_owed, money_unmatched, messages_parked,
            events_undelivered, events_unreceived, settings_differ]
          x-go-type: string
        count:
          type: integer
          format: int64
          description: >-
            How many servers, sales, orders, payments, messages, events or settings are affected. Payments, events and
            overdue orders are counted only up to 10,000.
        detail: {type: string, description: A sentence that explains the problem to an operator.}
    Units:
      type: object
      description: Counts of units. `stock` is the sum of the other five.
      required: [stock, available, queued, unpaid, paid, written_off]
      properties:
        stock: {type: integer, format: int64}
        available: {type: integer, format: int64}
        queued: {type: integer, format: int64}
        unpaid: {type: integer, format: int64}
        paid: {type: integer, format: int64}
        written_off: {type: integer, format: int64}
    LiveItem:
      type: object
      required: [sku, units, waiting]
      properties:
        sku: {type: string}
        units: {$ref: "#/components/schemas/Units"}
        waiting: {type: integer, format: int64, description: The number of entries in line for this item.}
    Sample:
      type: object
      description: A sale's activity in one second.
      required: [at, attempts, orders, payments]
      properties:
        at: {type: string, format: date-time}
        attempts: {type: integer, format: int64, description: The number of requests to order or to join the line.}
        orders:
          type: integer
          format: int64
          description: The number of new orders, including those that the line made.
        payments: {type: integer, format: int64, description: The number of orders that were paid.}
    LiveSale:
      type: object
      required: [sale, units, items, waiting, revenue, outcomes, seconds]
      properties:
        sale: {$ref: "#/components/schemas/Sale"}
        units: {$ref: "#/components/schemas/Units"}
        items: {type: array, items: {$ref: "#/components/schemas/LiveItem"}}
        waiting: {type: integer, format: int64, description: The number of entries in the line.}
        revenue:
          type: integer
          format: int64
          description: The total amount of the paid orders. Partial refunds are not subtracted; the audit shows them.
        outcomes:
          type: object
          description: >-
            The number of attempts so far, for each outcome. A key is `accepted`, `repeated`, `joined` or an error code.
          additionalProperties: {type: integer, format: int64}
        seconds:
          type: array
          description: >-
            One sample a second for 300 seconds, oldest first, ending two seconds ago. If nothing has happened for five
            minutes, the samples cover the last activity instead.
          items: {$ref: "#/components/schemas/Sample"}
    Action:
      type: object
      required: [id, at, request_id, address, method, path, body]
      properties:
        id: {type: string}
        at: {type: string, format: date-time}
        request_id: {type: string}
        operator:
          type: string
          description: The name that the caller sent. It is not verified.
          x-go-type-skip-optional-pointer: true
        address: {type: string}
        method: {type: string}
        path: {type: string, description: The request's path and query string.}
        subject:
          type: string
          description: The id of the sale, shop or order.
          x-go-type-skip-optional-pointer: true
        body: {type: string, description: The first 2000 bytes of the request body.}
        status:
          type: integer
          description: The HTTP status of the response. It is missing until the status is known.
          x-go-type-skip-optional-pointer: true
          x-omitzero: true
    ActionList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Action"}}
        has_more: {type: boolean}

    ParkedMessage:
      type: object
      required: [queue, reason, body]
      properties:
        queue: {type: string, description: "The queue that the message came from: `create` or `timeout`."}
        reason: {type: string}
        published_at: {type: string, format: date-time}
        body: {type: string, description: The first 1000 bytes of the message.}
    ParkedList:
      type: object
      required: [data, has_more]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/ParkedMessage"}}
        has_more: {type: boolean}
