package dirty_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/dirty"
	"github.com/heartland-sim/heartland/systems/internal/stage"
	"github.com/heartland-sim/heartland/systems/kinematics"
)

type vector = mgl32.Vec3

type bench struct {
	*stage.Stage
	t      *testing.T
	mover  *kinematics.System
	system *dirty.System
}

func newBench(t *testing.T, workers int) *bench {
	s := stage.New(t, workers)
	return &bench{s, t, kinematics.New(s.Tables), dirty.New(s.Tables)}
}

func (b *bench) expect(want ...dirty.Change) {
	b.t.Helper()
	if b.Step(b.mover, b.system); !slices.Equal(b.system.Changes(), want) {
		b.t.Fatalf("tick %d lists %v, want %v", b.Tick.Number, b.system.Changes(), want)
	}
}

func change(e ecs.Entity, aspects dirty.Aspects) dirty.Change {
	return dirty.Change{Entity: e, Aspects: aspects}
}

func TestSteadyMotionSendsNothingNew(t *testing.T) {
	b := newBench(t, 1)
	straight := b.Move(b.Static(vector{10, 10, 30}), vector{2, 1, 0}, vector{1, 2, 3})
	curved := b.Move(b.Static(vector{10, 10, 30}), vector{2, 0, 1}, vector{})
	b.Acceleration.Add(curved, vector{0, 0.05, -0.03})
	b.expect(change(straight, dirty.Appeared), change(curved, dirty.Appeared))
	for range 1000 {
		b.expect()
	}
}

func TestThresholds(t *testing.T) {
	for name, c := range map[string]struct {
		nudge  func(b *bench, e ecs.Entity, by float32)
		within float32
	}{
		"position":     {func(b *bench, e ecs.Entity, by float32) { b.Position.Mut(e)[2] += by }, 0.05},
		"velocity":     {func(b *bench, e ecs.Entity, by float32) { b.Velocity.Mut(e)[1] += by }, 0.1},
		"spin":         {func(b *bench, e ecs.Entity, by float32) { b.AngularVelocity.Mut(e)[0] += by }, 0.002},
		"acceleration": {func(b *bench, e ecs.Entity, by float32) { b.Acceleration.Add(e, vector{by}) }, 0.1},
		"rotation": {func(b *bench, e ecs.Entity, by float32) {
			b.Rotation.Set(e, mgl32.QuatRotate(by, vector{0, 1, 0}))
		}, 0.004},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, 1)
			under, over := b.Move(b.Static(vector{}), vector{1}, vector{}), b.Move(b.Static(vector{}), vector{1}, vector{})
			b.Step(b.mover, b.system)
			c.nudge(b, under, c.within*0.9)
			c.nudge(b, over, c.within*1.1)
			b.expect(change(over, dirty.Moved))
		})
	}
}

func TestStoppingIsListedHoweverSlow(t *testing.T) {
	b := newBench(t, 1)
	e := b.Move(b.Static(vector{}), vector{0.01}, vector{})
	b.expect(change(e, dirty.Appeared))
	b.Velocity.Set(e, vector{})
	b.expect(change(e, dirty.Moved))
	b.expect()
	b.Kinematic.Remove(e)
	b.expect(change(e, dirty.Moved))
	b.expect()
}

func TestEachLinksetIsListedOnce(t *testing.T) {
	b := newBench(t, 1)
	e := b.Static(vector{})
	b.Position.Set(e, vector{1})
	b.expect(change(e, dirty.Appeared))
	b.Position.Set(e, vector{1.001})
	b.Rotation.Set(e, mgl32.QuatIdent())
	b.Bounds.Set(e, component.Bounds{})
	b.expect(change(e, dirty.Moved|dirty.Reshaped))

	b.Spawned.Remove(e)
	b.expect(change(e, dirty.Gone))
	b.Position.Set(e, vector{2})
	b.World.Destroy(b.Static(vector{}))
	b.expect()
	b.Spawned.Add(e)
	b.expect(change(e, dirty.Appeared))

	b.World.Destroy(e)
	successor := b.Static(vector{})
	b.expect(change(e, dirty.Gone), change(successor, dirty.Appeared))
	if successor.Index() != e.Index() {
		t.Error("the case needs a reused index")
	}
}

func TestOnlookerStaysWithinTolerance(t *testing.T) {
	type report struct {
		position, velocity, spin vector
		rotation                 mgl32.Quat
		tick                     uint64
	}
	b, random := newBench(t, 4), rand.New(rand.NewPCG(3, 4))
	jitter := func(size float32) vector {
		return vector{random.Float32() - 0.5, random.Float32() - 0.5, random.Float32() - 0.5}.Mul(size)
	}
	movers := make([]ecs.Entity, 4500)
	for i := range movers {
		movers[i] = b.Move(b.Static(jitter(500)), jitter(5), jitter(3))
	}
	reports, listed := map[ecs.Entity]report{}, 0
	for range 60 {
		for _, e := range movers[:3000] {
			b.Velocity.Set(e, b.Velocity.Get(e).Add(jitter(0.02)))
			b.AngularVelocity.Set(e, b.AngularVelocity.Get(e).Add(jitter(0.0005)))
		}
		b.Step(b.mover, b.system)
		for _, c := range b.system.Changes() {
			e := c.Entity
			reports[e] = report{*b.Position.Get(e), *b.Velocity.Get(e), *b.AngularVelocity.Get(e), *b.Rotation.Get(e), b.Tick.Number}
			listed++
		}
		for _, e := range movers {
			last := reports[e]
			seconds := float32(b.Tick.Number-last.tick) * b.Tick.Step
			off := last.position.Add(last.velocity.Mul(seconds)).Sub(*b.Position.Get(e)).Len()
			turned := mgl32.QuatRotate(last.spin.Len()*seconds, last.spin.Normalize()).Mul(last.rotation).Sub(*b.Rotation.Get(e)).Len()
			if off > 0.0501 || turned > 0.00201 {
				t.Fatalf("tick %d: the prediction is off by %v m and %v", b.Tick.Number, off, turned)
			}
		}
	}
	if updates := listed - len(movers); updates < 1000 || updates > 3000*60/10 {
		t.Errorf("%d updates for 3000 wavering movers in 60 ticks", updates)
	}
}
