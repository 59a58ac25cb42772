package sandbox

import (
	"os"
	"runtime/metrics"
	"time"
)

const watchInterval = 20 * time.Millisecond

// watch ends the worker if the job passes a limit before stop is called.
func watch(l limits) (stop func()) {
	before, done := cpuTime(), make(chan struct{})
	go func() {
		for ticks := time.Tick(watchInterval); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if mapped, released := memory(); mapped-released > l.Memory {
				os.Exit(exitMemory)
			}
			if cpuTime()-before > l.CPU {
				os.Exit(exitTime)
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// memory returns the bytes that Go has taken from the system, and those of them that it has handed back.
func memory() (mapped, released int) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64())
}
