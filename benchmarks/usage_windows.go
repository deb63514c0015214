package benchmarks

import (
	"os"
	"syscall"
	"time"
)

// processorTime is what all threads of this process have used so far.
func processorTime() (time.Duration, error) {
	process, err := syscall.GetCurrentProcess()
	if err != nil {
		return 0, err
	}
	var created, exited, kernel, user syscall.Filetime
	err = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	span := func(t syscall.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return span(kernel) + span(user), err
}

func forgetOwnPeak() {}

// peakResident is not known once a process has ended.
func peakResident(*os.ProcessState) float64 { return 0 }
