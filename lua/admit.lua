#!lua
-- Decides a batch of attempts, in arrival order. An attempt is a purchase or, with a hold past the first
-- generation, the revival of an expired order, which needs only its units.
--
-- ARGV    for each attempt: shopper, the hold that it wants, sku or '', quantity, metadata
-- Result  nil if the gate is closed, else for each attempt one of
--           a string            granted: the new order's entry
--           {hold, entry|nil}   the shopper already holds an order, which may still be queued
--           an integer          refused, for the reason numbered below
local NOT_FOUND, SKU_REQUIRED, UNKNOWN_SKU, OVER_MAX_QUANTITY = 1, 2, 3, 4
local ENDED, PAUSED, NOT_STARTED, SOLD_OUT, INSUFFICIENT_STOCK = 5, 6, 7, 8, 9
local STRIDE = 5

local epoch, visible_at, starts_at, ends_at, paused, frozen, test, max_quantity, window, currency, only_sku =
  unpack(redis.call('HMGET', state, 'epoch', 'visible_at', 'starts_at', 'ends_at', 'paused', 'frozen',
    'test', 'max_quantity', 'window', 'currency', 'only_sku'))
if not is_open() or frozen == '1' then
  return nil
end

local now = now_ms()
local hidden = now < tonumber(visible_at)
local shut = (now >= tonumber(ends_at) and ENDED) or (paused == '1' and PAUSED)
  or (now < tonumber(starts_at) and NOT_STARTED)
max_quantity, test = tonumber(max_quantity), test == '1'

local items = {}
local function find_item(sku)
  if items[sku] == nil then
    local price, stock, used = unpack(redis.call('HMGET', state, 'price:' .. sku, 'stock:' .. sku, 'used:' .. sku))
    items[sku] = price and {
      left = stock - (used or 0),
      taken = 0,
      entry_head = string.format('%s\n%d\n%s\n%s\n%s\n%s\n', epoch, now, window, currency, price, sku),
    }
  end
  return items[sku]
end

local shoppers = {}
for i = 1, #ARGV / STRIDE do
  shoppers[i] = ARGV[(i - 1) * STRIDE + 1]
end
local held = redis.call('HMGET', holds, unpack(shoppers))

local granted, new_holds, new_entries = {}, {}, {}

local function is_purchase(wanted)
  return string.sub(wanted, -2) == ':1'
end

local function decide(hold, shopper, wanted, sku, quantity, metadata)
  if hidden and is_purchase(wanted) or test ~= (string.sub(shopper, 1, 5) == 'test:') then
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
  if hold then
    return {hold, redis.call('HGET', queued, hold)}
  end
  local earlier = granted[shopper]
  if earlier then
    return {new_holds[earlier], new_entries[earlier]}
  end
  local units = tonumber(quantity)
  if units > max_quantity and is_purchase(wanted) then
    return OVER_MAX_QUANTITY
  end
  if shut and is_purchase(wanted) then
    return shut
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
  local at = (i - 1) * STRIDE
  results[i] = decide(held[i], ARGV[at + 1], ARGV[at + 2], ARGV[at + 3], ARGV[at + 4], ARGV[at + 5])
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
