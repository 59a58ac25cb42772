#!/usr/bin/env bash
# Usage: hack/verify-generated.sh
#
# Fails if `make generate` would change a file. It works on a copy, so it needs no git and changes nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/checkout"
tar -cf - --exclude=./.git --exclude=./bin --exclude=./dist --exclude=./.tools . | tar -xf - -C "$scratch/checkout"
cp -R "$scratch/checkout" "$scratch/generated"

cd "$scratch"
make --silent --no-print-directory -C generated generate
diff -ru checkout generated >&2 || {
	echo "These generated files are stale. Run make generate, and commit what it writes." >&2
	exit 1
}
