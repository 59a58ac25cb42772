#!/usr/bin/env bash
# Usage: hack/fuzz.sh DURATION
#
# Runs every fuzz target in turn, because `go test -fuzz` takes only one.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sort | while IFS=': ' read -r file _ target; do
	echo "$target in ${file%/*}"
	go test "${file%/*}" -run '^$' -fuzz "^$target\$" -fuzztime "$1" </dev/null
done
