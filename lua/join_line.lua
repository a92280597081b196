#!lua flags=allow-oom
-- Reserves units for line entries that the ledger has committed. It also counts the join, so that a set_line.lua
-- whose caller has not seen these entries changes nothing.
-- A gate that was never loaded is left alone, because its load will read the entries from the ledger.
--
-- ARGV    sku, quantity, ...
-- Result  1
if redis.call('HEXISTS', state_key, 'epoch') == 0 then
  return 1
end
for i = 1, #ARGV, 2 do
  local field, quantity = 'wanted:' .. ARGV[i], ARGV[i + 1]
  local wanted = state_number(field)
  if wanted == 0 or tonumber(quantity) < wanted then
    redis.call('HSET', state_key, field, quantity)
  end
end
redis.call('HINCRBY', state_key, 'joins', 1)
return 1
