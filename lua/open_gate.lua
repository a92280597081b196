#!lua
-- Ends a load: stores the counters and opens the gate.
--
-- ARGV    epoch, activity, then pairs of a field (used:<sku> or wanted:<sku>) and its units
-- Result  nil if a later load has taken over or Redis has restarted, else 1
local epoch, activity = ARGV[1], ARGV[2]

if not is_loading(epoch) then
  return nil
end
redis.call('HSET', state_key, 'activity', activity, unpack(ARGV, 3))
store_process_ids()
redis.call('HDEL', state_key, 'loading_on')
return 1
