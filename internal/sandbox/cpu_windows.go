package sandbox

import (
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()                               // It is a constant.
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // Without it, the parent's clock still ends the job.
	return durationOf(kernel) + durationOf(user)
}

func durationOf(t syscall.Filetime) time.Duration {
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100 * time.Nanosecond
}
