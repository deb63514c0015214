package region

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// MaxQueuedCommands is how many commands may wait for one region.
const MaxQueuedCommands = 4096

type commandQueue struct {
	queue  chan queuedCommand
	closed chan struct{}
	close  func()
	// spent and count cover the commands that ran ahead of the coming beat.
	spent    time.Duration
	count    int
	budgeted bool
}

type queuedCommand struct {
	run   func(*Scene)
	since time.Time
}

func newCommandQueue() commandQueue {
	closed := make(chan struct{})
	return commandQueue{
		queue:  make(chan queuedCommand, MaxQueuedCommands),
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
	case r.commands.queue <- queuedCommand{command, time.Now()}:
		return nil
	default:
		return ErrQueueFull
	}
}

// Do queues a command and waits for its result. If the context ends or the region closes
// before the command starts, it never does. A panic in it is logged and returned as an
// error. The owner must not call Do, since it would wait for itself.
func (r *Region) Do(ctx context.Context, command func(*Scene) error) error {
	result := make(chan error, 1)
	var claimed atomic.Bool
	err := r.Submit(func(s *Scene) {
		if !claimed.Swap(true) {
			result <- r.guardCommand(func() error { return command(s) })
		}
	})
	if err != nil {
		return err
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		err = ctx.Err()
	case <-r.commands.closed:
		err = ErrClosed
	}
	if claimed.Swap(true) {
		return <-result
	}
	return err
}

// Commit is Do for a write: it returns nil only when the command's changes to persistent
// objects are on the disk. While the store is failing it refuses with [ErrStore] and runs
// nothing. If the store fails during the call, the changes stand and are saved when it recovers.
func (r *Region) Commit(ctx context.Context, command func(*Scene) error) error {
	var wait func(context.Context) error
	err := r.Do(ctx, func(s *Scene) error {
		if err := r.Health(); err != nil {
			return err
		}
		r.saver.begin(r)
		if err := command(s); err != nil {
			return err
		}
		r.endCommand()
		wait = r.saver.commit(r)
		return nil
	})
	if err != nil {
		return err
	}
	return wait(ctx)
}

func (r *Region) guardCommand(command func() error) error {
	err := guarded(command)
	if _, direct := err.(*panicked); direct { //nolint:errorlint // a wrapped one has been logged where it happened
		r.logPanic("a command panicked", err)
	}
	return err
}

// commandBudget is a beat's time for commands. The rest wait for the next.
func (r *Region) commandBudget() time.Duration { return r.period / 4 }

func (r *Region) runEarly(command queuedCommand) {
	r.scene.open()
	defer r.scene.close()
	r.runCommand(command)
}

func (r *Region) collectEarly() { r.runEarly(queuedCommand{(*Scene).collectJobs, time.Now()}) }

func (r *Region) runCommand(command queuedCommand) {
	start := time.Now()
	r.flight.queued(start.Sub(command.since))
	_ = r.guardCommand(func() error { command.run(&r.scene); return nil })
	r.endCommand()
	r.saver.commitForReaders(r)
	r.commands.spent += time.Since(start)
	r.commands.count++
}

func (r *Region) runCommands() (count int) {
	c := &r.commands
	r.fromOutside(func() {
		r.scene.collectJobs()
		// Only those already waiting, so that a command which queues another cannot hold the beat.
		for range len(c.queue) {
			if c.budgeted && c.spent >= r.commandBudget() {
				break
			}
			r.runCommand(<-c.queue)
		}
	})
	count, c.count, c.spent = c.count, 0, 0
	return count
}
