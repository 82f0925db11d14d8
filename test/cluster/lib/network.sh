# shellcheck shell=bash

# exec_on_network_of PID CMD...
exec_on_network_of() {
  local enter=(nsenter --target "$1" --net)
  shift
  ((EUID != 0)) || exec "${enter[@]}" "$@"
  # Only joining takes root. sudo resets these variables even with --preserve-env.
  exec sudo --preserve-env "${enter[@]}" setpriv --reuid "$EUID" --regid "$(id -g)" --init-groups \
    env "PATH=$PATH" "HOME=$HOME" "USER=$(id -un)" "LOGNAME=$(id -un)" ${TMPDIR:+"TMPDIR=$TMPDIR"} "$@"
}
