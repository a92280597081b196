#!lua flags=allow-oom
-- Stores both ids of the Redis process in an open gate (see prelude.lua), so that clients with and without INFO
-- agree that the gate is open.
--
-- Result  nil if the gate is closed, else 1
if not is_open() then
  return nil
end
store_process_ids()
return 1
