#!lua flags=allow-oom
-- Cuts the stock or freezes the gate before the ledger changes, unless orders that the gate has granted are in the way.
--
-- ARGV    the version of the terms, 1 to admit nobody until the next terms or else 0, then sku, stock, ...
-- Result  nil if the gate is closed or has later terms, else
--         {'ok'}, {'has_orders'} or {'stock_in_use', sku, units used}
local version, freeze = ARGV[1], ARGV[2]
local FIRST_ITEM = 3

if not is_open() or tonumber(version) < state_number('version') then
  return nil
end
if freeze == '1' and state_number('activity') > 0 then
  return {'has_orders'}
end
for i = FIRST_ITEM, #ARGV, 2 do
  local sku, stock = ARGV[i], ARGV[i + 1]
  local used = state_number('used:' .. sku)
  if used > tonumber(stock) then
    return {'stock_in_use', sku, string.format('%d', used)}
  end
end

for i = FIRST_ITEM, #ARGV, 2 do
  local sku, stock = ARGV[i], ARGV[i + 1]
  redis.call('HSET', state_key, 'stock:' .. sku, stock)
end
redis.call('HSET', state_key, 'version', version, 'frozen', freeze)
return {'ok'}
