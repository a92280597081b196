#!lua
-- Decides who gets an order. One call carries a batch of attempts for each of several sales, and decides each batch
-- in order. All the attempts in a call are of one kind:
--   purchase  A shopper asks to buy.
--   offer     The line asks for its first shoppers, whom the ledger has already checked.
--   revival   A late payment asks for an expired order's units, even if the sale no longer takes orders.
--
-- KEYS    the four keys of each sale in turn (see prelude.lua)
-- ARGV    the kind; the version of the line at which the offers were chosen;
--         then for each sale the number of its attempts, followed by the arguments of each attempt (see below)
-- Result  for each sale: nil if its gate is closed, an error if its keys are damaged, or else for each attempt one of
--           a string           granted: the new order, as the queued hash stores it
--           {hold, order|nil}  the shopper already holds an order, or this request key has made one before;
--                              the order is included while it is still queued
--           an integer         refused, with one of the codes below
--
-- Every purchase runs decide(), so avoid adding Redis commands, tables or string concatenation there.

-- The positions of an attempt's arguments, counted from its first.
local ARG_SHOPPER = 0
local ARG_HOLD = 1 -- the hold that the shopper gets if the attempt is granted
local ARG_SKU = 2 -- may be '' in a sale of one item
local ARG_QUANTITY = 3
local ARG_METADATA = 4
local ARG_CLAIMS = 5 -- the shopper's true claims, each between newlines, or '!' if the shopper is blocked
local ARG_AGREED_PRICE = 6 -- the unit price, perhaps followed by its currency, or '' for any price
local ARG_ORIGIN = 7 -- a purchase's request key or '', or the number of the line entry that an offer serves
local ARGS_PER_ATTEMPT = 8
local KEYS_PER_SALE = 4

-- The refusal codes. app/gate/admit.go maps them to errors.
local NOT_FOUND = 1
local SKU_REQUIRED = 2
local UNKNOWN_SKU = 3
local OVER_MAX_QUANTITY = 4
local ENDED = 5
local PAUSED = 6
local NOT_STARTED = 7
local SOLD_OUT = 8
local INSUFFICIENT_STOCK = 9
local JOIN_LINE = 10
local BLOCKED = 11
local LACKS_CLAIM = 12
local TOO_MANY_LAPSES = 13
local PRICE_CHANGED = 14

-- Three times, two limits, three flags, and five strings that each follow their length. app/gate/terms.go packs them.
local TERMS_FORMAT = '>i8i8i8I4I4BBBBc0Bc0Bc0Bc0Bc0'

-- Lua reaches locals faster than globals.
local ARGV, call, tonumber, unpack = ARGV, redis.call, tonumber, unpack

local purchasing = ARGV[1] == 'purchase'
local offering = ARGV[1] == 'offer'
local offers_line_version = ARGV[2]
local now = now_ms()
local now_text = string.format('%d', now)

-- The terms of the current sale, which load_terms sets.
local is_hidden, is_test_sale, has_ended
local max_quantity, max_lapses, currency
local only_sku -- '' if the sale has several items
local required_claim -- between newlines, or false
local sale_refusal -- the code with which the sale refuses every new order just now, or false
local order_prefix -- the first lines of every order that this batch grants

-- The state of the current sale's batch, which admit_batch sets.
local items -- sku -> the item's price and counts, or false if the sale has no such item
local existing_holds -- attempt number -> the shopper's hold, or false
local earlier_requests -- attempt number -> the hold of the closed order that its request key made; may be unset
local lapse_counts -- attempt number -> the shopper's lapses, or false; unset if they do not matter
local granted_at -- shopper -> the index in new_holds and new_orders of what this batch has granted them
local new_length -- the number of elements that this batch has put into new_holds, and into new_orders

-- Growing a table costs more than filling it, so all sales reuse these three lists.
-- They may end in an earlier sale's values: always unpack them with bounds.
local shoppers = {}
local new_holds = {} -- shopper, hold, ...
local new_orders = {} -- hold, order, ...

