#!lua flags=allow-oom
-- Returns the first command of ARGV that this user may not run. Redis refuses the script itself
-- when it would refuse a batch: on a replica, say, or while it loads.

for _, command in ipairs(ARGV) do
  local words = {}
  for word in string.gmatch(command, '%S+') do
    words[#words + 1] = word
  end
  if not redis.acl_check_cmd(unpack(words)) then
    return command
  end
end
return false
