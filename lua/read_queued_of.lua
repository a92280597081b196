#!lua flags=no-writes
-- Looks up the shoppers' orders that are still queued.
--
-- ARGV    shoppers
-- Result  hold, order, ...
local found = {}
for _, hold in ipairs(redis.call('HMGET', holds_key, unpack(ARGV))) do
  local order = hold and redis.call('HGET', queued_key, hold)
  if order then
    table.insert(found, hold)
    table.insert(found, order)
  end
end
return found
