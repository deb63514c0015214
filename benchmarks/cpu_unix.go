//go:build unix

package benchmarks

import (
	"syscall"
	"time"
)

// processorTime is what all threads of this process have used so far.
func processorTime() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
