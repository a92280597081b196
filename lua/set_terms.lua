#!lua flags=allow-oom
-- Stores a version of the sale's terms, unless the gate has that version or a later one.
-- A gate that was never loaded is left alone, because its load will read the terms from the ledger.
--
-- ARGV    version, then field, value, ...
-- Result  1
local version = ARGV[1]

if redis.call('HEXISTS', state_key, 'epoch') == 1 and tonumber(version) > state_number('version') then
  redis.call('HSET', state_key, 'version', version, unpack(ARGV, 2))
end
return 1
