package systems_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/heartland-sim/heartland/systems"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	for _, count := range []int{1, 2, 8} {
		workers := systems.NewWorkers(count)
		busy := make([]atomic.Bool, count)
		for round := range 2000 {
			runs := make([]int, round%37)
			workers.Each(len(runs), func(task, worker int) {
				if busy[worker].Swap(true) {
					t.Errorf("two goroutines are worker %d", worker)
				}
				runs[task]++
				busy[worker].Store(false)
			})
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("with %d workers, task %d of %d ran %d times", count, task, len(runs), n)
				}
			}
		}
		workers.Close()
	}
}

func TestTasksRunAtTheSameTime(t *testing.T) {
	workers := systems.NewWorkers(2)
	defer workers.Close()
	// Either task can end only while the other runs.
	handOver := make(chan int)
	var got int
	workers.Each(2, func(task, _ int) {
		if task == 0 {
			handOver <- 7
		} else {
			got = <-handOver
		}
	})
	if got != 7 {
		t.Errorf("received %d", got)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	workers := systems.NewWorkers(4)
	defer workers.Close()
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "task five") {
			t.Errorf("recovered %q", cause)
		}
	}()
	workers.Each(100, func(task, _ int) {
		if task == 5 {
			panic("task five")
		}
	})
}
