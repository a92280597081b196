#!lua flags=allow-oom
-- Returns a settled sale's memory, unless a later epoch has reopened it.
--
-- ARGV    epoch
-- Result  1
if number('epoch') <= tonumber(ARGV[1]) then
  redis.call('UNLINK', state, holds, queued, lapses)
end
return 1