local function load_terms(terms, epoch)
  local visible_at, starts_at, ends_at, paused, test, draw, payment_window, offer_window, claim
  visible_at, starts_at, ends_at,
    max_quantity, max_lapses,
    paused, test, draw,
    payment_window, offer_window, currency, only_sku, claim = struct.unpack(TERMS_FORMAT, terms)

  is_hidden = purchasing and now < visible_at
  is_test_sale = test == 1
  has_ended = now >= ends_at
  required_claim = claim ~= '' and '\n' .. claim .. '\n'

  if not purchasing and not offering then
    sale_refusal = false -- a revival needs only the units
  elseif has_ended then
    sale_refusal = ENDED
  elseif paused == 1 then
    sale_refusal = PAUSED
  elseif purchasing and draw == 1 then
    sale_refusal = JOIN_LINE
  elseif now < starts_at then
    sale_refusal = NOT_STARTED
  else
    sale_refusal = false
  end

  local window = offering and offer_window or payment_window
  local offered = offering and '1' or '0'
  order_prefix = '2:' .. epoch .. '\n' .. now_text .. '\n' .. window .. '\n' .. offered .. '\n' .. currency .. '\n'
end

-- Returns the names of an item's fields in the state hash, or nothing for ''.
local function item_fields(sku)
  if sku ~= '' then
    return 'price:' .. sku, 'stock:' .. sku, 'used:' .. sku, 'wanted:' .. sku
  end
end

-- Adds an item to items, from the values of its item_fields.
local function cache_item(sku, price, stock, used, wanted)
  if not price then
    items[sku] = false
    return
  end
  used = used or 0
  local left = stock - used
  -- While enough is left for someone in line, the units are kept for the line.
  if wanted and not offering and not has_ended and left >= tonumber(wanted) then
    left = 0
  end
  items[sku] = {price = price, left = left, used = used, changed = false}
end

