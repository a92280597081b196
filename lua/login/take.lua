#!lua
-- Counts one use against several limits, or against none if any is used up. A limit's window starts at its first use.
--
-- KEYS    a counter for each limit
-- ARGV    for each limit: the most uses, and its window in milliseconds
-- Result  0 if the use was counted, else the milliseconds until every limit allows it
local wait_ms = 0
for i, counter in ipairs(KEYS) do
  local max_uses = tonumber(ARGV[2 * i - 1])
  local uses = tonumber(redis.call('GET', counter) or 0)
  if uses >= max_uses then
    wait_ms = math.max(wait_ms, 1, redis.call('PTTL', counter))
  end
end
if wait_ms > 0 then
  return wait_ms
end

for i, counter in ipairs(KEYS) do
  local window_ms = ARGV[2 * i]
  redis.call('INCR', counter)
  redis.call('PEXPIRE', counter, window_ms, 'NX')
end
return 0
