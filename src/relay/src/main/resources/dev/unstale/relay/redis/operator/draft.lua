-- The steps of a Bloom filter's rebuild. Each returns 1, or 0 if the draft is no longer as this
-- rebuild left it: the header must then be ARGV[2], and becomes ARGV[3].

local draft, filter, ours, theirs = unpack(KEYS)
local step, expected, header, ttl_millis = unpack(ARGV, 1, 4)

if step == 'begin' then
  local last_offset = ARGV[5]
  redis.call('UNLINK', draft)
  redis.call('SETRANGE', draft, last_offset, '\0')
elseif redis.call('GETRANGE', draft, 0, #expected - 1) ~= expected then
  return 0
elseif step == 'merge' then
  -- BITOP takes only whole keys, and would stall Redis on a whole filter.
  local first, last, chunk = unpack(ARGV, 5, 7)
  redis.call('SET', ours, chunk, 'PX', 60000)
  redis.call('SET', theirs, redis.call('GETRANGE', draft, first, last), 'PX', 60000)
  redis.call('BITOP', 'OR', ours, ours, theirs)
  redis.call('SETRANGE', draft, first, redis.call('GET', ours))
  redis.call('UNLINK', ours, theirs)
elseif step == 'publish' then
  redis.call('PERSIST', draft)
  redis.call('RENAME', draft, filter)
  return 1
elseif step == 'discard' then
  return redis.call('UNLINK', draft)
end
if step ~= 'renew' then
  redis.call('SETRANGE', draft, 0, header)
end
redis.call('PEXPIRE', draft, ttl_millis)
return 1