-- Returns the value for earlier_requests. It is nil if no attempt has a request key.
local function find_earlier_requests(first_arg, count)
  local attempt_numbers, fields
  for i = 1, count do
    local request_key = ARGV[first_arg + (i - 1) * ARGS_PER_ATTEMPT + ARG_ORIGIN]
    if request_key ~= '' then
      if not fields then
        attempt_numbers, fields = {}, {}
      end
      attempt_numbers[#attempt_numbers + 1] = i
      fields[#fields + 1] = 'request:' .. request_key .. ':' .. shoppers[i]
    end
  end
  if not fields then
    return nil
  end
  local found = {}
  for n, hold in ipairs(call('HMGET', lapses_key, unpack(fields))) do
    found[attempt_numbers[n]] = hold
  end
  return found
end

-- Decides attempt number i, whose arguments begin at ARGV[at], and returns its result. It writes nothing to Redis.
-- Sale.CheckAttempt in app/sale repeats the checks that need only the terms, and must keep them in the same order.
-- It leaves out NOT_STARTED and JOIN_LINE, because shoppers join a draw's line in those states.
local function decide(i, at)
  -- 1. May the shopper see the sale, and does the item exist?
  local shopper = ARGV[at + ARG_SHOPPER]
  local is_test_shopper = string.sub(shopper, 1, 5) == 'test:'
  if is_hidden or is_test_shopper ~= is_test_sale then
    return NOT_FOUND
  end
  local sku = ARGV[at + ARG_SKU]
  if sku == '' then
    if only_sku == '' then
      return SKU_REQUIRED
    end
    sku = only_sku
  end
  if items[sku] == nil then
    cache_item(sku, unpack(call('HMGET', state_key, item_fields(sku))))
  end
  local item = items[sku]
  if not item then
    return UNKNOWN_SKU
  end

  -- 2. Is this a repeat? This check comes early, so that a winner who retries is never told that they lost.
  if earlier_requests and earlier_requests[i] then
    return {earlier_requests[i], false}
  end
  local existing_hold = existing_holds[i]
  if existing_hold then
    return {existing_hold, call('HGET', queued_key, existing_hold)}
  end
  local grant_index = granted_at[shopper]
  if grant_index then
    return {new_holds[grant_index], new_orders[grant_index]}
  end

  -- 3. May this shopper buy? The shoppers of offers and revivals have been checked before.
  local quantity = ARGV[at + ARG_QUANTITY]
  local units = tonumber(quantity)
  if purchasing then
    local claims = ARGV[at + ARG_CLAIMS]
    if claims == '!' then
      return BLOCKED
    end
    if required_claim and not string.find(claims, required_claim, 1, true) then
      return LACKS_CLAIM
    end
    if lapse_counts and lapse_counts[i] and tonumber(lapse_counts[i]) >= max_lapses then
      return TOO_MANY_LAPSES
    end
    if units > max_quantity then
      return OVER_MAX_QUANTITY
    end
  end

  -- 4. Does the sale take orders just now?
  if sale_refusal then
    return sale_refusal
  end

  -- 5. Is the price right? An offer costs the price at which its shopper joined, or the current one if that is lower.
  local price = item.price
  local agreed_price = ARGV[at + ARG_AGREED_PRICE]
  if agreed_price ~= '' then
    if offering then
      if tonumber(agreed_price) < tonumber(price) then
        price = agreed_price
      end
    elseif agreed_price ~= price and agreed_price ~= price .. currency then
      return PRICE_CHANGED
    end
  end

  -- 6. Are enough units left?
  if item.left < units then
    return item.left > 0 and INSUFFICIENT_STOCK or SOLD_OUT
  end

  -- 7. Grant the order.
  item.left = item.left - units
  item.used = item.used + units
  item.changed = true
  local hold = ARGV[at + ARG_HOLD]
  local order = order_prefix .. price .. '\n' .. sku .. '\n' .. quantity .. '\n'
    .. ARGV[at + ARG_ORIGIN] .. '\n' .. ARGV[at + ARG_METADATA] .. '\n' .. shopper
  new_length = new_length + 2
  new_holds[new_length - 1], new_holds[new_length] = shopper, hold
  new_orders[new_length - 1], new_orders[new_length] = hold, order
  granted_at[shopper] = new_length
  return order
end

local function save_grants(activity)
  local new_activity = string.format('%d', activity + 1)
  call('HSET', queued_key, unpack(new_orders, 1, new_length))
  call('HSET', holds_key, unpack(new_holds, 1, new_length))
  for sku, item in pairs(items) do
    if item and item.changed then
      call('HSET', state_key, 'used:' .. sku, string.format('%d', item.used), 'activity', new_activity)
    end
  end
end

-- Decides the current sale's attempts, and returns their results, or false if the gate is closed.
-- With many sales in a call, the number of commands for each sale is most of the cost. So one command reads all
-- that is needed from the holds hash, and one reads the state together with the first attempt's item.
local function admit_batch(first_arg, count)
  for i = 1, count do
    shoppers[i] = ARGV[first_arg + (i - 1) * ARGS_PER_ATTEMPT + ARG_SHOPPER]
  end
  shoppers[count + 1] = ADDRESS_FIELD
  existing_holds = call('HMGET', holds_key, unpack(shoppers, 1, count + 1))
  local stored_address = existing_holds[count + 1]

  local first_sku = ARGV[first_arg + ARG_SKU]
  local state = call('HMGET', state_key, 'epoch', 'open_on', 'frozen', 'activity', 'terms', item_fields(first_sku))
  local epoch, open_on, frozen, activity, terms, price, stock, used, wanted = unpack(state)
  if not opened_by_this_process(open_on, stored_address) or frozen == '1' then
    return false
  end

  load_terms(terms, epoch)
  -- A call that was delayed must not serve line entries that have closed since.
  if offering and state_number('line_version') > tonumber(offers_line_version) then
    sale_refusal = SOLD_OUT
  end
  earlier_requests = purchasing and find_earlier_requests(first_arg, count)
  lapse_counts = purchasing and max_lapses > 0 and call('HMGET', lapses_key, unpack(shoppers, 1, count))
  items = {}
  cache_item(first_sku, price, stock, used, wanted)
  granted_at = {}
  new_length = 0

  local results = {}
  for i = 1, count do
    results[i] = decide(i, first_arg + (i - 1) * ARGS_PER_ATTEMPT)
    -- Offers stop at the first that is not granted, because the later ones were chosen on the assumption that it is.
    if offering and type(results[i]) ~= 'string' then
      sale_refusal = sale_refusal or SOLD_OUT
    end
  end

  -- All of a sale's writes come last, because Redis does not undo the writes of a script that fails.
  if new_length > 0 then
    save_grants(activity)
  end
  return results
end

local sale_results = {}
local count_arg = 3 -- the position in ARGV of the current sale's number of attempts
for first_key = 1, #KEYS, KEYS_PER_SALE do
  state_key, holds_key, queued_key, lapses_key = unpack(KEYS, first_key, first_key + KEYS_PER_SALE - 1)
  local count = tonumber(ARGV[count_arg])
  -- One sale's damaged keys must not fail the other sales.
  local ok, result = pcall(admit_batch, count_arg + 1, count)
  if not ok then
    result = {err = tostring(result)}
  end
  sale_results[#sale_results + 1] = result
  count_arg = count_arg + 1 + count * ARGS_PER_ATTEMPT
end
return sale_results
