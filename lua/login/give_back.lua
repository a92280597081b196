#!lua flags=allow-oom
-- Undoes take.lua. A counter that falls to zero is deleted, so that an undone use leaves no key behind.
--
-- KEYS    the counters
-- Result  1
for _, counter in ipairs(KEYS) do
  if redis.call('DECR', counter) <= 0 then
    redis.call('DEL', counter)
  end
end
return 1
