# unstale run --config unstale.yaml
# Flags and UNSTALE_* variables override this file. docs/settings.md explains each setting.
# Apart from the two URLs, the values shown are the defaults.

database-url: postgres://relay@localhost:5432/shop
# database-password-file: /run/secrets/database-password

redis-url: redis://localhost:6379
# redis-password-file: /run/secrets/redis-password
# redis-ca-file: /etc/unstale/redis-ca.pem

target: default

# Put quotes around a value that ends in a colon.
# key-prefix: "shop:"
# allowed-prefixes: ["product:", "catalog:"]

max-attempts: 10
retention: 15m
again-delay: 2s

http-address: 127.0.0.1  # 0.0.0.0 lets other hosts scrape and probe
http-port: 8080

log-format: plain
log-level: info
