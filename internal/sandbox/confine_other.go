//go:build !linux

package sandbox

import "os"

func executable() (string, error) { return os.Executable() }

// confine leaves the limit to watch, since these systems enforce no rlimit on memory.
func confine(int) {}
