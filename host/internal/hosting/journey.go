package hosting

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// moveSpace notes the destination of each object that may be in two regions' stores.
const moveSpace = "move"

const retryPause = 10 * time.Millisecond

// journey is a move between two stores. The objects are stored at their destination before they are
// removed from their source, and notes in the host's database say which copy to keep after a crash.
type journey struct {
	from, to  *region.Region
	family    []uuid.UUID
	departure *region.Departure
}

// noteMove has a note for each member, since a stored child may have a parent that is not.
// An empty destination removes the notes.
func (h *Host) noteMove(family []uuid.UUID, destination string) error {
	notes := make([]store.Value, len(family))
	for i, id := range family {
		notes[i] = store.Value{Space: moveSpace, Key: id.String(), Data: destination}
	}
	return h.keep(func(f *store.Folder) error { return f.Put(nil, notes...) })
}

// land puts departed objects in their destination, or else back where they were.
func (h *Host) land(j *journey, position mgl32.Vec3, onArrival func(region.Object) error) error {
	arrived := false
	err := insist(j.to.Do, func(s *region.Scene) error {
		o, err := s.Arrive(j.departure, &position)
		if arrived = err == nil; !o.Exists() {
			return err
		}
		return onArrival(o)
	})
	if !arrived {
		// If this fails too, their rows stay, and the next start brings them back.
		return errors.Join(err, h.noteMove(j.family, ""), insist(j.from.Do, func(s *region.Scene) error {
			_, err := s.Arrive(j.departure, nil)
			if err == nil {
				s.Forget(j.departure)
			}
			return err
		}))
	}
	h.unfinished = j
	if failed := h.finishMove(); failed != nil {
		go h.finishMoveLater()
		return errors.Join(err, failed)
	}
	return err
}

// finishMove removes the copy at the source. Until it has, no other change takes a turn: a second
// move would replace the notes, and an unloaded source would be out of their reach.
func (h *Host) finishMove() error {
	j := h.unfinished
	if j == nil {
		return nil
	}
	err := insist(j.to.Commit, func(*region.Scene) error { return nil })
	if err == nil {
		err = insist(j.from.Commit, func(s *region.Scene) error { s.Forget(j.departure); return nil })
	}
	if err == nil {
		err = h.noteMove(j.family, "")
	}
	if err == nil {
		h.unfinished = nil
	}
	return err
}

// finishMoveLater waits for the disk. A copy left at the source would outlive the object's deletion.
func (h *Host) finishMoveLater() {
	for errors.Is(h.inTurn(context.Background(), func() error { return nil }), region.ErrStore) {
		time.Sleep(10 * retryPause)
	}
}

// insist runs a command that must not be given up, waiting for room in the queue.
func insist(run func(context.Context, func(*region.Scene) error) error, command func(*region.Scene) error) error {
	for {
		if err := run(context.Background(), command); !errors.Is(err, region.ErrQueueFull) {
			return err
		}
		time.Sleep(retryPause)
	}
}

// settleMove ends a move that a crash cut short.
func (h *Host) settleMove(ctx context.Context, note store.Value) error {
	id, err := uuid.Parse(note.Key)
	if err != nil {
		return fmt.Errorf("the note of a move: %w", err)
	}
	to, err := h.load(note.Data)
	if errors.Is(err, region.ErrNotFound) { // the copy left behind is the only one
		err = nil
	} else if err == nil && to.Has(id) {
		for _, r := range h.Loaded() {
			if r != to && r.Has(id) {
				err = errors.Join(err, r.Commit(ctx, func(s *region.Scene) error { s.Resolve(property.Ref(id)).Discard(); return nil }))
			}
		}
	}
	if err != nil {
		return err
	}
	return h.noteMove([]uuid.UUID{id}, "")
}
