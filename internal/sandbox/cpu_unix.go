//go:build unix

package sandbox

import (
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // Without it, the parent's clock still ends the job.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
