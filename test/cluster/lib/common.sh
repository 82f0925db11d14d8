# shellcheck shell=bash disable=SC2034
set -euo pipefail

cluster=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
repo=${cluster%/test/cluster}

cache=${HELM_CONTROLLER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/helm-controller}
[[ $cache == /* ]] || cache=$PWD/$cache
# Exported because sudo may change HOME.
export HELM_CONTROLLER_CACHE=$cache
export KUBERNETES_VERSION=${KUBERNETES_VERSION:-1.34.3}

state=$cache/cluster
node_ip=10.244.0.1
chart_port=8879
helm3_version=3.19.0
helm4_version=4.2.0
node_version=24.16.0
proxy_variables=(http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY)

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

quietly() {
  local output
  output=$("$@" 2>&1) && return
  echo "$output" >&2
  return 1
}

# wait_for SECONDS CMD...
wait_for() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

# Held on descriptor 9 until the script ends. Whatever outlives the script must close it.
lock() {
  mkdir -p "$cache"
  # Opened for reading, because root may have created it.
  [[ -e $cache/$1.lock ]] || touch "$cache/$1.lock"
  exec 9<"$cache/$1.lock"
  flock --nonblock 9 && return
  say "Waiting for another run to release the $1 lock"
  flock 9
}

digest() { sha256sum | cut -c1-16; }

digest_files() { find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum | digest; }

# file_holds FILE TEXT
file_holds() { [[ -f $1 && $(<"$1") == "$2" ]]; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env env "PATH=$PATH" "$@"; fi
}

require_linux() { [[ $OSTYPE == linux* ]] || die 'the local cluster and its tools need Linux'; }

require_root() {
  ((EUID == 0)) || sudo true 2>/dev/null || die 'the local cluster needs root or sudo'
}

# The launcher stays on the machine's network; the cluster's namespaces start below it.
launcher_pid() {
  local pid
  # The command line is checked because a pid is reused after a crash or a reboot.
  [[ -f $state/launcher.pid ]] && pid=$(<"$state/launcher.pid") &&
    grep -qszxF "$state" "/proc/$pid/cmdline" && echo "$pid"
}

init_pid() {
  local launcher unshare
  launcher=$(launcher_pid) && unshare=$(pgrep -P "$launcher" -x unshare) && pgrep -P "$unshare"
}

is_running() { [[ -e $state/ready ]] && init_pid >/dev/null; }

require_running() { is_running || die 'the local cluster is not running: start it with "npm run cluster:up"'; }

in_node() { as_root nsenter --target "$(init_pid)" --mount --pid --net "$@"; }
