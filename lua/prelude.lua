-- This text is inserted at the top of every gate script.
-- Each sale has four hashes. Their keys share a hash tag, so a cluster keeps them on one shard.
--
-- KEYS[1] state: the sale's terms and counters
--   epoch           the number of the load that filled this gate
--   loading_on      the Redis process on which a load is running
--   open_on         the run_id of the Redis process on which the gate was opened
--   activity        a counter that rises whenever holds are made or ended
--   version         the version of the terms, prices and stock
--   frozen          1 while nobody may be admitted, else 0
--   terms           the sale's rules, packed into bytes; load_terms in admit.lua lists them
--   price:<sku>     the price of one unit
--   stock:<sku>     the number of units in the sale
--   used:<sku>      the units that are held or written off
--   wanted:<sku>    the smallest quantity that anyone in line waits for; missing if nobody waits
--   joins           a counter that rises whenever shoppers join the line
--   line_version    the version of the line that set_line.lua last stored
--
-- KEYS[2] holds: the shoppers who have a live order
--   <shopper>       the shopper's hold, which is "<order id>:<generation>"
--   ''              ADDRESS_FIELD, described below; it also keeps the key alive while there are no holds
--
-- KEYS[3] queued: the orders that the gate has granted and the ledger may not have yet
--   <hold>          the order, as these lines: "2:<epoch>", created_at, the seconds to pay, 1 for an offer or 0,
--                   currency, price, sku, quantity, origin, metadata, shopper.
--                   The origin is a purchase's request key, or the number of the line entry that an offer serves.
--                   Format 1 has no origin and no "2:".
--
-- KEYS[4] lapses: what the gate remembers of closed orders
--   <shopper>                 how many orders the shopper has let lapse; this may be a fraction
--   request:<key>:<shopper>   the hold of the order that was made with this request key
--   lost:<hold>               '' while the order's units are written off
--
-- Times are Unix milliseconds.
local state_key, holds_key, queued_key, lapses_key = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

-- A restart or failover can lose the last writes and leave every key in place. So a gate is open only on the Redis
-- process that opened it. The gate stores two ids of that process: the run_id in open_on, and the address of the
-- Lua interpreter in this field of the holds hash.
local ADDRESS_FIELD = ''

-- For servers that refuse INFO, lua.SourceWithoutInfo changes the nil in the next line to ''.
local known_run_id = nil

-- Returns the server's run_id, or '' in the variant without INFO.
-- The error NOINFO tells the caller to switch to that variant.
local function run_id()
  if not known_run_id then
    local info = redis.pcall('INFO', 'server')
    local _, label_end = string.find(info.err or info, 'run_id:', 1, true)
    if not label_end then
      error('NOINFO this server does not tell scripts its run_id')
    end
    known_run_id = string.sub(info, label_end + 1, label_end + 40)
  end
  return known_run_id
end

-- The operating system chooses the interpreter's address at random for each process, and reading it needs
-- no privilege. SCRIPT FLUSH can change the address too, so the run_id is preferred.
local function lua_address()
  return tostring(redis)
end

-- Reports whether a gate's two stored ids name this Redis process. Redis gives false for a missing field.
local function opened_by_this_process(open_on, stored_address)
  local current_run_id = run_id()
  if current_run_id ~= '' and open_on ~= '' then
    return open_on == current_run_id and stored_address ~= false
  end
  return open_on ~= false and stored_address == lua_address()
end

local function is_open()
  local open_on = redis.call('HGET', state_key, 'open_on')
  local stored_address = redis.call('HGET', holds_key, ADDRESS_FIELD)
  return opened_by_this_process(open_on, stored_address)
end

local function store_process_ids()
  redis.call('HSET', holds_key, ADDRESS_FIELD, lua_address())
  redis.call('HSET', state_key, 'open_on', run_id())
end

-- One client runs a whole load with one variant of the scripts, so loading_on needs only one of the two ids.
local function best_process_id()
  if run_id() ~= '' then
    return run_id()
  end
  return lua_address()
end

-- Reports whether the load with this epoch still owns the gate, and began on this Redis process.
local function is_loading(epoch)
  local stored_epoch, loading_on = unpack(redis.call('HMGET', state_key, 'epoch', 'loading_on'))
  return stored_epoch == epoch and loading_on == best_process_id()
end

-- Reads a number from the state hash. A missing field counts as 0.
local function state_number(field)
  return tonumber(redis.call('HGET', state_key, field)) or 0
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Lapses have six decimals. Rounding keeps a sum such as 0.7 + 0.2 + 0.1 from falling short of 1.
local function add_lapses(stored, more)
  if not stored then
    return more
  end
  return string.format('%.6f', stored + more)
end
