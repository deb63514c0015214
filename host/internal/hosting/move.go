package hosting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
)

const (
	// maxRestorePoints bounds a stack; the oldest go first.
	maxRestorePoints = 64
	// transitPatience is how long a caller is kept waiting for a verdict.
	transitPatience = 10 * time.Second
)

// Move takes an object, with its descendants and riders, to a position in any region or instance on
// the grid. With remember, the place it leaves is pushed on its stack of restore points. After
// [region.ErrInTransit], [region.ErrStore] or the context's end, the move may still be completed.
func (h *Host) Move(ctx context.Context, id uuid.UUID, to region.RestorePoint, remember bool) error {
	return h.chase(ctx, id, func(from *running) error {
		return h.move(ctx, id, from, to, false, func(points []region.RestorePoint, left region.RestorePoint) []region.RestorePoint {
			if !remember {
				return points
			}
			return append(slices.Clone(points[max(len(points)-maxRestorePoints+1, 0):]), left)
		})
	})
}

// Restore sends an object to the last of its restore points whose region exists, else to
// its fallback, else to the middle of the host's oldest region. The points it passes are dropped.
func (h *Host) Restore(ctx context.Context, id uuid.UUID) error {
	_, err := RestoreTo(ctx, h, id)
	return err
}

// RestoreTo is [Host.Restore], and says where the object went. It is no method, since those are public.
func RestoreTo(ctx context.Context, h *Host, id uuid.UUID) (to region.RestorePoint, err error) {
	err = h.chase(ctx, id, func(from *running) (err error) {
		to, err = h.sendBack(ctx, id, from, false)
		return err
	})
	return to, err
}

// errElsewhere says that an object was not where it had just been found, or was about to leave.
var errElsewhere = failure(region.ErrInTransit, "the object keeps moving, or is held on its way to another region")

