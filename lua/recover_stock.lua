#!lua flags=allow-oom
-- Ends the holds of orders that the ledger has closed, and puts their units back on sale.
-- A hold that is gone or has been replaced frees nothing, so repeats are safe.
--
-- ARGV    for each order: shopper, hold, sku, units to give back, 1 if it counts as a lapse else 0
-- Result  nil if the gate is closed, else the number of holds ended
if not is_open() then
  return nil
end

local shoppers = {}
for i = 1, #ARGV / 5 do
  shoppers[i] = ARGV[i * 5 - 4]
end
local held = redis.call('HMGET', holds, unpack(shoppers))

local seen, ended_shoppers, ended_holds, lapsers, freed = {}, {}, {}, {}, {}
for i, shopper in ipairs(shoppers) do
  local hold, sku, units, lapsed = unpack(ARGV, i * 5 - 3, i * 5)
  if held[i] == hold and not seen[shopper] then
    seen[shopper], freed[sku] = true, (freed[sku] or 0) + units
    table.insert(ended_shoppers, shopper)
    table.insert(ended_holds, hold)
    if lapsed == '1' then
      table.insert(lapsers, shopper)
    end
  end
end
if #lapsers > 0 then
  local counts = {}
  for i, before in ipairs(redis.call('HMGET', lapses, unpack(lapsers))) do
    counts[2 * i - 1], counts[2 * i] = lapsers[i], before and string.format('%d', before + 1) or '1'
  end
  redis.call('HSET', lapses, unpack(counts))
end
if #ended_holds > 0 then
  redis.call('HDEL', holds, unpack(ended_shoppers))
  redis.call('HDEL', queued, unpack(ended_holds))
  for sku, units in pairs(freed) do
    redis.call('HINCRBY', state, 'used:' .. sku, 0 - units)
  end
  redis.call('HINCRBY', state, 'activity', 1)
end
return #ended_holds
