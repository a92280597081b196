#!lua flags=no-writes
-- Looks up queued orders, and says whether a miss can be believed.
--
-- ARGV    holds
-- Result  {1 if the gate is open else 0, {entry or nil, ...}}
return {is_open() and 1 or 0, redis.call('HMGET', queued, unpack(ARGV))}
