#!lua flags=no-writes
-- Reads the gate at one instant.
--
-- Result  the state hash as field, value, ..., followed in the same way by
--         open (1 or 0), now, and the numbers of holds and of queued orders
local fields = redis.call('HGETALL', state)
for field, value in pairs({
  open = is_open() and 1 or 0,
  now = now_ms(),
  holds = math.max(0, redis.call('HLEN', holds) - 1),
  queued = redis.call('HLEN', queued),
}) do
  table.insert(fields, field)
  table.insert(fields, string.format('%d', value))
end
return fields
