#!lua flags=allow-oom
-- Compares a guess with a phone number's live codes. A wrong guess counts once for each code that it was compared
-- with, so having several codes does not improve the odds. An empty guess only asks whether the number is locked.
--
-- KEYS[1]    the counter of wrong guesses at all the number's codes
-- KEYS[2..]  the slots for codes. Each is free, or a hash with the fields code and wrong (its wrong guesses so far).
-- ARGV       the guess, the limit of wrong guesses at one code, the limit at all codes,
--            and the milliseconds for which the counter lasts
-- Result     0 if the guess is right, -1 if it is wrong or there is no code,
--            else the milliseconds for which the number stays locked
local RIGHT, WRONG = 0, -1

local counter = KEYS[1]
local guess = ARGV[1]
local max_wrong_per_code = tonumber(ARGV[2])
local max_wrong_in_all = tonumber(ARGV[3])
local counter_lifetime_ms = ARGV[4]

local guesses_left = max_wrong_in_all - tonumber(redis.call('GET', counter) or 0)
if guesses_left <= 0 then
  return math.max(1, redis.call('PTTL', counter))
end
if guess == '' then
  return WRONG
end

local live = {}
for i = 2, #KEYS do
  local code = redis.call('HGET', KEYS[i], 'code')
  if code then
    table.insert(live, {slot = KEYS[i], code = code, ttl = redis.call('PTTL', KEYS[i])})
  end
end
-- With fewer guesses left than codes, only the newest codes are compared.
table.sort(live, function(a, b) return a.ttl > b.ttl end)
local compared = math.min(#live, guesses_left)

for i = 1, compared do
  if live[i].code == guess then
    return RIGHT
  end
end
for i = 1, compared do
  local wrong_guesses = redis.call('HINCRBY', live[i].slot, 'wrong', 1)
  if wrong_guesses >= max_wrong_per_code then
    redis.call('DEL', live[i].slot)
  end
  redis.call('INCR', counter)
  redis.call('PEXPIRE', counter, counter_lifetime_ms, 'NX')
end
return WRONG
