# shellcheck shell=bash
# For scripts that have sourced images.sh.

# when_stale NAME INPUTS CMD...
when_stale() {
  local stamp
  stamp=$(layout_of "$1").inputs
  ! file_holds "$stamp" "$2" || return 0
  say "Building $1"
  rm -f "$stamp"
  "${@:3}"
  echo "$2" >"$stamp"
}
