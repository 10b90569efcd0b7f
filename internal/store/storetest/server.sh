#!/usr/bin/env bash
# Runs a real PostgreSQL on 127.0.0.1 for tests.
#
#   server.sh install              installs Debian's PostgreSQL, unless there is one; as root
#   server.sh find                 prints the folder of its programs
#   server.sh start DIR            starts a server with its files in DIR, and prints its URL
#   server.sh stop DIR             stops it at once, as in a crash
#   server.sh with COMMAND [ARG...]  runs a command with LIBRETTO_TEST_POSTGRES set to a new server's URL
#
# The database sorts text the American way, so that a query which relies on another order fails.
set -euo pipefail
. "$(dirname "$0")/../../target/server-helpers.sh"

programs() {
  local ctl
  ctl=$(command -v pg_ctl || compgen -G '/usr/lib/postgresql/*/bin/pg_ctl' | sort -V | tail -n 1) || die "PostgreSQL is not installed"
  dirname "$ctl"
}

# PostgreSQL refuses to run as root.
run() {
  local program
  program=$(programs)/$1
  shift
  if [[ $(id -u) == 0 ]]; then
    (cd / && setpriv --reuid nobody --regid nogroup --clear-groups "$program" "$@")
  else
    "$program" "$@"
  fi
}

launch() {
  run pg_ctl start --silent --wait --pgdata "$dir/data" --log "$dir/log" \
    --options "-c listen_addresses=127.0.0.1 -c port=$(<"$dir/port") -c unix_socket_directories='' -c max_connections=300"
}

start() {
  mkdir -p "$dir"
  if [[ -d $dir/data ]]; then
    launch || die "$(tail "$dir/log")"
  else
    [[ $(id -u) != 0 ]] || chown nobody "$dir"
    run initdb --pgdata "$dir/data" --username libretto --auth trust --no-sync \
      --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US >/dev/null
    # Another test may take the port between the look and the start.
    for attempt in 1 2 3; do
      free_port 30000 >"$dir/port"
      launch 2>/dev/null && break
      [[ $attempt != 3 ]] || die "$(tail "$dir/log")"
    done
  fi
  echo "postgres://libretto@127.0.0.1:$(<"$dir/port")/postgres?sslmode=disable"
}

stop() {
  [[ ! -e $dir/data/postmaster.pid ]] || run pg_ctl stop --silent --wait --mode immediate --pgdata "$dir/data"
}

case ${1:-} in
install)
  (programs) >/dev/null 2>&1 || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql >/dev/null; }
  ;;
find) programs ;;
start | stop)
  dir=$(realpath -m "${2:?give a folder}")
  "$1"
  ;;
with)
  dir=$(mktemp -d /tmp/libretto-postgres-XXXXXX) # $TMPDIR may be closed to the server's user
  trap 'stop; rm -rf "$dir"' EXIT
  url=$(start)
  LIBRETTO_TEST_POSTGRES=$url "${@:2}"
  ;;
*) die "the commands are install, find, start, stop and with" ;;
esac
