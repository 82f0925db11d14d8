# shellcheck shell=bash disable=SC2154
# For scripts that run as root, in a mount namespace of their own: buildah leaves mounts behind.

images=$cache/images

run_buildah() {
  CONTAINERS_REGISTRIES_CONF=/dev/null buildah --root "$images/storage" --runroot "$images/run" --storage-driver overlay \
    "$1" --signature-policy "$cluster/lib/image-policy.json" "${@:2}"
}

layout_of() { echo "$images/oci/${1//[\/:]/_}"; }

blobs_named_in() { grep -oP '"digest":"sha256:\K\w+' "$1"; }

manifest_of() { blobs_named_in "$(layout_of "$1")/index.json"; }

# build_image NAME CONTEXT [BUILDAH_FLAG...]
build_image() {
  # The fixed timestamp gives the same files the same digest, which spares a reload and a restart.
  quietly run_buildah build --isolation chroot --network host --pull-never --layers --timestamp 0 --tag "$1" "${@:3}" "$2"
  export_image "$1"
}

# Writing over the previous export skips the layers that it already has.
export_image() {
  local layout manifest keep blob
  layout=$(layout_of "$1")
  mkdir -p "$layout"
  rm -f "$layout/index.json"
  quietly run_buildah push --disable-compression "$1" "oci:$layout:$1"
  manifest=$(manifest_of "$1")
  keep="$manifest $(blobs_named_in "$layout/blobs/sha256/$manifest")"
  for blob in "$layout"/blobs/sha256/*; do [[ $keep == *"${blob##*/}"* ]] || rm "$blob"; done
}

node_ctr() { in_node ctr --namespace k8s.io "$@"; }

load_image() {
  local manifest
  manifest=$(manifest_of "$1")
  [[ $(node_ctr images list "name==$1") != *"$manifest"* ]] || return 0
  say "Loading $1"
  # Layers that the node already has are left out of the archive.
  tar --create --directory "$(layout_of "$1")" --exclude-from <(node_ctr content list --quiet | cut -d: -f2) index.json oci-layout blobs |
    quietly node_ctr images import -
}
