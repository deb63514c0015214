package hosting

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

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
			err = e.running.Do(ctx, func(s *region.Scene) error {
				to.Position[2] = s.GroundHeight(to.Position[0], to.Position[1]) + 2
				return nil
			})
			return to, 0, err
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

// evacuate sends back the players among some of a region's objects, once it knows that each has
// somewhere to go. It looks again afterwards, since more may have been made meanwhile.
func (h *Host) evacuate(ctx context.Context, r *region.Region, endangered func(region.Object) bool) error {
	pick := func(s *region.Scene) []region.Object {
		return slices.DeleteFunc(slices.Collect(s.Objects(0)), func(o region.Object) bool { return !endangered(o) })
	}
	for range maxAttempts {
		var players []uuid.UUID
		// An unloaded object does not show its type, and has hooks to be told of its end.
		err := whenLoaded(ctx, r, pick, func(s *region.Scene) error {
			for _, player := range s.Players() {
				if endangered(player) {
					players = append(players, player.ID())
				}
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
		if err != nil || len(players) == 0 {
			return err
		}
	}
	return failure(region.ErrConflict, "players keep being made in %q", r.Name())
}

// whenLoaded runs a command at a moment when all the objects that a function picks are loaded.
func whenLoaded(ctx context.Context, r *region.Region, pick func(*region.Scene) []region.Object, command func(*region.Scene) error) error {
	for range maxAttempts {
		var unloaded []uuid.UUID
		err := r.Await(ctx, r.Do, func(s *region.Scene) error {
			for _, o := range pick(s) {
				if !o.Loaded() {
					unloaded = append(unloaded, o.ID())
				}
			}
			if len(unloaded) > 0 {
				return nil
			}
			return command(s)
		})
		for i := 0; i < len(unloaded) && err == nil; i++ {
			if err = loadObject(ctx, r, unloaded[i]); errors.Is(err, region.ErrNotFound) {
				err = nil
			}
		}
		if err != nil || len(unloaded) == 0 {
			return err
		}
	}
	return failure(region.ErrConflict, "objects of %q keep being unloaded", r.Name())
}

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
	if err := cmp.Or(region.CheckPosition(point.Position), to.Health(), from.Health()); err != nil {
		return err
	}
	j := &journey{from: from, to: to}
	family := func(s *region.Scene) []region.Object { return s.Resolve(property.Ref(id)).Family() }
	err = whenLoaded(ctx, from, family, func(s *region.Scene) error {
		for _, member := range family(s) {
			j.family = append(j.family, member.ID())
		}
		return nil
	})
	if err == nil {
		err = h.noteMove(j.family, to.ID().String())
	}
	if err != nil {
		return err
	}

	h.moving.Lock()
	defer h.moving.Unlock()
	if err := whenLoaded(ctx, from, family, func(s *region.Scene) error {
		o, err := s.Find(id)
		if err != nil {
			return err
		}
		left = region.RestorePoint{Instance: from.Name(), Position: o.Position()}
		j.departure, err = o.Depart()
		return err
	}); err != nil {
		return errors.Join(err, h.noteMove(j.family, ""))
	}
	return h.land(j, point.Position, restack)
}
