#!lua flags=no-writes
-- Returns 1 if this user may delete the key ARGV[1], without touching it.
return redis.acl_check_cmd('UNLINK', ARGV[1]) and 1 or 0
