#!lua flags=allow-oom
-- Stores, for each item, the smallest quantity that anyone in line waits for. It changes nothing if someone has
-- joined, or the gate has been loaded again, since the caller read the gate.
--
-- ARGV    the epoch and the joins that the caller saw before it read the ledger, the line's version,
--         then sku, quantity or 0 if nobody waits, ...
-- Result  nil if the gate is closed, else 1
local seen_epoch, seen_joins = tonumber(ARGV[1]), tonumber(ARGV[2])
local line_version = ARGV[3]
local FIRST_ITEM = 4

if not is_open() then
  return nil
end
if state_number('epoch') ~= seen_epoch or state_number('joins') ~= seen_joins then
  return 1
end
for i = FIRST_ITEM, #ARGV, 2 do
  local field, quantity = 'wanted:' .. ARGV[i], ARGV[i + 1]
  if quantity == '0' then
    redis.call('HDEL', state_key, field)
  else
    redis.call('HSET', state_key, field, quantity)
  end
end
redis.call('HSET', state_key, 'line_version', line_version)
return 1
