#!lua flags=allow-oom
-- Sets KEYS[1] for ARGV[1] milliseconds, even in a full Redis, where evictions must work too.
return redis.call('SET', KEYS[1], 'canary', 'PX', ARGV[1])
