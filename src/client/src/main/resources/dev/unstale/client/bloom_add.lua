-- Sets the bits of the item whose hashes are ARGV in those of KEYS that are filters.

for _, key in ipairs(KEYS) do
  local bits, hashes = bloom_header(key)
  if bits then
    bloom_set(key, bits, hashes, ARGV)
  end
end
