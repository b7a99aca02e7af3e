# shellcheck shell=bash disable=SC2154 # see settings.sh
# Each node's cgroups lie under the caller's own, so that the lab stays inside the caller's limits.

cgroup_v2() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints this process's group in each mounted hierarchy.
own_cgroups() {
  local controller path hierarchy
  while IFS=: read -r _ controller path; do
    controller=${controller#name=}
    if cgroup_v2; then hierarchy=/sys/fs/cgroup$controller; else hierarchy=/sys/fs/cgroup/${controller:-unified}; fi
    if [[ -d $hierarchy ]]; then echo "$hierarchy${path%/}"; fi
  done </proc/self/cgroup
}

check_cgroups() {
  local controller
  [[ -w $(own_cgroups | head -n1) ]] || die "the lab needs a writable /sys/fs/cgroup; in a container, use --privileged"
  cgroup_v2 || return 0
  for controller in cpu memory pids; do
    grep -qw $controller "$(own_cgroups)/cgroup.controllers" ||
      die "this shell's cgroup lacks the $controller controller; use 'systemd-run --scope -p Delegate=yes ./dev ...'"
  done
}

# move_processes FROM TO. Those that end meanwhile cannot be moved, and need not be.
move_processes() {
  local pid
  for pid in $(<"$1/cgroup.procs"); do echo "$pid" 2>/dev/null >"$2/cgroup.procs" || true; done
}

# share_controllers GROUP LEAF: in version 2, a group's children get controllers only once it has no processes.
share_controllers() {
  mkdir -p "$1/$2"
  # Only the machine's root group has no type, and the rule does not apply to it.
  if [[ -e $1/cgroup.type ]]; then move_processes "$1" "$1/$2"; fi
  echo "+cpu +memory +pids" >"$1/cgroup.subtree_control"
}

delegate_cgroups() {
  own_cgroups >"$dir/cgroups"
  if cgroup_v2; then await share_controllers "$(<"$dir/cgroups")" lab-caller; fi
}

join_node_cgroups() {
  local parent setting
  while read -r parent; do
    mkdir -p "$parent/lab-node$1"
    if [[ $parent == /sys/fs/cgroup/cpuset* ]]; then
      for setting in cpus mems; do cat "$parent/cpuset.$setting" >"$parent/lab-node$1/cpuset.$setting"; done
    fi
    echo $BASHPID >"$parent/lab-node$1/cgroup.procs"
  done <"$dir/cgroups"
}

# Inside a node: mount a new /sys, in which the node's groups are the roots.
mount_node_cgroups() {
  local controller
  if cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    share_controllers /sys/fs/cgroup daemons
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    [[ $controller ]] || continue
    mkdir "/sys/fs/cgroup/${controller#name=}"
    mount -t cgroup -o "${controller/name=/none,name=}" cgroup "/sys/fs/cgroup/${controller#name=}"
  done </proc/self/cgroup
}

# Undoes share_controllers.
reclaim_controllers() {
  if [[ -e $1/cgroup.type ]]; then echo "-cpu -memory -pids" >"$1/cgroup.subtree_control"; fi
  move_processes "$1/lab-caller" "$1"
  rmdir "$1/lab-caller"
}

remove_cgroups() {
  local parent group
  [[ -e $dir/cgroups ]] || return 0
  while read -r parent; do
    for group in "$parent"/lab-node?; do
      if [[ -d $group ]]; then await find "$group" -depth -type d -delete; fi
    done
    if [[ -d $parent/lab-caller ]]; then await reclaim_controllers "$parent"; fi
  done <"$dir/cgroups"
}
