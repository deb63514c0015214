// Package ordered runs work in parallel and takes the results in order.
package ordered

import "runtime"

// Workers returns how many goroutines are worth running for a wish, where 0 means all there are.
func Workers(wish int) int {
	const most = 8
	if wish <= 0 {
		return min(runtime.GOMAXPROCS(0), most)
	}
	return wish
}

// Queue passes a fixed set of jobs round: its owner fills one, a goroutine works on it, and the
// owner finishes it, in the order of filling. That bounds memory and lets jobs reuse buffers.
type Queue[T any] struct {
	work    func(*T)
	finish  func(*T) error
	slots   []slot[T]
	current int
	running chan struct{}
	err     error
}

type slot[T any] struct {
	job  T
	done chan struct{} // nil while the job is the owner's
}

// New returns a queue on which at most workers calls of work run at once. finish must leave a job
// ready to be filled again.
func New[T any](workers int, work func(*T), finish func(*T) error) *Queue[T] {
	workers = Workers(workers)
	return &Queue[T]{work: work, finish: finish, slots: make([]slot[T], 2*workers+1), running: make(chan struct{}, workers)}
}

// Job returns the job being filled.
func (q *Queue[T]) Job() *T { return &q.slots[q.current].job }

// Submit starts work on the current job and makes another current. After the first error from
// finish, it only returns that.
func (q *Queue[T]) Submit() error {
	if q.err != nil {
		return q.err
	}
	s := &q.slots[q.current]
	s.done = make(chan struct{})
	go func() {
		q.running <- struct{}{}
		q.work(&s.job)
		<-q.running
		close(s.done)
	}()
	q.advance()
	return q.err
}

func (q *Queue[T]) advance() {
	q.current = (q.current + 1) % len(q.slots)
	if s := &q.slots[q.current]; s.done != nil {
		<-s.done
		if s.done = nil; q.err == nil {
			q.err = q.finish(&s.job)
		}
	}
}

// Drain finishes every submitted job. No goroutine outlives it.
func (q *Queue[T]) Drain() error {
	for range q.slots {
		q.advance()
	}
	return q.err
}

// Abandon is Drain without the calls of finish.
func (q *Queue[T]) Abandon() {
	q.finish = func(*T) error { return nil }
	_ = q.Drain() // an error has been returned before
}
