-- What apply.lua does to Bloom filters. KEYS[1] is the marker.

-- Adds items to a filter or a draft. It never creates one, and drops one that has another token:
-- in a Cluster that one could move back to the primary where it still counts.
local function feed_bloom(key, token, numbers)
  local bits, hashes, its_token = bloom_header(key)
  if its_token == token then
    bloom_set(key, bits, hashes, numbers)
  elseif its_token then
    redis.call('UNLINK', key)
  end
end

-- With no hashes, it voids the filter. If Redis refuses, a retry would come too late for the
-- readers, so the token goes, and with it every filter on this primary.
local function change_bloom(_, key, draft, hashes_json)
  local token = redis.call('HMGET', KEYS[1], 'blooms')[1]
  local ok, problem = pcall(function()
    if hashes_json == '' then
      return redis.call('UNLINK', key, draft)
    end
    local numbers = cjson.decode(hashes_json)
    feed_bloom(key, token, numbers)
    feed_bloom(draft, token, numbers)
  end)
  if not ok then
    redis.call('HDEL', KEYS[1], 'blooms')
    error(problem, 0)
  end
end
