package region

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/profile"
	"github.com/heartland-sim/heartland/systems/collision"
)

// minGrain is the least time that one sample stands for, which keeps sampling a small part of a short beat.
const minGrain = 400 * time.Microsecond

// blamer charges a beat's time to objects. Like a sampling profiler it lays their costs end to
// end and notes whose lies under each of some evenly spaced points, so its own cost and memory
// are fixed, and a sum over any group of objects is right on average.
type blamer struct {
	region             *Region
	kinematics, bodies *ecs.Filter
	pick               func(ecs.Entity)

	frame *profile.Frame
	limit int
	// grain is the space between points, and next the distance to the next one.
	grain, next time.Duration
	system      string
}

func (b *blamer) init(r *Region) {
	c := r.tables
	b.region, b.kinematics, b.bodies = r, ecs.NewFilter(c.World, ecs.With(c.Spawned, c.Kinematic)), r.census.awake
	b.pick = func(e ecs.Entity) { b.add(r.object(e), b.grain, "") }
}

func (b *blamer) charge(frame *profile.Frame, hooks []hookTime) {
	kinematics := b.kinematics.Count()
	movers := kinematics + frame.AwakeBodies
	if len(hooks)+movers == 0 {
		return
	}
	b.frame, b.limit = frame, b.region.flight.recorder.SamplesPerTick()
	frame.Samples = slices.Grow(frame.Samples, b.limit)
	// Sampled hooks may add up to more than the beat, so some room is left.
	b.grain = max(time.Duration(frame.Duration)/time.Duration(b.limit*3/4), minGrain)
	b.next = rand.N(b.grain)
	for _, hook := range hooks {
		if b.system = hook.system.name; hook.cost >= b.grain {
			b.add(hook.object, hook.cost, hook.behaviour)
		} else if b.next -= hook.cost; b.next < 0 {
			b.next += b.grain
			b.add(hook.object, b.grain, hook.behaviour)
		}
	}

	var bodies, avatars time.Duration
	for _, row := range frame.Rows {
		switch b.system = row.System; {
		case row.System == PhaseCollision && row.Stage == collision.StageAvatars:
			avatars += row.Duration
		case row.System == PhaseCollision && row.Stage != collision.StageIndex && row.Stage != "":
			bodies += row.Duration
		case row.Stage != "":
		case row.System == PhaseKinematics:
			b.shareEvenly(row, kinematics, b.kinematics)
		case row.System == PhasePerception || row.System == PhaseDirty:
			b.shareEvenly(row, movers, b.kinematics, b.bodies)
		}
	}
	if b.system = PhaseCollision; bodies > 0 {
		first, step := b.points(bodies)
		b.region.collision.SampleBodies(first, step, b.pick)
	}
	if avatars > 0 {
		first, step := b.points(avatars)
		b.region.collision.SampleAvatars(first, step, b.pick)
	}
}

// points places the points within a cost, as shares of it.
func (b *blamer) points(cost time.Duration) (first, step float64) {
	return float64(rand.N(b.grain)) / float64(cost), float64(b.grain) / float64(cost)
}

// shareEvenly charges the count rows of some filters for their part of what a system visited.
func (b *blamer) shareEvenly(row profile.Row, count int, filters ...*ecs.Filter) {
	if count == 0 || row.Duration == 0 {
		return
	}
	first, step := b.points(row.Duration)
	visited := float64(max(row.Entities, count))
	next, passed := first*visited, 0
	for _, filter := range filters {
		for table := range filter.Tables {
			for ; next < float64(passed+table.Len()); next += step * visited {
				b.pick(table.Entities()[int(next)-passed])
			}
			passed += table.Len()
		}
	}
}

// add takes only what is at hand. Owners and parcels are found by whoever reads the profile.
func (b *blamer) add(o Object, cost time.Duration, behaviour string) {
	if o.IsZero() || len(b.frame.Samples) >= b.limit {
		return
	}
	sample := profile.Sample{ID: o.id, Cost: cost, System: b.system, Behaviour: behaviour}
	if h := o.header(); h != nil {
		if sample.Template = h.template; h.named {
			sample.Name = h.name
		}
		if o.HasBody() {
			sample.Content, sample.Position = *o.region.content.Get(o.entity), o.Position()
		}
	}
	b.frame.Samples = append(b.frame.Samples, sample)
}
