package collision

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

// shelf is two boxes asleep on a support, and a third far from them.
type shelf struct {
	*scene
	support, lower, upper, bystander ecs.Entity
}

func newShelf(t *testing.T, kinematic bool) shelf {
	s := shelf{scene: newScene(t, options{})}
	if kinematic {
		s.support = s.mover(v3{100, 100, 30}, v3{}, box(4, 4, 1))
	} else {
		s.support = s.static(v3{100, 100, 30}, box(4, 4, 1))
	}
	s.lower, s.upper = s.body(v3{100, 100, 31}, cube(1)), s.body(v3{100, 100, 32}, cube(1))
	s.bystander = s.body(v3{120, 100, level + 0.5}, cube(1))
	s.run(2)
	s.wantAsleep(true, s.lower, s.upper, s.bystander)
	return s
}

func TestWhatWakesASleeper(t *testing.T) {
	for name, c := range map[string]struct {
		act    func(s shelf)
		height float32 // where the upper box ends
	}{
		"support destroyed":    {func(s shelf) { s.World.Destroy(s.support) }, level + 1.5},
		"support despawned":    {func(s shelf) { s.Spawned.Remove(s.support) }, level + 1.5},
		"support made phantom": {func(s shelf) { s.Solid.Remove(s.support) }, level + 1.5},
		"support moved":        {func(s shelf) { s.Position.Set(s.support, v3{200, 100, 30}) }, level + 1.5},
		"support raised":       {func(s shelf) { s.Position.Set(s.support, v3{100, 100, 30.2}) }, 32.2},
		"support turned":       {func(s shelf) { s.Rotation.Set(s.support, mgl32.QuatRotate(1, v3{0, 0, 1})) }, 32},
		"support edited": {func(s shelf) {
			for part := range s.PartOf.Children(s.support) {
				s.Shape.Mut(part).Size[2] = 0.2
			}
			s.Refit(s.support)
		}, 31.6},
		"lower destroyed":    {func(s shelf) { s.World.Destroy(s.lower) }, 31},
		"lower made phantom": {func(s shelf) { s.Solid.Remove(s.lower) }, 31},
		"lower moved":        {func(s shelf) { s.Position.Set(s.lower, v3{50, 50, 25}) }, 31},
		"lower tagged awake": {func(s shelf) { s.Asleep.Remove(s.lower); s.Awake.Add(s.lower) }, 32},
		"upper thrown":       {func(s shelf) { s.Velocity.Set(s.upper, v3{8, 0, 4}) }, level + 0.5},
		"upper spun":         {func(s shelf) { s.AngularVelocity.Set(s.upper, v3{0, 0, 4}) }, 32},
		"gravity changed":    {func(s shelf) { s.Body.Set(s.upper, component.Body{GravityScale: 2}) }, 32},
		"static spawned":     {func(s shelf) { s.static(v3{100, 100, 30.4}, box(3, 3, 0.6)) }, 32.2},
		"mover spawned":      {func(s shelf) { s.mover(v3{100, 100, 30.4}, v3{}, box(3, 3, 0.6)) }, 32.2},
		"hit": {func(s shelf) {
			s.Velocity.Set(s.body(v3{100, 100, 33.5}, cube(0.5)), v3{0, 0, -12})
		}, 32},
	} {
		for _, kinematic := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				s := newShelf(t, kinematic)
				c.act(s)
				s.step()
				s.wantAsleep(false, s.upper)
				s.wantAsleep(true, s.bystander)
				s.run(8)
				s.wantAsleep(true, s.upper)
				s.near("height", s.at(s.upper)[2], c.height, 0.01)
			})
		}
	}
}

func TestSupportThatStartsToMoveWakesItsLoad(t *testing.T) {
	for _, speed := range []float32{-1, 0.01, 1} {
		s := newShelf(t, true)
		s.Velocity.Set(s.support, v3{0, 0, speed})
		s.run(3)
		s.wantAsleep(false, s.lower, s.upper)
		s.near("height", s.at(s.upper)[2], 32+3*speed, 0.01)
	}
}

func TestAcceleratingLiftCarriesItsLoad(t *testing.T) {
	s := newShelf(t, true)
	s.Acceleration.Add(s.support, v3{0, 0, 3})
	s.run(2)
	s.near("height", s.at(s.upper)[2], 32+6, 0.01)
}

func TestBodiesSleepOnAMoverThatStandsTurned(t *testing.T) {
	for n := range 20 {
		s := newShelf(t, true)
		s.Rotation.Set(s.support, mgl32.QuatRotate(0.37*float32(n), v3{0, 0, 1}))
		s.run(1)
		for range 11 {
			s.step()
			s.wantAsleep(true, s.lower, s.upper)
		}
	}
}

func TestMoverPutIntoASleeperWakesIt(t *testing.T) {
	for _, velocity := range []v3{{}, {0.1, 0, 0}} {
		s := newShelf(t, false)
		e := s.mover(v3{10, 10, 100}, velocity, cube(1))
		s.run(1)
		s.Position.Set(e, v3{100.8, 100, 32})
		s.step()
		s.wantAsleep(false, s.upper)
	}
}

func TestSleepersAreLeftAlone(t *testing.T) {
	s := newShelf(t, false)
	s.mover(v3{90, 101.5, 32}, v3{4, 0, 0}, cube(1))
	s.AngularVelocity.Set(s.mover(v3{100, 100, 33}, v3{}, box(8, 1, 0.5)), v3{0, 0, 1})
	s.Solid.Remove(s.mover(v3{90, 100, 32}, v3{4, 0, 0}, cube(1)))
	s.Velocity.Set(s.upper, v3{}) // as a standing bot's is
	written := ecs.NewTracker(ecs.NewFilter(s.World, ecs.With(s.Body)), s.Position, s.Rotation, s.Velocity, s.Awake)
	written.Drain()
	s.run(5)
	if changed := written.Drain(); len(changed) > 0 {
		t.Errorf("sleepers %v were written", changed)
	}
	if s.velocity(s.lower) != (v3{}) || s.system.Stats() != (Stats{}) {
		t.Errorf("a sleeper moves at %v, and the stats are %+v", s.velocity(s.lower), s.system.Stats())
	}
}

func TestBodiesLoadedAsleepStayAsleepUntilDisturbed(t *testing.T) {
	s := newScene(t, options{})
	support := s.static(v3{100, 100, 30}, box(4, 4, 1))
	e := s.body(v3{100, 100, 31}, cube(1))
	s.Awake.Remove(e)
	s.Asleep.Add(e)
	s.step()
	s.wantAsleep(true, e)
	s.World.Destroy(support)
	s.run(3)
	s.near("height", s.clearance(e), 0.5, 0.005)
}

func TestRollingBallComesToRest(t *testing.T) {
	s := newScene(t, options{})
	e := s.body(v3{100, 100, level + 0.25}, ball(0.5))
	s.Velocity.Set(e, v3{1, 0, 0})
	s.run(15)
	s.wantAsleep(true, e)
}

func TestStatsCountWhatTouches(t *testing.T) {
	s := newShelf(t, false)
	s.Velocity.Set(s.upper, v3{0.1, 0, 0})
	s.step()
	if got := s.system.Stats(); got.AwakeBodies != 2 || got.Pairs != 2 || got.Contacts != 2 || got.WorstPenetration > 0.005 {
		t.Errorf("the stats are %+v, want two bodies, pairs and contacts", got)
	}
}
