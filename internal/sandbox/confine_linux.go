package sandbox

import (
	"fmt"
	"os"
	"syscall"
)

// executable is still this program after its file has been replaced by another version.
func executable() (string, error) { return "/proc/self/exe", nil }

// confine has the kernel refuse the one huge allocation that watch would see too late. It limits the address space,
// because RLIMIT_DATA lets through a mapping that replaces a reservation, which is how Go's heap grows.
// Where a step fails, watch still holds.
func confine(bytes int) {
	// If the machine runs short, a worker should go before the manager.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	var pages uint64
	var limit syscall.Rlimit
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &pages); err != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return
	}
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+uint64(bytes))
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
}
