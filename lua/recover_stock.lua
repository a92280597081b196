#!lua flags=allow-oom
-- Ends the holds of orders that the ledger has closed, and puts their units back on sale. Units that are written off
-- stay used until a later call restocks them. A hold that is gone or replaced frees nothing, so repeats are safe.
--
-- ARGV    for each order: shopper, hold, sku, units, 1 if they are written off else 0, lapses, request key or ''
-- Result  nil if the gate is closed, else the number of orders that changed the gate
local ARGS_PER_ORDER = 7

if not is_open() then
  return nil
end

local shoppers = {}
for i = 1, #ARGV / ARGS_PER_ORDER do
  shoppers[i] = ARGV[(i - 1) * ARGS_PER_ORDER + 1]
end
local current_holds = redis.call('HMGET', holds_key, unpack(shoppers))

local changed_count = 0
local freed_units = {} -- sku -> units
local has_ended = {} -- shopper -> true once this call has ended their hold
local ended_shoppers, ended_holds = {}, {}
local lapsed_shoppers, added_lapses = {}, {}
local lapses_writes = {} -- field, value, ... for the lapses hash

local function write_later(field, value)
  lapses_writes[#lapses_writes + 1] = field
  lapses_writes[#lapses_writes + 1] = value
end

for i, shopper in ipairs(shoppers) do
  local last_arg = i * ARGS_PER_ORDER
  local _, hold, sku, units, written_off, lapses, request_key = unpack(ARGV, last_arg - ARGS_PER_ORDER + 1, last_arg)
  local frees_units = written_off == '0'
  local changed = false

  if current_holds[i] == hold and not has_ended[shopper] then
    changed = true
    has_ended[shopper] = true
    table.insert(ended_shoppers, shopper)
    table.insert(ended_holds, hold)
    if not frees_units then
      -- This write cannot wait, because a later order in this same call may be its restock.
      redis.call('HSET', lapses_key, 'lost:' .. hold, '')
    end
    if lapses ~= '0' then
      table.insert(lapsed_shoppers, shopper)
      table.insert(added_lapses, lapses)
    end
    if request_key ~= '' then
      write_later('request:' .. request_key .. ':' .. shopper, hold)
    end
  elseif frees_units then
    -- The hold has ended before. Its units come back only if they are still written off.
    changed = redis.call('HDEL', lapses_key, 'lost:' .. hold) == 1
  end

  if changed then
    changed_count = changed_count + 1
    freed_units[sku] = (freed_units[sku] or 0) + (frees_units and units or 0)
  end
end

if #lapsed_shoppers > 0 then
  for i, stored in ipairs(redis.call('HMGET', lapses_key, unpack(lapsed_shoppers))) do
    write_later(lapsed_shoppers[i], add_lapses(stored, added_lapses[i]))
  end
end
if #lapses_writes > 0 then
  redis.call('HSET', lapses_key, unpack(lapses_writes))
end
if #ended_holds > 0 then
  redis.call('HDEL', holds_key, unpack(ended_shoppers))
  redis.call('HDEL', queued_key, unpack(ended_holds))
end
if changed_count > 0 then
  for sku, units in pairs(freed_units) do
    redis.call('HINCRBY', state_key, 'used:' .. sku, 0 - units) -- -units could be -0, which HINCRBY refuses
  end
  redis.call('HINCRBY', state_key, 'activity', 1)
end
return changed_count
