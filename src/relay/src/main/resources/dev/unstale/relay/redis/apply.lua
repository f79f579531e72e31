-- Applies one batch on one primary, advances its marker and announces the batch, all at once.
-- Returns Redis's time, the number of keys found, and a key and an error for each that failed.

local marker = KEYS[1]
local expected_stamp, stamp, keys_json, delete_count, receipt = unpack(ARGV, 1, 5)
local checkpoint, upto, prefixes, upto_key, stream, epoch, seq = unpack(ARGV, 6, 12)
local FIRST_CHANGE, CHANGE_SIZE = 13, 7
local ORDER_SIZE, VERSION_SIZE, VOIDED = 38, 19, '-'
local MAX_VALUE_BYTES, STREAM_HALF_BYTES = '8388608', 4194304

local call, sub = redis.call, string.sub
local state = call('HMGET', marker, 'stamp', 'upto', 'stream_bytes', 'stream_cut')
if state[1] ~= expected_stamp then
  return redis.error_reply('STAMP The marker is not as this relay left it')
end

local found = 0
local reply = {0, 0}

local function fail(key, problem)
  reply[#reply + 1] = key
  reply[#reply + 1] = type(problem) == 'table' and problem.err or tostring(problem)
end

local function delete(key)
  found = found + call('UNLINK', key)
end

-- Small rows can name large values, so a batch hashes only so much, and deletes the rest unseen.
local bytes_to_hash, digests = 33554432, {}

local function delete_unless_fenced(key, digest)
  if digests[key] ~= digest and #digest > 1 and bytes_to_hash > 0 then
    local value = redis.pcall('GETRANGE', key, '0', MAX_VALUE_BYTES)
    if type(value) == 'string' then
      bytes_to_hash, digests[key] = bytes_to_hash - #value, redis.sha1hex(value)
    end
  end
  if digests[key] ~= digest then
    delete(key)
  end
end

-- A fence is a version and a row id, in digits of fixed width since Lua's numbers end at 2^53,
-- and then the digest of the value that was put with them.
local function change(kind, key, fence_key, fence, fence_ttl, value, ttl)
  local held = call('GET', fence_key)
  if held == fence and kind ~= 'evict' then
    return delete_unless_fenced(key, sub(fence, ORDER_SIZE + 1))
  elseif held then
    local version, held_version = sub(fence, 1, VERSION_SIZE), sub(held, 1, VERSION_SIZE)
    local held_digest = sub(held, ORDER_SIZE + 1)
    if version == held_version then
      if kind == 'evict' then
        return delete(key)
      elseif held_digest ~= '' and held_digest ~= sub(fence, ORDER_SIZE + 1) then
        delete(key)
        return call('SET', fence_key, sub(held, 1, ORDER_SIZE) .. VOIDED, 'KEEPTTL')
      end
    end
    if sub(fence, 1, ORDER_SIZE) <= sub(held, 1, ORDER_SIZE) then
      return delete_unless_fenced(key, held_digest)
    end
  end
  call('SET', fence_key, fence, 'PX', fence_ttl)
  if kind ~= 'write' then
    delete(key)
  elseif held then
    call('SET', key, value, 'PX', ttl)
  elseif not call('SET', key, value, 'PX', ttl, 'NX') then
    -- Someone else's value may be huge, and SET would free it in the foreground.
    call('UNLINK', key)
    call('SET', key, value, 'PX', ttl)
  end
end

for i = FIRST_CHANGE, #ARGV, CHANGE_SIZE do
  local ok, problem = pcall(ARGV[i] == 'bloom' and change_bloom or change, unpack(ARGV, i, i + CHANGE_SIZE - 1))
  if not ok then
    fail(ARGV[i + 1], problem)
  end
end

-- Deletes cost less outside a script, so except in a Cluster they came just ahead of it, in one
-- UNLINK that named the receipt too. If that is still here, the UNLINK never ran on this data.
if receipt ~= '' then
  if not call('SET', receipt, '', 'NX') and delete_count ~= '0' then
    fail(receipt, 'The deletes did not arrive')
  end
elseif delete_count ~= '0' then
  local keys = cjson.decode(keys_json)
  for i = 1, tonumber(delete_count) do
    local deleted = redis.pcall('UNLINK', keys[i])
    if type(deleted) == 'number' then
      found = found + deleted
    else
      fail(keys[i], deleted)
    end
  end
end

local time = call('TIME')
local now = time[1] .. sub('00000' .. time[2], -6, -4)
reply[1], reply[2] = tonumber(now), found
if checkpoint == '' or #reply > 2 then
  call('HSET', marker, 'stamp', stamp, 'at', now)
  return reply
end

if upto == '0' then
  upto = state[2] or '0'
else
  call('SET', upto_key, upto .. ' ' .. prefixes)
end

-- Each time the stream has grown by half its bound, it is cut back to where it was the last time.
local stream_bytes, stream_cut = tonumber(state[3]) or 0, state[4] or '0'
if stream ~= '' then
  local id = call('XADD', stream, '*',
    'epoch', epoch, 'seq', seq, 'keys', keys_json, 'prefixes', prefixes, 'upto', upto)
  stream_bytes = stream_bytes + #keys_json + #prefixes + 100
  if not state[4] or stream_bytes > STREAM_HALF_BYTES then
    call('XTRIM', stream, 'MINID', state[4] or id)
    stream_bytes, stream_cut = 0, id
  end
end
call('HSET', marker, 'stamp', stamp, 'at', now, 'checkpoint', checkpoint, 'upto', upto,
  'epoch', epoch, 'seq', seq, 'stream_bytes', string.format('%d', stream_bytes), 'stream_cut', stream_cut)
return reply
