#!lua flags=allow-oom
-- Makes the gate stricter before the ledger follows, if no order that it has granted is in the way.
--
-- ARGV    version, 1 to admit nobody until the next terms else 0, then sku, stock, ...
-- Result  nil if the gate is closed or has later terms, else
--         {'ok'}, {'has_orders'} or {'stock_in_use', sku, units used}
local version, freeze = ARGV[1], ARGV[2]
if not is_open() or tonumber(version) < number('version') then
  return nil
end
if freeze == '1' and number('activity') > 0 then
  return {'has_orders'}
end
for i = 3, #ARGV, 2 do
  local used = number('used:' .. ARGV[i])
  if used > tonumber(ARGV[i + 1]) then
    return {'stock_in_use', ARGV[i], string.format('%d', used)}
  end
end

for i = 3, #ARGV, 2 do
  redis.call('HSET', state, 'stock:' .. ARGV[i], ARGV[i + 1])
end
redis.call('HSET', state, 'version', version, 'frozen', freeze)
return {'ok'}
