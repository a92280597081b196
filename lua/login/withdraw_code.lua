#!lua flags=allow-oom
-- Removes one of a phone number's codes, and leaves the others.
--
-- KEYS    the slots for codes, as in guess.lua
-- ARGV    the code
-- Result  1
local code = ARGV[1]

for _, slot in ipairs(KEYS) do
  if redis.call('HGET', slot, 'code') == code then
    redis.call('DEL', slot)
  end
end
return 1
