-- Shared by every script. The keys belong to one sale, and carry one hash tag.
--
-- KEYS[1] state   hash: epoch, open_on or loading_on (a Redis run_id), activity, used:<sku>;
--                 the terms: version, visible_at, starts_at, ends_at, paused, frozen, test, max_quantity, window,
--                 offer_window, currency, only_sku, mode, claim, max_lapses, price:<sku>, stock:<sku>;
--                 and of the line: wanted:<sku> (the least quantity that anyone waits for), joins, line_version.
--                 Times are Unix milliseconds.
-- KEYS[2] holds   hash: shopper -> hold, which is "<order id>:<generation>", and an empty field that keeps the key alive
-- KEYS[3] queued  hash: hold -> entry, from the grant until MySQL has heard of it. An entry is the lines
--                 epoch, created_at, window, offered, currency, price, sku, quantity, metadata, shopper
-- KEYS[4] lapses  hash: shopper -> how many of their own orders have expired
local state, holds, queued, lapses = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

local function run_id()
  local info = redis.call('INFO', 'server')
  local _, last = string.find(info, 'run_id:', 1, true)
  return string.sub(info, last + 1, last + 40)
end

-- A restart or failover can lose writes and leave every key in place; only the run_id shows it.
local function is_open()
  return redis.call('HGET', state, 'open_on') == run_id() and redis.call('EXISTS', holds) == 1
end

local function is_loading(epoch)
  local stored = redis.call('HMGET', state, 'epoch', 'loading_on')
  return stored[1] == epoch and stored[2] == run_id()
end

local function number(field)
  return tonumber(redis.call('HGET', state, field)) or 0
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
