-- ARGV holds two hashes for each item. Returns the filter's token, and for each item 1 if all its
-- bits are set, else 0. Returns nil if there is no filter.

local bits, hashes, token = bloom_header(KEYS[1])
if not token then
  return false
end
local reply = {token}
for at = 1, #ARGV, 2 do
  local start, step = tonumber(ARGV[at]), tonumber(ARGV[at + 1])
  local index = 0
  while index < hashes and redis.call('GETBIT', KEYS[1], bloom_offset(start, step, index, bits)) == 1 do
    index = index + 1
  end
  reply[#reply + 1] = index == hashes and 1 or 0
end
return reply
