#!lua flags=allow-oom
-- Appends an entry that follows no other, so that every reader drops its L1. The relay keeps its
-- own epoch and seq, and its next entry is one more break.
-- KEYS[1]  the stream
-- ARGV     a new epoch, and the prefixes being swept as JSON
return redis.call('XADD', KEYS[1], '*',
  'epoch', ARGV[1], 'seq', 0, 'keys', '[]', 'prefixes', ARGV[2], 'upto', 0)
