package hosting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// moveSpace notes the destination of each object that may be in two regions' stores.
const moveSpace = "move"

// maxRestorePoints bounds a stack; the oldest go first.
const maxRestorePoints = 64

// Move takes an object and its descendants to a position in another region or instance.
// With remember, the place it leaves is pushed on its stack of restore points.
func (h *Host) Move(ctx context.Context, id uuid.UUID, to region.RestorePoint, remember bool) error {
	return h.inTurn(ctx, func() error {
		from, err := h.locate(id, h.load)
		if err != nil {
			return err
		}
		return h.move(ctx, id, from, to, func(stack *region.RestoreStack, left region.RestorePoint) {
			if remember {
				stack.Points = append(slices.Clone(stack.Points[max(len(stack.Points)-maxRestorePoints+1, 0):]), left)
			}
		})
	})
}

// Restore sends an object to the last of its restore points whose region exists, else to
// its fallback, else to the middle of the host's oldest region. The points it passes are dropped.
func (h *Host) Restore(ctx context.Context, id uuid.UUID) error {
	return h.inTurn(ctx, func() error {
		from, err := h.locate(id, h.load)
		if err != nil {
			return err
		}
		return h.sendBack(ctx, id, from, "")
	})
}

func (h *Host) sendBack(ctx context.Context, id uuid.UUID, from *region.Region, barred string) error {
	to, kept, err := h.restorePoint(ctx, id, from, barred)
	if err != nil {
		return err
	}
	return h.move(ctx, id, from, to, func(stack *region.RestoreStack, _ region.RestorePoint) {
		stack.Points = stack.Points[:min(kept, len(stack.Points))]
	})
}

// restorePoint also returns how many points lie under the one that it chose.
func (h *Host) restorePoint(ctx context.Context, id uuid.UUID, from *region.Region, barred string) (to region.RestorePoint, kept int, err error) {
	var stack region.RestoreStack
	if _, err := withObject(ctx, from, id, Loading, func(o region.Object) error { stack = stackOf(o); return nil }); err != nil {
		return to, 0, err
	}
	usable := func(point region.RestorePoint) bool {
		info, err := h.Info(point.Instance)
		return err == nil && info.Name != barred
	}
	for at, point := range slices.Backward(stack.Points) {
		if usable(point) {
			return point, at, nil
		}
	}
	if stack.Fallback != nil && usable(*stack.Fallback) {
		return *stack.Fallback, 0, nil
	}
	for _, e := range h.snapshot() {
		if r := e.record; !r.Instance && r.Name != barred {
			to = region.RestorePoint{Instance: r.Name, Position: mgl32.Vec3{float32(r.SizeX / 2), float32(r.SizeY / 2)}}
			return to, 0, e.running.Do(ctx, func(s *region.Scene) error {
				to.Position[2] = s.GroundHeight(to.Position[0], to.Position[1]) + 2
				return nil
			})
		}
	}
	return to, 0, failure(region.ErrConflict, "object %s in %q has no restore point, and there is no other region to send it to", id, from.Name())
}

func stackOf(o region.Object) region.RestoreStack {
	if stack := region.Restore.Get(o); stack != nil {
		return *stack
	}
	return region.RestoreStack{}
}

// evacuate sends a region's players back, once it knows that each has somewhere to go.
func (h *Host) evacuate(ctx context.Context, r *region.Region) error {
	// An unloaded object does not show its type, and has hooks to be told of its end.
	if err := loadAll(ctx, r, func(s *region.Scene) []region.Object { return slices.Collect(s.Objects(0)) }); err != nil {
		return err
	}
	var players []uuid.UUID
	err := r.Do(ctx, func(s *region.Scene) error {
		for _, player := range s.Players() {
			players = append(players, player.ID())
		}
		return nil
	})
	for i := 0; i < len(players) && err == nil; i++ {
		_, _, err = h.restorePoint(ctx, players[i], r, r.Name())
	}
	for i := 0; i < len(players) && err == nil; i++ {
		if r.Has(players[i]) { // unless another took it along
			err = h.sendBack(ctx, players[i], r, r.Name())
		}
	}
	return err
}

