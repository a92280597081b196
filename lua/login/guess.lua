#!lua flags=allow-oom
-- Compares a guess with a number's code, and counts it if it is wrong. An empty guess only asks whether any would be heard.
--
-- KEYS[1] code    hash: code, wrong (guesses at it so far)
-- KEYS[2] wrong   counter of wrong guesses at all the number's codes
-- ARGV    the guess, the most wrong guesses at one code, the most at all, and the milliseconds for which those count
-- Result  0 if right, -1 if wrong or there is no code, else the milliseconds until guesses are heard again
if tonumber(redis.call('GET', KEYS[2]) or 0) >= tonumber(ARGV[3]) then
  return math.max(1, redis.call('PTTL', KEYS[2]))
end
local code = redis.call('HGET', KEYS[1], 'code')
if code == ARGV[1] then
  return 0
end
if code and ARGV[1] ~= '' then
  if redis.call('HINCRBY', KEYS[1], 'wrong', 1) >= tonumber(ARGV[2]) then
    redis.call('DEL', KEYS[1])
  end
  redis.call('INCR', KEYS[2])
  redis.call('PEXPIRE', KEYS[2], ARGV[4], 'NX')
end
return -1
