#!/usr/bin/env bash
# Usage: hack/node-needs.sh [--install]
#
# Succeeds if this machine can run `make test-node`, and otherwise prints why not.
# With --install it first gets the missing programs from apt.
set -euo pipefail

cannot() {
	echo "make test-node $*"
	exit 1
}

missing_packages() {
	command -v containerd >/dev/null && command -v ctr >/dev/null || echo containerd
	command -v runc >/dev/null || echo runc
	command -v ip >/dev/null || echo iproute2
	[[ -x ${CNI_PATH:-/usr/lib/cni}/ptp ]] || echo containernetworking-plugins
}

[[ $OSTYPE == linux* ]] || cannot "needs Linux."
((EUID == 0)) || cannot "needs root."
unshare --mount --net --pid --fork --mount-proc true 2>/dev/null || cannot "needs the right to make mount, network and PID namespaces."
[[ -w /sys/fs/cgroup/cgroup.procs || -w /sys/fs/cgroup/pids/cgroup.procs ]] || cannot "needs to write to /sys/fs/cgroup."
[[ -r /dev/kmsg ]] || cannot "needs /dev/kmsg, which the kubelet reads."

mapfile -t packages < <(missing_packages)
if ((${#packages[@]})) && [[ ${1:-} == --install ]] && command -v apt-get >/dev/null; then
	{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"; } >&2 ||
		cannot "needs ${packages[*]}, which apt could not install."
	mapfile -t packages < <(missing_packages)
fi
((${#packages[@]} == 0)) || cannot "needs the programs of Debian's ${packages[*]}. CNI_PATH names the CNI plugins' folder."
