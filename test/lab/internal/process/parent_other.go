//go:build !linux

package process

import "syscall"

// dieWithParent leaves the child in our process group: without a
// parent-death signal, that is how Ctrl-C reaches it.
func dieWithParent() *syscall.SysProcAttr { return nil }
