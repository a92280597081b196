#!lua flags=allow-oom
-- Stores a version of the sale's terms, unless the gate has that one or a later one.
-- A gate that was never loaded takes none: its loading will read them from the ledger.
--
-- ARGV    version, then field, value, ...
-- Result  1
if redis.call('HEXISTS', state, 'epoch') == 1 and tonumber(ARGV[1]) > number('version') then
  redis.call('HSET', state, 'version', unpack(ARGV))
end
return 1