func loadAll(ctx context.Context, r *region.Region, objects func(*region.Scene) []region.Object) error {
	var unloaded []uuid.UUID
	err := r.Do(ctx, func(s *region.Scene) error {
		for _, o := range objects(s) {
			if !o.Loaded() {
				unloaded = append(unloaded, o.ID())
			}
		}
		return nil
	})
	for i := 0; i < len(unloaded) && err == nil; i++ {
		if err = loadObject(ctx, r, unloaded[i]); errors.Is(err, region.ErrNotFound) {
			err = nil
		}
	}
	return err
}

// move stores the object at its destination before it removes it from where it was. The
// note in the host's database says which copy to keep if a crash comes between.
func (h *Host) move(ctx context.Context, id uuid.UUID, from *region.Region, point region.RestorePoint, editStack func(*region.RestoreStack, region.RestorePoint)) error {
	to, err := h.load(point.Instance)
	if err != nil {
		return err
	}
	var left region.RestorePoint
	restack := func(o region.Object) error {
		was := stackOf(o)
		stack := was
		if editStack(&stack, left); slices.Equal(stack.Points, was.Points) {
			return nil
		}
		_, err := o.Set(region.Values{region.Restore.Name: {"points": stack.Points}})
		return err
	}
	if to == from {
		_, err := withObject(ctx, from, id, Loading|Writing, func(o region.Object) error {
			left = region.RestorePoint{Instance: from.Name(), Position: o.Position()}
			if err := o.SetPosition(point.Position); err != nil {
				return err
			}
			return restack(o)
		})
		return err
	}
	err = cmp.Or(region.CheckPosition(point.Position), to.Health(), from.Health(),
		loadAll(ctx, from, func(s *region.Scene) []region.Object { return s.Resolve(property.Ref(id)).Family() }))
	if err == nil {
		err = h.keepValue(moveSpace, id.String(), to.ID().String())
	}
	if err != nil {
		return err
	}

	h.moving.Lock()
	defer h.moving.Unlock()
	var departure *region.Departure
	if _, err := withObject(ctx, from, id, 0, func(o region.Object) (err error) {
		left = region.RestorePoint{Instance: from.Name(), Position: o.Position()}
		departure, err = o.Depart()
		return err
	}); err != nil {
		return errors.Join(err, h.keepValue(moveSpace, id.String(), ""))
	}
	arrived := false
	err = insist(to.Do, func(s *region.Scene) error {
		o, err := s.Arrive(departure, &point.Position)
		if arrived = err == nil; !o.Exists() {
			return err
		}
		return restack(o)
	})
	home := to
	if !arrived {
		home, err = from, errors.Join(err, insist(from.Do, func(s *region.Scene) error {
			_, err := s.Arrive(departure, nil)
			s.Forget(departure)
			return err
		}))
	}
	return errors.Join(err, h.finishMove(id, home, from, departure))
}

// finishMove leaves the note in place if a disk fails, for the next start to settle.
func (h *Host) finishMove(id uuid.UUID, home, from *region.Region, departure *region.Departure) error {
	if err := insist(home.Commit, func(*region.Scene) error { return nil }); err != nil {
		return err
	}
	if err := insist(from.Commit, func(s *region.Scene) error { s.Forget(departure); return nil }); err != nil {
		return err
	}
	return h.keepValue(moveSpace, id.String(), "")
}

// insist runs a command that must not be given up, waiting for room in the queue.
func insist(run func(context.Context, func(*region.Scene) error) error, command func(*region.Scene) error) error {
	for {
		if err := run(context.Background(), command); !errors.Is(err, region.ErrQueueFull) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (h *Host) settleMove(ctx context.Context, note store.Value) error {
	id, err := uuid.Parse(note.Key)
	if err != nil {
		return fmt.Errorf("the note of a move: %w", err)
	}
	if to, _ := h.load(note.Data); to != nil && to.Has(id) { // if it is gone, the copy left behind is the only one
		for _, r := range h.Loaded() {
			if r != to && r.Has(id) {
				err = errors.Join(err, r.Commit(ctx, func(s *region.Scene) error { s.Resolve(property.Ref(id)).Discard(); return nil }))
			}
		}
	}
	if err != nil {
		return err
	}
	return h.keepValue(moveSpace, note.Key, "")
}
