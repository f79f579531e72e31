#!lua flags=allow-oom
-- Gives a marker a new stamp and returns what it said, or returns nil if the relay of some other
-- log has just been advancing it. ARGV is the stamp, and then the log ids that are the caller's.

local FRESH_MILLIS = 2000

local state = redis.call('HMGET', KEYS[1], 'checkpoint', 'epoch', 'seq', 'at')
if state[1] and state[4] then
  local log_id = string.match(state[1], '^%S*')
  local time = redis.call('TIME')
  local age = time[1] * 1000 + time[2] / 1000 - (tonumber(state[4]) or 0)
  if math.abs(age) < FRESH_MILLIS and log_id ~= ARGV[2] and log_id ~= ARGV[3] then
    return false
  end
end
redis.call('HSET', KEYS[1], 'stamp', ARGV[1])
return {state[1] or '', state[2] or '', state[3] or '0'}
