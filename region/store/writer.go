package store

import (
	"errors"
	"sync"
	"time"
)

const retryInterval = 500 * time.Millisecond

// writer commits batches on a goroutine of its own. Those that arrive during one commit
// share the next.
type writer struct {
	wake chan struct{}
	done chan struct{}

	mutex    sync.Mutex
	batches  []Batch
	receipts []chan error
	failure  error
	stopping bool
}

// Save hands a batch to the writer and never waits. The channel gets nil once this batch
// and all before it are on the disk, or the error of the first attempt. A batch that failed
// is kept, and tried again until it succeeds.
func (r *Region) Save(batch Batch) <-chan error {
	w, receipt := &r.writer, make(chan error, 1)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stopping {
		receipt <- r.db.fault(errors.New("it is closed"))
		return receipt
	}
	w.batches, w.receipts = append(w.batches, batch), append(w.receipts, receipt)
	w.nudge()
	return receipt
}

// Failure returns why the last attempt to save failed, or nil if it did not.
func (r *Region) Failure() error {
	r.writer.mutex.Lock()
	defer r.writer.mutex.Unlock()
	return r.writer.failure
}

func (w *writer) nudge() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *writer) start(r *Region) {
	w.wake, w.done = make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(w.done)
		waiting := newBacklog()
		var retry <-chan time.Time
		for stopping := false; !stopping; {
			select {
			case <-w.wake:
			case <-retry:
			}
			if stopping, retry = w.attempt(r, &waiting), nil; !waiting.empty() {
				retry = time.After(retryInterval)
			}
		}
	}()
}

func (w *writer) attempt(r *Region, waiting *backlog) (stopping bool) {
	w.mutex.Lock()
	batches, receipts, stopping := w.batches, w.receipts, w.stopping
	w.batches, w.receipts = nil, nil
	w.mutex.Unlock()

	for _, batch := range batches {
		waiting.absorb(batch)
	}
	var err error
	if !waiting.empty() {
		if err = r.write(waiting.writeTo); err == nil {
			*waiting = newBacklog()
		}
	}

	w.mutex.Lock()
	w.failure = err
	w.mutex.Unlock()
	for _, receipt := range receipts {
		receipt <- err
	}
	return stopping
}

func (w *writer) stop() error {
	w.mutex.Lock()
	w.stopping = true
	w.nudge()
	w.mutex.Unlock()
	<-w.done
	return w.failure
}