// chase repeats an action on the region that has an object until the object is there for it.
func (h *Host) chase(ctx context.Context, id uuid.UUID, action func(*running) error) error {
	for pause, waited := time.Millisecond, time.Duration(0); ; pause, waited = min(2*pause, 10*shortestPause), waited+pause {
		r, err := h.Locate(ctx, id)
		if err != nil {
			return err
		}
		if from := h.runningByID(r.ID()); from == nil {
			err = errElsewhere
		} else if err = action(from); errors.Is(err, errSealed) {
			err = cmp.Or(h.inTurn(ctx, func() error { return nil }), errElsewhere)
		}
		if !errors.Is(err, errElsewhere) || waited > transitPatience {
			return err
		} else if !grid.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// withCompany runs a command on an object when all that would go with it is loaded.
func withCompany(ctx context.Context, r *running, id uuid.UUID, command func(region.Object) error) error {
	company := func(s *region.Scene) (all []region.Object) {
		o, _ := s.Find(id) // without it, there is nothing to load
		for _, member := range o.Family() {
			all = append(all, member)
			for _, sitter := range member.Sitters() {
				all = append(all, sitter.Family()...)
			}
		}
		return all
	}
	err := whenLoaded(ctx, r.Region, company, func(s *region.Scene) error {
		if o, err := s.Find(id); err == nil && !o.InTransit() {
			return command(o)
		}
		return errElsewhere
	})
	if errors.Is(err, region.ErrClosed) && !errors.Is(err, errSealed) {
		return errElsewhere
	}
	return err
}

// destination finds a region or an instance: on this host, then in the directory, and then by asking
// the other hosts, since instances are too many and too brief to list.
func (h *Host) destination(ctx context.Context, name string) (region.Destination, error) {
	info, missing := h.Info(name)
	if missing == nil {
		return region.Destination{Region: info.ID, Host: h.node.ID()}, nil
	}
	directory := h.node.Directory()
	if listed, found := directory.Named(name); found && listed.Host != h.node.ID() {
		if !directory.Open(listed) {
			return region.Destination{}, failure(grid.ErrUnreachable, "region %q is down", listed.Name)
		}
		return region.Destination{Region: listed.ID, Host: listed.Host}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	for _, reply := range grid.CallOthers[RegionInfo](ctx, h.node, findKind, name) {
		if reply.Err == nil {
			return region.Destination{Region: reply.Answer.ID, Host: reply.Host}, nil
		}
	}
	return region.Destination{}, missing
}

// sendBack is for an evacuation if barred is set: the region is sealed, and the caller has the turn.
func (h *Host) sendBack(ctx context.Context, id uuid.UUID, from *running, barred bool) (region.RestorePoint, error) {
	to, kept, err := h.restorePoint(ctx, id, from, barred)
	if err != nil {
		return to, err
	}
	return to, h.move(ctx, id, from, to, barred, func(points []region.RestorePoint, _ region.RestorePoint) []region.RestorePoint {
		return points[:min(kept, len(points))]
	})
}

// restorePoint also returns how many points lie under the one that it chose.
func (h *Host) restorePoint(ctx context.Context, id uuid.UUID, from *running, barred bool) (to region.RestorePoint, kept int, err error) {
	var stack region.RestoreStack
	if err := withCompany(ctx, from, id, func(o region.Object) error { stack = stackOf(o); return nil }); err != nil {
		return to, 0, err
	}
	usable := func(point region.RestorePoint) bool {
		found, err := h.destination(ctx, point.Instance)
		return err == nil && (!barred || found.Region != from.ID())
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
		if r := e.record; !r.Instance && (!barred || r.ID != from.ID()) {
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
// somewhere to go. It looks again afterwards, since more may have been made meanwhile. The region is sealed.
func (h *Host) evacuate(ctx context.Context, r *running, endangered func(region.Object) bool) error {
	pick := func(s *region.Scene) []region.Object {
		return slices.DeleteFunc(slices.Collect(s.Objects(0)), func(o region.Object) bool { return !endangered(o) })
	}
	for range maxAttempts {
		var players []uuid.UUID
		// An unloaded object does not show its type, and has hooks to be told of its end.
		err := whenLoaded(ctx, r.Region, pick, func(s *region.Scene) error {
			for _, player := range s.Players() {
				if endangered(player) {
					players = append(players, player.ID())
				}
			}
			return nil
		})
		for i := 0; i < len(players) && err == nil; i++ {
			_, _, err = h.restorePoint(ctx, players[i], r, true)
		}
		for i := 0; i < len(players) && err == nil; i++ {
			if r.Has(players[i]) { // unless another took it along
				_, err = h.sendBack(ctx, players[i], r, true)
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

// restacker returns an object's restore points after a move from a place.
type restacker func(points []region.RestorePoint, left region.RestorePoint) []region.RestorePoint

// changedPoints is nil if they stay as they are.
func (restack restacker) changedPoints(o region.Object) *[]region.RestorePoint {
	was := stackOf(o).Points
	if now := restack(was, region.RestorePoint{Instance: o.Scene().Region().Name(), Position: o.Position()}); !slices.Equal(now, was) {
		return new(append([]region.RestorePoint{}, now...))
	}
	return nil
}

func (h *Host) move(ctx context.Context, id uuid.UUID, from *running, point region.RestorePoint, evacuating bool, restack restacker) error {
	to, err := h.destination(ctx, point.Instance)
	if err = cmp.Or(err, region.CheckPosition(point.Position), from.Health()); err != nil {
		return err
	}
	if to.Position = point.Position; to.Region == from.ID() {
		return moveWithin(ctx, id, from, to.Position, restack)
	}
	if to.Host == h.node.ID() {
		// So that a fault is found before the object is held. The courier could not take an evacuation's turn.
		var target *running
		if evacuating {
			target, err = h.load(to.Region.String())
		} else {
			target, err = h.reach(ctx, to.Region.String())
		}
		if err != nil {
			return err
		} else if err := target.Health(); err != nil {
			return err
		}
	}
	var j *journey
	err = withCompany(ctx, from, id, func(o region.Object) error {
		if (from.sealed.Load() || from.confined.Load()) && !evacuating {
			return errSealed
		}
		to.Points = restack.changedPoints(o)
		number, err := o.Dispatch(to)
		from.courier.mutex.Lock()
		defer from.courier.mutex.Unlock()
		j = from.courier.journeys[number]
		return err
	})
	if err == nil {
		err = from.courier.await(ctx, j)
	}
	if err != nil {
		return err
	} else if j.refusal != "" {
		return failure(region.ErrConflict, "object %s stays in %q: %s", id, from.Name(), j.refusal)
	}
	// Its held copy goes in the command that has just told of the verdict.
	_ = from.Do(ctx, func(*region.Scene) error { return nil })
	return nil
}

func moveWithin(ctx context.Context, id uuid.UUID, r *running, position mgl32.Vec3, restack restacker) error {
	err := withCompany(ctx, r, id, func(o region.Object) error {
		points := restack.changedPoints(o)
		err := o.SetPosition(position)
		if err == nil && points != nil {
			_, err = o.Set(region.Values{region.Restore.Name: {"points": *points}})
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.Commit(ctx, func(*region.Scene) error { return nil })
}

// insist runs a command that must not be given up, waiting for room in the queue.
func insist(run func(context.Context, func(*region.Scene) error) error, command func(*region.Scene) error) error {
	for {
		if err := run(context.Background(), command); !errors.Is(err, region.ErrQueueFull) {
			return err
		}
		time.Sleep(shortestPause)
	}
}
