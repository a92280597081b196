#!lua flags=allow-oom
-- Sets the least that anyone in line wants of each item, unless someone has joined since the caller looked.
--
-- ARGV    the epoch and the joins that the caller saw before it read the ledger, the line's version,
--         then sku, quantity or 0 if nobody waits, ...
-- Result  nil if the gate is closed, else 1
if not is_open() then
  return nil
end
if number('epoch') == tonumber(ARGV[1]) and number('joins') == tonumber(ARGV[2]) then
  for i = 4, #ARGV, 2 do
    if ARGV[i + 1] == '0' then
      redis.call('HDEL', state, 'wanted:' .. ARGV[i])
    else
      redis.call('HSET', state, 'wanted:' .. ARGV[i], ARGV[i + 1])
    end
  end
  redis.call('HSET', state, 'line_version', ARGV[3])
end
return 1
