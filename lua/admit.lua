#!lua
-- Decides a batch of attempts of one kind, in order:
--   purchase  a shopper asks
--   offer     the line asks for its heads, whom the ledger has vetted. It stops at the first that gets nothing,
--             since those behind were chosen on the belief that it would.
--   revival   a late payment asks for an expired order's units, whether or not the sale still takes orders
--
-- ARGV    the kind, then for each attempt: shopper, the hold that it wants, sku or '', quantity, metadata,
--         and the shopper's true claims between newlines, or '!' if they are blocked
-- Result  nil if the gate is closed, else for each attempt one of
--           a string            granted: the new order's entry
--           {hold, entry|nil}   the shopper already holds an order, which may still be queued
--           an integer          refused, for the reason numbered below
local NOT_FOUND, SKU_REQUIRED, UNKNOWN_SKU, OVER_MAX_QUANTITY = 1, 2, 3, 4
local ENDED, PAUSED, NOT_STARTED, SOLD_OUT, INSUFFICIENT_STOCK = 5, 6, 7, 8, 9
local JOIN_LINE, BLOCKED, LACKS_CLAIM, TOO_MANY_LAPSES = 10, 11, 12, 13
local STRIDE = 6

local epoch, visible_at, starts_at, ends_at, paused, frozen, test, max_quantity, window, offer_window,
  currency, only_sku, mode, claim, max_lapses =
  unpack(redis.call('HMGET', state, 'epoch', 'visible_at', 'starts_at', 'ends_at', 'paused', 'frozen', 'test',
    'max_quantity', 'window', 'offer_window', 'currency', 'only_sku', 'mode', 'claim', 'max_lapses'))
if not is_open() or frozen == '1' then
  return nil
end

local purchase, offer = ARGV[1] == 'purchase', ARGV[1] == 'offer'
local now = now_ms()
local hidden, ended = purchase and now < tonumber(visible_at), now >= tonumber(ends_at)
local shut = (purchase or offer) and ((ended and ENDED) or (paused == '1' and PAUSED)
  or (purchase and mode == 'draw' and JOIN_LINE) or (now < tonumber(starts_at) and NOT_STARTED))
max_quantity, max_lapses, test = tonumber(max_quantity), tonumber(max_lapses), test == '1'
claim = claim ~= '' and '\n' .. claim .. '\n'

local items = {}
local function find_item(sku)
  if items[sku] == nil then
    local price, stock, used, wanted =
      unpack(redis.call('HMGET', state, 'price:' .. sku, 'stock:' .. sku, 'used:' .. sku, 'wanted:' .. sku))
    local left = price and stock - (used or 0)
    -- While someone in line could be served, there is nothing for anyone else.
    if wanted and not offer and not ended and left and left >= tonumber(wanted) then
      left = 0
    end
    items[sku] = price and {
      left = left,
      taken = 0,
      entry_head = string.format('%s\n%d\n%s\n%d\n%s\n%s\n%s\n',
        epoch, now, offer and offer_window or window, offer and 1 or 0, currency, price, sku),
    }
  end
  return items[sku]
end

local shoppers = {}
for i = 1, (#ARGV - 1) / STRIDE do
  shoppers[i] = ARGV[(i - 1) * STRIDE + 2]
end
local held = redis.call('HMGET', holds, unpack(shoppers))
local lapsed = purchase and max_lapses > 0 and redis.call('HMGET', lapses, unpack(shoppers))

local granted, new_holds, new_entries = {}, {}, {}

local function decide(i, shopper, wanted, sku, quantity, metadata, claims)
  if hidden or test ~= (string.sub(shopper, 1, 5) == 'test:') then
    return NOT_FOUND
  end
  if sku == '' and only_sku == '' then
    return SKU_REQUIRED
  end
  local item = find_item(sku == '' and only_sku or sku)
  if not item then
    return UNKNOWN_SKU
  end
  -- Before the window and the stock, so that a winner who retries is never told that they lost.
  if held[i] then
    return {held[i], redis.call('HGET', queued, held[i])}
  end
  local earlier = granted[shopper]
  if earlier then
    return {new_holds[earlier], new_entries[earlier]}
  end
  local units = tonumber(quantity)
  local unfit = purchase and ((claims == '!' and BLOCKED)
    or (claim and not string.find(claims, claim, 1, true) and LACKS_CLAIM)
    or (lapsed and lapsed[i] and tonumber(lapsed[i]) >= max_lapses and TOO_MANY_LAPSES)
    or (units > max_quantity and OVER_MAX_QUANTITY))
  if unfit or shut then
    return unfit or shut
  end
  if item.left < units then
    return item.left > 0 and INSUFFICIENT_STOCK or SOLD_OUT
  end

  item.left, item.taken = item.left - units, item.taken + units
  local entry = item.entry_head .. quantity .. '\n' .. metadata .. '\n' .. shopper
  local last = #new_holds + 2
  new_holds[last - 1], new_holds[last] = shopper, wanted
  new_entries[last - 1], new_entries[last] = wanted, entry
  granted[shopper] = last
  return entry
end

local results = {}
for i = 1, #shoppers do
  local at = (i - 1) * STRIDE + 1
  results[i] = decide(i, ARGV[at + 1], ARGV[at + 2], ARGV[at + 3], ARGV[at + 4], ARGV[at + 5], ARGV[at + 6])
  if offer and type(results[i]) ~= 'string' then
    shut = shut or SOLD_OUT
  end
end

-- All writes come last: Redis does not undo the writes of a script that fails.
if #new_holds > 0 then
  redis.call('HSET', queued, unpack(new_entries))
  redis.call('HSET', holds, unpack(new_holds))
  for sku, item in pairs(items) do
    if item and item.taken > 0 then
      redis.call('HINCRBY', state, 'used:' .. sku, item.taken)
    end
  end
  redis.call('HINCRBY', state, 'activity', 1)
end
return results
