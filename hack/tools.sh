#!/usr/bin/env bash
# Usage: PATH=$PATH:$(hack/tools.sh [PROGRAM]...)
#
# Makes programs available and prints their folders, joined by colons. PROGRAM is etcd,
# kube-apiserver, kube-controller-manager, kubectl, helm, kube-scheduler, kubelet or golangci-lint;
# the default is the first five. One that is not on PATH comes from conda-forge if micromamba, mamba
# or conda is there, and otherwise from its official release. Both go to
# ${XDG_CACHE_HOME:-~/.cache}/berth/tools.
#
#   BERTH_TOOLS_FROM=releases    do not use conda-forge
#   KUBERNETES_BASE_URL, ETCD_BASE_URL, HELM_BASE_URL, GOLANGCI_LINT_BASE_URL    mirrors of the releases
set -euo pipefail

kubernetes_version=1.34.3
helm_version=4.2.0
golangci_lint_version=2.12.2
etcd_conda_version=3.4.16
# etcd's own builds of 3.4 refuse to start on arm64.
etcd_release_version=3.5.21

cache=${XDG_CACHE_HOME:-$HOME/.cache}/berth/tools
folders=
scratch=
trap '[[ -z $scratch ]] || rm -rf "$scratch"' EXIT

fail() {
	echo "hack/tools.sh: $*" >&2
	exit 1
}

add_folder() {
	[[ :$folders: == *:"$1":* ]] || folders=${folders:+$folders:}$1
}

conda_package() {
	case $1 in
	etcd) echo "etcd=$etcd_conda_version" ;;
	kube-apiserver | kube-controller-manager | kube-scheduler) echo "kubernetes-server=$kubernetes_version" ;;
	kubelet) echo "kubernetes-node=$kubernetes_version" ;;
	kubectl) echo "kubernetes-client=$kubernetes_version" ;;
	helm) echo "kubernetes-helm=$helm_version" ;;
	golangci-lint) echo "golangci-lint=$golangci_lint_version" ;;
	*) fail "unknown program $1; the top of this file lists the known ones" ;;
	esac
}

# from_conda CONDA PROGRAM... makes one environment for all the programs.
from_conda() {
	local conda=$1 packages=() program prefix
	shift
	for program; do
		packages+=("$(conda_package "$program")")
	done
	prefix=$cache/conda-$(echo "${packages[*]}" | cksum | awk '{print $1}')
	# An interrupted run leaves the folder behind, so its existence proves nothing.
	if [[ ! -e $prefix/.complete ]]; then
		echo "Installing $* from conda-forge" >&2
		rm -rf "$prefix"
		mkdir -p "$cache"
		"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2 ||
			fail "$conda could not install $*; put them on PATH, or set BERTH_TOOLS_FROM=releases"
		touch "$prefix/.complete"
	fi
	add_folder "$prefix/bin"
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | awk '{print $1}'
}

fetch() {
	curl --fail --silent --show-error --location --retry 3 --output "$2" "$1" || fail "could not download $1"
}

# download PROGRAM VERSION URL CHECKSUMS_URL [PATH_IN_ARCHIVE]
download() {
	local program=$1 folder=$cache/$1-$2-$os-$arch url=$3 sums=$4 member=${5:-} want got
	add_folder "$folder"
	[[ ! -x $folder/$program ]] || return 0

	echo "Downloading $url" >&2
	mkdir -p "$cache"
	scratch=$(mktemp -d "$cache/download.XXXXXX")
	fetch "$sums" "$scratch/sums"
	fetch "$url" "$scratch/file"
	want=$(awk -v name="${url##*/}" 'NF == 1 || $2 == name || $2 == "*" name {print $1; exit}' "$scratch/sums")
	got=$(sha256 "$scratch/file")
	[[ $got == "$want" ]] || fail "$url has the checksum $got, but $sums says ${want:-nothing about it}; it was not installed"

	[[ -z $member ]] || tar -xzf "$scratch/file" -C "$scratch" "$member"
	chmod +x "$scratch/${member:-file}"
	mkdir -p "$folder"
	mv "$scratch/${member:-file}" "$folder/$program"
	rm -rf "$scratch"
}

from_release() {
	local url name
	[[ $os == linux || $1 == kubectl || $1 == helm || $1 == golangci-lint ]] ||
		fail "the lab's servers are downloaded for Linux only; put $1 on PATH"
	case $1 in
	kube*)
		url=${KUBERNETES_BASE_URL:-https://dl.k8s.io/release}/v$kubernetes_version/bin/$os/$arch/$1
		download "$1" "$kubernetes_version" "$url" "$url.sha256"
		;;
	etcd)
		url=${ETCD_BASE_URL:-https://github.com/etcd-io/etcd/releases/download}/v$etcd_release_version
		name=etcd-v$etcd_release_version-$os-$arch
		download etcd "$etcd_release_version" "$url/$name.tar.gz" "$url/SHA256SUMS" "$name/etcd"
		;;
	helm)
		url=${HELM_BASE_URL:-https://get.helm.sh}/helm-v$helm_version-$os-$arch.tar.gz
		download helm "$helm_version" "$url" "$url.sha256sum" "$os-$arch/helm"
		;;
	golangci-lint)
		url=${GOLANGCI_LINT_BASE_URL:-https://github.com/golangci/golangci-lint/releases/download}/v$golangci_lint_version
		name=golangci-lint-$golangci_lint_version
		download "$1" "$golangci_lint_version" "$url/$name-$os-$arch.tar.gz" "$url/$name-checksums.txt" "$name-$os-$arch/$1"
		;;
	esac
}

os=$(uname -s | awk '{print tolower($0)}')
case $(uname -m) in
x86_64) arch=amd64 ;;
aarch64) arch=arm64 ;;
*) arch=$(uname -m) ;;
esac

(($#)) || set -- etcd kube-apiserver kube-controller-manager kubectl helm
missing=()
for program; do
	conda_package "$program" >/dev/null
	if found=$(type -P "$program"); then
		add_folder "${found%/*}"
	else
		missing+=("$program")
	fi
done

if ((${#missing[@]})); then
	if [[ ${BERTH_TOOLS_FROM:-} != releases ]] && conda=$(type -P micromamba || type -P mamba || type -P conda); then
		from_conda "$conda" "${missing[@]}"
	else
		for program in "${missing[@]}"; do
			from_release "$program"
		done
	fi
fi
echo "$folders"
