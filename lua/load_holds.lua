#!lua
-- Adds one chunk of the ledger's live orders to a closed gate.
--
-- ARGV    epoch, then shopper, hold, ...
-- Result  nil if this loading was superseded or Redis has restarted, else 1
if not is_loading(ARGV[1]) then
  return nil
end
redis.call('HSET', holds, unpack(ARGV, 2))
return 1
