package systems

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A helper polls this many times for the next job before it parks. Waking a
// parked thread takes longer than many jobs do, and jobs come in bursts.
const (
	idlePolls     = 1 << 16
	pollsPerYield = 1 << 11
)

// Workers splits a job over a fixed number of goroutines, the caller's among
// them. One goroutine at a time may call it.
type Workers struct {
	count int
	job   func(task, worker int)
	// processors is the process's, as of the last Begin.
	processors  atomic.Int32
	join, leave func(worker int)

	// claims packs the job's task count (high half) with the next unclaimed
	// task, so that a late helper can never claim a task of a finished job.
	claims atomic.Uint64
	_      [56]byte
	done   atomic.Int64
	_      [56]byte

	parked  atomic.Int32
	wake    chan struct{}
	failure atomic.Pointer[string]
	closed  atomic.Bool
	helpers sync.WaitGroup
}

// NewWorkers starts count-1 helper goroutines. Close ends them.
func NewWorkers(count int) *Workers {
	w := &Workers{count: max(count, 1)}
	w.wake = make(chan struct{}, w.count)
	for worker := 1; worker < w.count; worker++ {
		w.helpers.Go(func() { w.help(worker) })
	}
	return w
}

// Count is the number of workers, the caller included.
func (w *Workers) Count() int { return w.count }

// Observe has each helper call join before its first task of a job and leave after its last,
// while the caller of Each waits.
func (w *Workers) Observe(join, leave func(worker int)) { w.join, w.leave = join, leave }

// Each calls job once for every task in [0, tasks) and returns when all are
// done. Which worker, in [0, Count), gets a task differs from run to run: use
// worker to pick scratch space and task to place results. Keep job in a field,
// since a new closure allocates. A panic in job is raised again in the caller.
func (w *Workers) Each(tasks int, job func(task, worker int)) {
	if w.count == 1 || tasks <= 1 {
		for task := range tasks {
			job(task, 0)
		}
		return
	}
	w.job = job
	w.done.Store(0)
	w.claims.Store(uint64(tasks) << 32)
	for range min(int(w.parked.Load()), tasks-1, w.vacancies()) {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	w.work(0)
	for polls := 1; w.done.Load() < int64(tasks); polls++ {
		if polls%pollsPerYield == 0 {
			runtime.Gosched()
		}
	}
	if failure := w.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

// Close ends the helpers. Each still works afterwards, on the caller alone.
func (w *Workers) Close() {
	if !w.closed.Swap(true) {
		close(w.wake)
		w.helpers.Wait()
	}
}

func (w *Workers) help(worker int) {
	for !w.closed.Load() {
		if w.awaitTasks() {
			w.work(worker)
			continue
		}
		w.parked.Add(1)
		if !unclaimed(w.claims.Load()) || w.vacancies() <= 0 {
			<-w.wake
		}
		w.parked.Add(-1)
	}
}

func (w *Workers) awaitTasks() bool {
	if w.vacancies() < 0 {
		return false
	}
	for polls := 1; polls <= idlePolls; polls++ {
		if unclaimed(w.claims.Load()) {
			return true
		}
		if polls%pollsPerYield == 0 {
			if runtime.Gosched(); w.vacancies() < 0 {
				break
			}
		}
	}
	return false
}

func (w *Workers) work(worker int) {
	// The job cannot end before done has this worker's tasks, so all of them are of one job.
	tasks, observed := int64(0), false
	for claims := w.claims.Load(); unclaimed(claims); claims = w.claims.Load() {
		if !w.claims.CompareAndSwap(claims, claims+1) {
			continue
		}
		if tasks++; tasks == 1 && worker > 0 && w.join != nil {
			observed = true
			w.join(worker)
		}
		w.runTask(int(uint32(claims)), worker)
	}
	if observed {
		w.leave(worker)
	}
	if tasks > 0 {
		w.done.Add(tasks)
	}
}

func (w *Workers) runTask(task, worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Sprintf("%v\n\nin worker %d: %s", cause, worker, debug.Stack())
			w.failure.CompareAndSwap(nil, &failure)
		}
	}()
	w.job(task, worker)
}

func unclaimed(claims uint64) bool { return uint32(claims) < uint32(claims>>32) }
