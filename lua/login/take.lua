#!lua
-- Counts one use against several limits, or against none if any is used up. A limit's time runs from its first use.
--
-- KEYS    a counter for each limit
-- ARGV    for each: the most uses, and its milliseconds
-- Result  0 if counted, else the milliseconds until every limit allows it
local wait = 0
for i, key in ipairs(KEYS) do
  if tonumber(redis.call('GET', key) or 0) >= tonumber(ARGV[2 * i - 1]) then
    wait = math.max(wait, 1, redis.call('PTTL', key))
  end
end
if wait == 0 then
  for i, key in ipairs(KEYS) do
    redis.call('INCR', key)
    redis.call('PEXPIRE', key, ARGV[2 * i], 'NX')
  end
end
return wait
