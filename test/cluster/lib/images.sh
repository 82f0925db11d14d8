# shellcheck shell=bash disable=SC2154
# For scripts that run as root, in a mount namespace of their own: buildah leaves mounts behind.

images=$cache/images
policy=(--signature-policy "$cluster/lib/image-policy.json")

run_buildah() {
  CONTAINERS_REGISTRIES_CONF=/dev/null buildah --root "$images/storage" --runroot "$images/run" --storage-driver overlay "$@"
}

layout_of() { echo "$images/oci/${1//[\/:]/_}"; }

# Of a stand-in. Most are nothing but their files.
dockerfile_of() {
  local own=$cluster/stand-ins/$1.Dockerfile
  if [[ -e $own ]]; then echo "$own"; else echo "$cluster/stand-ins/files.Dockerfile"; fi
}

blobs_named_in() { grep -oP '"digest":"sha256:\K\w+' "$1"; }

manifest_of() { blobs_named_in "$(layout_of "$1")/index.json"; }

# build_image NAME CONTEXT [BUILDAH_FLAG...]
build_image() {
  # The fixed timestamp gives the same files the same digest, which spares a reload and a restart.
  quietly run_buildah build "${policy[@]}" --isolation chroot --network host --pull-never --layers --timestamp 0 \
    --tag "$1" "${@:3}" "$2"
  export_image "$1"
}

has_lower_layers() {
  local layer
  for layer in $(run_buildah inspect --type image --format '{{.OCIv1.RootFS.DiffIDs}}' "$1" | grep -oP 'sha256:\K\w+' | head -n -1); do
    [[ -e $(layout_of "$1")/blobs/sha256/$layer ]] || return 1
  done
}

# A push to an OCI layout spends seconds compressing each large layer, unless it finds the uncompressed one there.
seed_layers() {
  local layout
  layout=$(layout_of "$1")
  rm -rf "$layout"
  mkdir -p "$layout/blobs/sha256"
  quietly run_buildah push "${policy[@]}" --disable-compression "$1" "dir:$layout/seed"
  mv "$layout"/seed/* "$layout/blobs/sha256/"
  rmdir "$layout/seed"
}

export_image() {
  local layout manifest keep blob
  layout=$(layout_of "$1")
  if [[ ! -d $layout ]] || ! has_lower_layers "$1"; then seed_layers "$1"; fi
  rm -f "$layout/index.json"
  quietly run_buildah push "${policy[@]}" "$1" "oci:$layout:$1"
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
