-- Replaces what a key holds, but only if it still carries the expected token. Returns 1 or 0.
-- KEYS[1]  the data key
-- ARGV[1]  the expected token; empty expects anything that is no entry, a missing key included
-- ARGV[2]  the new bytes; empty deletes the key
-- ARGV[3]  their time to live in milliseconds; 0 keeps the key's own
local head = redis.pcall('GETRANGE', KEYS[1], 0, 27)
local token = type(head) == 'string' and #head == 28
  and string.match(head, '^unstale1 [LVA] ([0-9a-f]+) $')
if (token or '') ~= ARGV[1] then
  return 0
elseif ARGV[2] == '' then
  redis.call('UNLINK', KEYS[1])
elseif ARGV[3] == '0' then
  redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
else
  local reply = redis.pcall('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
  if reply.err then
    -- A full Redis refuses the value. Readers must not wait for a lease that nobody will fill.
    if token and string.match(head, '^unstale1 L') then
      redis.call('UNLINK', KEYS[1])
    end
    return reply
  end
end
return 1
