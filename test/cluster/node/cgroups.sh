# shellcheck shell=bash disable=SC2154
# The node's cgroups are nested under the caller's, so that pods stay within the caller's limits.

has_cgroup_v2() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints CONTROLLERS:PATH for each v1 hierarchy.
v1_hierarchies() { grep -v '^0::' /proc/self/cgroup | cut -d: -f2-; }

delegate_controllers() { sed -E 's/[^ ]+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"; }

create_cgroup() {
  echo "$1" >>"$state/cgroups"
  mkdir -p "$1"
}

create_cgroups() {
  local name
  name=helm-controller-$(digest <<<"$state")
  if has_cgroup_v2; then create_v2_cgroup "$name"; else create_v1_cgroups "$name"; fi
}

create_v1_cgroups() {
  local hierarchies controllers path parent
  hierarchies=$(v1_hierarchies)
  while IFS=: read -r controllers path; do
    parent=/sys/fs/cgroup/${controllers#name=}${path%/}
    [[ -d $parent ]] || continue
    create_cgroup "$parent/$1"
    # A new cpuset is empty, and takes no process until it is filled.
    if [[ $controllers == cpuset ]]; then
      cat "$parent/cpuset.cpus" >"$parent/$1/cpuset.cpus"
      cat "$parent/cpuset.mems" >"$parent/$1/cpuset.mems"
    fi
  done <<<"$hierarchies"
}

# Below the root, a v2 cgroup may hold processes or pass controllers down, but not both.
create_v2_cgroup() {
  local parent
  parent=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  # `start` gave this process a scope of its own, which systemd removes once it is empty.
  if [[ -d /run/systemd/system ]]; then
    mkdir "$parent/launcher"
    echo $$ >"$parent/launcher/cgroup.procs"
  fi
  delegate_controllers "$parent" || die 'with cgroup v2, the local cluster needs systemd or a start from the root cgroup'
  create_cgroup "$parent/$1"
}

# Mounted afresh inside the cgroup namespace, the node's own cgroups look like the root to the kubelet.
mount_cgroups() {
  if has_cgroup_v2; then mount_v2_cgroup; else mount_v1_cgroups; fi
}

mount_v1_cgroups() {
  local controllers name alias
  mount -t tmpfs cgroups /sys/fs/cgroup
  while IFS=: read -r controllers _; do
    name=${controllers#name=}
    grep -qF "/sys/fs/cgroup/$name/" "$state/cgroups" || continue
    mkdir "/sys/fs/cgroup/$name"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "/sys/fs/cgroup/$name"
    for alias in ${name//,/ }; do [[ $alias == "$name" ]] || ln -s "$name" "/sys/fs/cgroup/$alias"; done
  done < <(v1_hierarchies)
}

mount_v2_cgroup() {
  umount --lazy /sys/fs/cgroup
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  mkdir /sys/fs/cgroup/init
  echo $$ >/sys/fs/cgroup/init/cgroup.procs
  delegate_controllers /sys/fs/cgroup
}

remove_cgroups() {
  local group
  while read -r group; do
    [[ ! -d $group ]] || find "$group" -depth -type d -exec rmdir {} + || return
  done <"$state/cgroups"
}
