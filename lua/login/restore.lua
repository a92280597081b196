#!lua flags=allow-oom
-- Puts a number's earlier code back in place of one that was never sent, unless that has been spent or replaced.
--
-- KEYS[1] code    hash, as in guess.lua
-- ARGV    the unsent code; then the earlier one's milliseconds left or 0, its digits, and its wrong guesses
-- Result  1
if redis.call('HGET', KEYS[1], 'code') == ARGV[1] then
  redis.call('HSET', KEYS[1], 'code', ARGV[3], 'wrong', ARGV[4])
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return 1
