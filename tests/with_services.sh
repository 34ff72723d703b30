#!/bin/sh
# Runs a command beside a PostgreSQL and a Redis of its own, on free loopback ports.
# For a benchmark, FSYNC=on makes commits wait for the disk.
set -eu
bin=$(ls -d /usr/lib/postgresql/*/bin 2>/dev/null | sort -V | tail -n 1)
PATH="${bin:+$bin:}$PATH"
for program in initdb redis-server; do
    command -v $program >/dev/null || { echo "Install PostgreSQL and Redis: $program is missing." >&2; exit 2; }
done

free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
# PostgreSQL refuses to run as root.
unprivileged() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi; }

folder=$(mktemp -d)
[ "$(id -u)" != 0 ] || chown nobody "$folder"
redis=""
stop() {
    [ -z "$redis" ] || kill "$redis"
    unprivileged "$(command -v pg_ctl)" stop -s -m immediate -D "$folder/rows" || true
    rm -rf "$folder"
}
trap stop EXIT
trap 'exit 130' INT TERM

port=$(free_port)
unprivileged "$(command -v initdb)" -D "$folder/rows" -U qrelsmith -A trust -E UTF8 --locale C.UTF-8 --no-sync >/dev/null
unprivileged "$(command -v pg_ctl)" start -s -w -D "$folder/rows" -l "$folder/log" \
    -o "-h 127.0.0.1 -p $port -k $folder -c max_connections=400 \
        -c fsync=${FSYNC:-off} -c autovacuum=${AUTOVACUUM:-on}"
export TEST_DATABASE_URL="postgresql://qrelsmith@127.0.0.1:$port/postgres"

port=$(free_port)
redis-server --bind 127.0.0.1 --port "$port" --save "" --dir "$folder" >/dev/null &
redis=$!
export TEST_REDIS_URL="redis://127.0.0.1:$port/0"

"$@"
