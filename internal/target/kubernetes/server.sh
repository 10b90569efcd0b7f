#!/usr/bin/env bash
# Runs a real Kubernetes control plane on 127.0.0.1, for tests and for generating the built-in profile.
#
#   server.sh install     fetch etcd and Kubernetes from conda-forge, with micromamba
#   server.sh start DIR   start with all state in DIR, and print the tests' variables as KEY=VALUE
#   server.sh stop DIR    stop what was started in DIR
#
# The cluster has an API server and the controllers, but no scheduler and no kubelet, so no container
# ever runs. KUBE_PREFIX says where the programs are installed.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../server-helpers.sh"

prefix=${KUBE_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/test-backends/kubernetes}
programs=(kube-controller-manager kube-apiserver etcd) # in the order of stopping

installed() {
  local program
  for program in "${programs[@]}"; do
    [[ -x $prefix/bin/$program ]] || return 1
  done
}

# The empty environment keeps proxy and ETCD_* settings out.
launch() {
  setsid env -i "$prefix/bin/$1" "${@:2}" </dev/null >"$dir/$1.log" 2>&1 &
  echo $! >"$dir/$1.pid"
}

# await PROGRAM CURL_ARGUMENTS...
await() {
  local deadline=$((SECONDS + 90))
  while sleep 0.2; running "$1" && ((SECONDS < deadline)); do
    curl -fs --noproxy '*' --max-time 2 -o /dev/null "${@:2}" && return
  done
  tail -n 20 "$dir/$1.log" >&2
  die "$1 did not become ready; see $dir/$1.log"
}

install() {
  installed && return
  command -v micromamba >/dev/null || die "installing needs micromamba"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge kubernetes-server=1.34 etcd >&2
}

write_credentials() {
  echo "$token,admin,admin,system:masters" >"$dir/tokens.csv"
  openssl ecparam -name prime256v1 -genkey -noout -out "$dir/accounts.key"
  openssl ecparam -name prime256v1 -genkey -noout -out "$dir/server.key"
  openssl req -x509 -key "$dir/server.key" -out "$dir/server.crt" -days 30 \
    -subj /CN=kube-apiserver -addext subjectAltName=IP:127.0.0.1
  cat >"$dir/kubeconfig" <<END
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
users: [{name: admin, user: {token: "$token"}}]
clusters: [{name: test, cluster: {server: "$url", certificate-authority-data: $(base64 -w0 "$dir/server.crt")}}]
END
}

start() {
  installed || die "run 'server.sh install' first"
  local program port url etcd peer token
  for program in "${programs[@]}"; do
    if running "$program"; then die "already running in $dir"; fi
  done
  trap stop EXIT
  umask 077
  port=$(free_port 20000)
  url=https://127.0.0.1:$port
  etcd=http://127.0.0.1:$(free_port 22000)
  peer=http://127.0.0.1:$(free_port 24000)
  token=$(openssl rand -hex 16)
  write_credentials

  launch etcd --data-dir="$dir/etcd" --logger=zap --unsafe-no-fsync \
    --listen-client-urls="$etcd" --advertise-client-urls="$etcd" \
    --listen-peer-urls="$peer" --initial-advertise-peer-urls="$peer" --initial-cluster="default=$peer"
  await etcd "$etcd/health"

  # The endpoint reconciler refuses a loopback address.
  launch kube-apiserver --etcd-servers="$etcd" --bind-address=127.0.0.1 --secure-port="$port" \
    --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16 \
    --tls-cert-file="$dir/server.crt" --tls-private-key-file="$dir/server.key" \
    --token-auth-file="$dir/tokens.csv" --authorization-mode=RBAC --service-account-issuer="$url" \
    --service-account-key-file="$dir/accounts.key" --service-account-signing-key-file="$dir/accounts.key"
  local as_admin=(--cacert "$dir/server.crt" -H "Authorization: Bearer $token")
  await kube-apiserver "${as_admin[@]}" "$url/readyz"

  launch kube-controller-manager --kubeconfig="$dir/kubeconfig" --secure-port=0 --leader-elect=false \
    --root-ca-file="$dir/server.crt" --service-account-private-key-file="$dir/accounts.key" \
    --flex-volume-plugin-dir="$dir/volume-plugins"
  await kube-controller-manager "${as_admin[@]}" "$url/api/v1/namespaces/default/serviceaccounts/default"

  trap - EXIT
  echo "LIBRETTO_TEST_KUBECONFIG=$dir/kubeconfig"
}

stop() {
  local program deadline
  for program in "${programs[@]}"; do
    if running "$program"; then kill "$(<"$dir/$program.pid")" || true; fi
    deadline=$((SECONDS + 10))
    while running "$program" && ((SECONDS < deadline)); do sleep 0.1; done
    if running "$program"; then kill -KILL "$(<"$dir/$program.pid")" || true; fi
    rm -f "$dir/$program.pid"
  done
}

case ${1:-}:$# in
  install:1) install ;;
  start:2) mkdir -p "$2"; dir=$(realpath "$2"); start ;;
  stop:2) dir=$(realpath -m "$2"); stop ;;
  *) die "usage: server.sh install | start DIR | stop DIR" ;;
esac
