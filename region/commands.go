package region

import (
	"context"
	"errors"
	"sync"
	"time"
)

// MaxQueuedCommands is how many commands may wait for one region.
const MaxQueuedCommands = 4096

// Errors of [Region.Submit] and [Region.Do].
var (
	ErrQueueFull = errors.New("the region's command queue is full: try again shortly")
	ErrClosed    = errors.New("the region is closed")
)

type commandQueue struct {
	queue  chan func(*Scene)
	closed chan struct{}
	close  func()
	// spent and count cover the commands that ran ahead of the coming beat.
	spent    time.Duration
	count    int
	budgeted bool
}

func newCommandQueue() commandQueue {
	closed := make(chan struct{})
	return commandQueue{
		queue:  make(chan func(*Scene), MaxQueuedCommands),
		closed: closed,
		close:  sync.OnceFunc(func() { close(closed) }),
	}
}

// Submit queues a command and does not wait. Commands run on the owner in order of
// arrival, before the rest of a beat. Any goroutine may call it.
func (r *Region) Submit(command func(*Scene)) error {
	select {
	case <-r.commands.closed:
		return ErrClosed
	default:
	}
	select {
	case r.commands.queue <- command:
		return nil
	default:
		return ErrQueueFull
	}
}

// Do queues a command and waits for its result. If the context ends first the command may
// still run. The owner must not call it, since it would wait for itself.
func (r *Region) Do(ctx context.Context, command func(*Scene) error) error {
	result := make(chan error, 1)
	if err := r.Submit(func(s *Scene) { result <- command(s) }); err != nil {
		return err
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-r.commands.closed:
		return ErrClosed
	}
}

// commandBudget is a beat's time for commands. The rest wait for the next.
func (r *Region) commandBudget() time.Duration { return r.period / 4 }

func (r *Region) runEarly(command func(*Scene)) {
	r.scene.open()
	defer r.scene.close()
	r.runCommand(command)
}

func (r *Region) runCommand(command func(*Scene)) {
	start := time.Now()
	command(&r.scene)
	r.applyChanges()
	r.commands.spent += time.Since(start)
	r.commands.count++
}

func (r *Region) runCommands() (count int) {
	c := &r.commands
	// Only those already waiting, so that a command which queues another cannot hold the beat.
	for range len(c.queue) {
		if c.budgeted && c.spent >= r.commandBudget() {
			break
		}
		r.runCommand(<-c.queue)
	}
	count, c.count, c.spent = c.count, 0, 0
	return count
}
