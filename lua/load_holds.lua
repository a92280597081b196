#!lua
-- Adds one chunk of the ledger's orders to a closed gate.
--
-- ARGV    epoch, the number of lapses, the shopper of each, then for each live order: shopper, hold
-- Result  nil if this loading was superseded or Redis has restarted, else 1
if not is_loading(ARGV[1]) then
  return nil
end
local first_hold = 3 + ARGV[2]
for i = 3, first_hold - 1 do
  redis.call('HINCRBY', lapses, ARGV[i], 1)
end
if first_hold < #ARGV then
  redis.call('HSET', holds, unpack(ARGV, first_hold))
end
return 1
