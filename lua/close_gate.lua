#!lua flags=allow-oom
-- Begins a load. It deletes everything but the queued orders, which the ledger may not have yet.
--
-- ARGV    epoch
-- Result  nil if a later epoch owns the gate, else 1
local epoch = ARGV[1]

if state_number('epoch') > tonumber(epoch) then
  return nil
end
local loading_on = best_process_id() -- this can fail, so it comes before any write
redis.call('UNLINK', state_key, holds_key, lapses_key)
redis.call('HSET', state_key, 'epoch', epoch, 'loading_on', loading_on)
return 1
