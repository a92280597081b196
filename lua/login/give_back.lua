#!lua flags=allow-oom
-- Undoes take.lua, and leaves no key behind for a use that came to nothing.
--
-- KEYS    the counters
-- Result  1
for _, key in ipairs(KEYS) do
  if redis.call('DECR', key) <= 0 then
    redis.call('DEL', key)
  end
end
return 1
