#!lua
-- Stores a new code beside a phone number's earlier ones. If no slot is free, it replaces the code that expires first.
-- It is safe to repeat.
--
-- KEYS    the slots for codes, as in guess.lua
-- ARGV    the code, and its lifetime in milliseconds
-- Result  1
local code, lifetime_ms = ARGV[1], ARGV[2]

local function choose_slot()
  local chosen
  local shortest_ttl = math.huge
  for _, slot in ipairs(KEYS) do
    if redis.call('HGET', slot, 'code') == code then
      return slot
    end
    local ttl = redis.call('PTTL', slot) -- negative for a free slot
    if ttl < shortest_ttl then
      chosen = slot
      shortest_ttl = ttl
    end
  end
  return chosen
end

local slot = choose_slot()
redis.call('HSET', slot, 'code', code, 'wrong', 0)
redis.call('PEXPIRE', slot, lifetime_ms)
return 1
