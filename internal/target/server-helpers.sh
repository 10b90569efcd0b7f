# What heat/server.sh and kubernetes/server.sh share. They set $dir to the folder of a server's state.

die() { echo "server.sh: $*" >&2; exit 1; }

# free_port BASE: an unused TCP port between BASE and BASE+1999.
free_port() {
  local port
  while port=$(($1 + RANDOM % 2000)); grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6}; do :; done
  echo "$port"
}

# running NAME: the pid file names a live process. It must have been started for $dir, as its id may have been used again.
running() {
  [[ -s $dir/$1.pid ]] && grep -qsF -- "$dir/" "/proc/$(<"$dir/$1.pid")/cmdline"
}
