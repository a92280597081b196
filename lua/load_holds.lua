#!lua
-- Adds one chunk of the ledger's orders to a gate that is being loaded.
--
-- ARGV    epoch, then three lists of pairs. Each of the first two lists follows its number of arguments.
--           lapses         shopper, the sum of their lapses in this chunk and the earlier ones
--           closed orders  a "request:" or "lost:" field of the lapses hash, its value
--           holds          shopper, the hold of their live order
-- Result  nil if a later load has taken over or Redis has restarted, else 1
local epoch = ARGV[1]
local first_lapse = 3
local last_lapse = first_lapse + ARGV[first_lapse - 1] - 1
local first_closed = last_lapse + 2
local last_closed = first_closed + ARGV[first_closed - 1] - 1
local first_hold = last_closed + 1

if not is_loading(epoch) then
  return nil
end
if first_lapse < last_lapse then
  redis.call('HSET', lapses_key, unpack(ARGV, first_lapse, last_lapse))
end
if first_closed < last_closed then
  redis.call('HSET', lapses_key, unpack(ARGV, first_closed, last_closed))
end
if first_hold < #ARGV then
  redis.call('HSET', holds_key, unpack(ARGV, first_hold))
end
return 1
