package process

import "syscall"

// dieWithParent also gives the child a process group of its own, so that
// Ctrl-C does not take the servers away from a parent that is still tidying up.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
