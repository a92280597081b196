#!lua flags=allow-oom
-- Tries each command that the gate needs, opens a gate on keys that belong to no sale, and removes those keys.
--
-- KEYS    the keys of one or more made-up sales; only the first sale's are used
-- Result  1, or an error that names what failed
local commands = {
  -- UNLINK comes first, so that nothing is written that cannot be removed.
  {'UNLINK', state_key, holds_key, queued_key, lapses_key},
  {'TIME'},
  {'HSET', state_key, 'epoch', 1},
  {'HINCRBY', state_key, 'activity', 1},
  {'HGET', state_key, 'epoch'},
  {'HMGET', state_key, 'epoch'},
  {'HEXISTS', state_key, 'epoch'},
  {'HGETALL', state_key},
  {'HLEN', state_key},
  {'HRANDFIELD', state_key},
  {'HSCAN', state_key, 0},
  {'HDEL', state_key, 'activity'},
}

local function probe()
  for _, command in ipairs(commands) do
    local reply = redis.pcall(unpack(command))
    if type(reply) == 'table' and reply.err then
      error(command[1] .. ' failed: ' .. reply.err, 0)
    end
  end
  store_process_ids()
  assert(is_open(), 'a gate that was just opened reads as closed')
  assert(struct.unpack('>i8', struct.pack('>i8', now_ms())) > 0, 'the time does not survive packing')
end

local ok, problem = pcall(probe)
redis.pcall('UNLINK', state_key, holds_key, queued_key, lapses_key)
if not ok then
  return redis.error_reply('ERR ' .. tostring(problem))
end
return 1
