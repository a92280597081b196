#!lua flags=no-writes
-- Reads the gate at one instant.
--
-- ARGV    how many queued orders to sample
-- Result  field, value, ... for the whole state hash, and for these:
--           open              1 or 0
--           lacks_process_id  1 if an id is missing or out of date and store_process_ids.lua can store it, else 0
--           now               Redis's clock
--           holds             the number of holds
--           queued            the number of queued orders
--           queued_since      when the oldest order in the sample was granted, or now
local sample_size = ARGV[1]
local now = now_ms()

local queued_since = now
local sample = redis.call('HRANDFIELD', queued_key, sample_size, 'WITHVALUES')
for i = 2, #sample, 2 do
  local created_at = tonumber(string.match(sample[i], '\n(%d+)')) -- the order's second line
  queued_since = math.min(queued_since, created_at or now)
end

local open_on = redis.call('HGET', state_key, 'open_on')
local stored_address = redis.call('HGET', holds_key, ADDRESS_FIELD)
local open = opened_by_this_process(open_on, stored_address)
local lacks_process_id = open and run_id() ~= '' and (open_on == '' or stored_address ~= lua_address())

local result = redis.call('HGETALL', state_key)
local computed = {
  open = open and 1 or 0,
  lacks_process_id = lacks_process_id and 1 or 0,
  now = now,
  holds = math.max(0, redis.call('HLEN', holds_key) - 1), -- ADDRESS_FIELD is not a hold
  queued = redis.call('HLEN', queued_key),
  queued_since = queued_since,
}
for field, value in pairs(computed) do
  table.insert(result, field)
  table.insert(result, string.format('%d', value))
end
return result
