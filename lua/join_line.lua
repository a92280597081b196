#!lua flags=allow-oom
-- Keeps units for entries that the ledger has committed, and voids any set_line.lua that did not know of them.
-- A gate that was never loaded takes nothing: its loading will read them from the ledger.
--
-- ARGV    sku, quantity, ...
-- Result  1
if redis.call('HEXISTS', state, 'epoch') == 1 then
  for i = 1, #ARGV, 2 do
    local wanted = number('wanted:' .. ARGV[i])
    if wanted == 0 or tonumber(ARGV[i + 1]) < wanted then
      redis.call('HSET', state, 'wanted:' .. ARGV[i], ARGV[i + 1])
    end
  end
  redis.call('HINCRBY', state, 'joins', 1)
end
return 1
