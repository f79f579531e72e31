-- The layout of a Bloom filter, for the scripts that follow this text. docs/bloom.md describes it.

local BLOOM_HEADER_BYTES = 128

-- A filter's size in bits, its number of hashes and its token; nil if the key is no filter.
local function bloom_header(key)
  local header = redis.call('GETRANGE', key, 0, BLOOM_HEADER_BYTES - 1)
  local bits, hashes, token = string.match(header, '^bloom1 (%d+) (%d+) (%x+) ')
  return tonumber(bits), tonumber(hashes), token
end

-- As text, since some servers pass a round number on as 1e+08.
local bloom_format = string.format
local function bloom_offset(start, step, index, bits)
  return bloom_format('%d', BLOOM_HEADER_BYTES * 8 + (start + index * step) % bits)
end

-- Sets the bits of the items whose hashes are in numbers, two for each.
local function bloom_set(key, bits, hashes, numbers)
  local args, count = {}, 0
  for at = 1, #numbers, 2 do
    local start, step = numbers[at], numbers[at + 1]
    for index = 0, hashes - 1 do
      if not args[count + 1] then
        args[count + 1], args[count + 2], args[count + 3], args[count + 4] = 'SET', 'u1', '', '1'
      end
      args[count + 3] = bloom_offset(start, step, index, bits)
      count = count + 4
    end
    -- Short commands, with the same table for each, are fastest.
    if count >= 200 or at + 1 == #numbers then
      redis.call('BITFIELD', key, unpack(args, 1, count))
      count = 0
    end
  end
end
