#!lua flags=allow-oom
-- Ends the holds of orders that the ledger has closed, and puts their units back on sale.
-- A hold that is gone or has been replaced frees nothing, so repeats are safe.
--
-- ARGV    for each order: shopper, hold, sku, units to give back, 1 if it counts as a lapse else 0
-- Result  nil if the gate is closed, else the number of holds ended
if not is_open() then
  return nil
end

local ended = 0
for i = 1, #ARGV, 5 do
  local shopper, hold, sku, units, lapsed = unpack(ARGV, i, i + 4)
  if redis.call('HGET', holds, shopper) == hold then
    redis.call('HDEL', holds, shopper)
    redis.call('HDEL', queued, hold)
    redis.call('HINCRBY', state, 'used:' .. sku, 0 - units)
    if lapsed == '1' then
      redis.call('HINCRBY', lapses, shopper, 1)
    end
    ended = ended + 1
  end
end
if ended > 0 then
  redis.call('HINCRBY', state, 'activity', 1)
end
return ended
