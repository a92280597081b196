#!lua flags=no-writes
-- Looks up queued orders by their holds. It also reports whether the gate is open, since only then does a miss
-- prove that the order is not queued.
--
-- ARGV    holds
-- Result  {1 if the gate is open else 0, {order or nil, ...}}
local open = is_open() and 1 or 0
local orders = redis.call('HMGET', queued_key, unpack(ARGV))
return {open, orders}
