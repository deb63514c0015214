//go:build unix

package benchmarks

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

// processorTime is what all threads of this process have used so far.
func processorTime() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}

// forgetOwnPeak is for Linux, where a child's peak starts from that of its parent.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // other systems have neither the file nor the need
}

// peakResident is the most memory that a process held, in bytes.
func peakResident(process *os.ProcessState) float64 {
	peak := float64(process.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}
