#!lua flags=allow-oom
-- Deletes the keys of a sale that needs no gate, unless a later epoch has loaded the gate again.
--
-- ARGV    epoch, the version of the terms, 1 if the sale is settled or 0 if its start is far off
-- Result  0 if a far-off sale keeps its gate, because it has queued orders or later terms, else 1
local epoch = tonumber(ARGV[1])
local version = tonumber(ARGV[2])
local is_far_off = ARGV[3] == '0'

if is_far_off and (redis.call('HLEN', queued_key) > 0 or state_number('version') > version) then
  return 0
end
if state_number('epoch') <= epoch then
  redis.call('UNLINK', state_key, holds_key, queued_key, lapses_key)
end
return 1
