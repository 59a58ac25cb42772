// Package manifests holds the files that are built into the binary.
package manifests

import "embed"

// VolSync holds the folder volsync: the built-in addon's definition and its chart.
//
//go:embed all:volsync
var VolSync embed.FS
