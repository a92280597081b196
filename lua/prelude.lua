-- Shared by every script. Each sale has four keys, which carry one hash tag.
--
-- KEYS[1] state   hash: epoch, open_on or loading_on (a Redis run_id), activity, used:<sku>;
--                 of the sale: version, frozen, price:<sku>, stock:<sku>, and terms, packed for struct.unpack: visible_at,
--                 starts_at, ends_at, max_quantity, max_lapses, paused, test, draw, window, offer_window, currency, only_sku, claim;
--                 and of the line: wanted:<sku> (the least quantity that anyone waits for), joins, line_version.
--                 Times are Unix milliseconds.
-- KEYS[2] holds   hash: shopper -> hold, which is "<order id>:<generation>", and the field ANCHOR, which keeps the key alive
-- KEYS[3] queued  hash: hold -> entry, from the grant until MySQL has heard of it. An entry is the lines
--                 epoch, created_at, window, offered, currency, price, sku, quantity, metadata, shopper
-- KEYS[4] lapses  hash: shopper -> how many of their own orders have expired
local state, holds, queued, lapses = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local ANCHOR = ''

local known_run_id
local function run_id()
  if not known_run_id then
    local info = redis.call('INFO', 'server')
    local _, last = string.find(info, 'run_id:', 1, true)
    known_run_id = string.sub(info, last + 1, last + 40)
  end
  return known_run_id
end

-- A restart or failover can lose writes and leave every key in place; only the run_id shows it.
local function proves_open(open_on, anchor)
  return open_on == run_id() and anchor ~= false
end

local function is_open()
  return proves_open(redis.call('HGET', state, 'open_on'), redis.call('HGET', holds, ANCHOR))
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
