#!/usr/bin/env bash
# Usage: hack/dist.sh VERSION OS/ARCH...
#
# Replaces dist/ with an archive for each platform, the manager's chart and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1
shift
tools=$(hack/tools.sh helm)
rm -rf dist
mkdir dist

# The chart goes first, so that a version which is not semantic fails before the long builds.
PATH=$PATH:$tools helm package manifests/berth --version "${version#v}" --app-version "$version" --destination dist

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=berth_${version#v}_${os}_$arch
	echo "Building $name"
	mkdir "dist/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
		-ldflags "-s -w -X github.com/berth-addon/berth/pkg/cli.version=$version" -o "dist/$name/" ./cmd/berth
	if [[ $os == windows ]]; then
		# Unpacking a link needs special rights there.
		cp "dist/$name/berth.exe" "dist/$name/kubectl-berth.exe"
	else
		ln -s berth "dist/$name/kubectl-berth"
		ln -s berth "dist/$name/kubectl_complete-berth"
	fi
	cp LICENSE README.md "dist/$name/"
	tar -czf "dist/$name.tar.gz" -C dist "$name"
	rm -r "dist/${name:?}"
done

cd dist
sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
"${sum[@]}" berth* >checksums.txt
