#!/usr/bin/env bash
# Runs a command while a real Heat and a real Kubernetes API server listen on 127.0.0.1, with the
# variables set by which tests find them. Each kind's server.sh installs its programs.
#
#   with-servers.sh COMMAND [ARGUMENT...]
set -euo pipefail

here=$(dirname "$0")
kinds=(heat kubernetes)
dir=$(mktemp -d)

stop() {
  wait # for a server that is still starting
  for kind in "${kinds[@]}"; do
    "$here/$kind/server.sh" stop "$dir/$kind" || true
  done
  rm -rf "$dir"
}
trap stop EXIT

starting=()
for kind in "${kinds[@]}"; do
  "$here/$kind/server.sh" start "$dir/$kind" >"$dir/$kind.env" &
  starting+=($!)
done
for process in "${starting[@]}"; do
  wait "$process"
done

mapfile -t variables < <(cat "$dir"/*.env)
env "${variables[@]}" "$@"
