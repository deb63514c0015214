package collision

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
)

// yard is a small place where everything is edited at random, in every way that a caller may.
type yard struct {
	*scene
	random *rand.Rand
	kinds  []prim
	all    []ecs.Entity
	open   map[[3]any]bool // the pairs that have started and not ended
}

func (y *yard) between(low, high float32) float32 { return low + (high-low)*y.random.Float32() }

func (y *yard) point() v3 {
	return v3{y.between(0, 8), y.between(100, 108), y.between(level, level+4)}
}

func (y *yard) prim() prim {
	return y.kinds[y.random.IntN(len(y.kinds))].sized(y.between(0.2, 3), y.between(0.2, 3), y.between(0.2, 2))
}

// recast gives a linkset a state at random, whatever it had.
func (y *yard) recast(e ecs.Entity) {
	y.World.Strip(e, y.Position, y.Rotation, y.Bounds, y.Spawned, y.ReportsContacts)
	state := y.random.IntN(8)
	if y.random.IntN(5) > 0 && state != 0 {
		y.Solid.Add(e)
	}
	if state > 1 {
		y.Velocity.Add(e, v3{})
		y.AngularVelocity.Add(e, v3{})
	}
	switch state {
	case 0:
		y.Trigger.Add(e)
	case 1:
	case 2:
		y.Kinematic.Add(e)
	case 3:
		y.Avatar.Add(e, component.Avatar{})
		y.Footing.Add(e, component.Footing{})
		y.Awake.Add(e)
	case 4:
		y.Body.Add(e, component.Body{GravityScale: 1})
		y.Asleep.Add(e)
	default:
		y.Body.Add(e, component.Body{GravityScale: 1})
		y.Awake.Add(e)
	}
}

func (y *yard) edit() {
	slot := y.random.IntN(len(y.all))
	switch e := y.all[slot]; y.random.IntN(10) {
	case 0:
		y.World.Destroy(e)
		y.add(slot)
	case 1, 2:
		y.recast(e)
	case 3:
		if y.Spawned.Remove(e); y.random.IntN(3) > 0 {
			y.Spawned.Add(e)
		}
	case 4:
		for part := range y.PartOf.Children(e) {
			y.Shape.Set(part, y.prim().Shape)
		}
		y.Refit(e)
	case 5:
		y.Position.Set(e, y.point())
		y.Rotation.Set(e, randomRotation(y.random))
	case 6:
		y.Velocity.Set(e, randomRotation(y.random).V.Mul(3))
		y.AngularVelocity.Set(e, randomRotation(y.random).V)
	case 7:
		y.Avatar.Set(e, component.Avatar{Direction: mgl32.Vec2{y.between(-1, 1), y.between(-1, 1)}, Gait: component.Gait(y.random.IntN(3)), Jump: true})
	case 8:
		y.must(y.system.SetHeights(y.random.IntN(8), 100+y.random.IntN(8), 1, 1, []float32{y.between(level-1, level+1)}))
	case 9:
		if !y.ReportsContacts.Remove(e) {
			y.ReportsContacts.Add(e)
		}
	}
}

func (y *yard) add(slot int) {
	y.all[slot] = y.spawn(y.point(), []prim{y.prim(), y.prim().at(1, 0, 0)}[:1+y.random.IntN(2)], y.ReportsContacts)
	y.recast(y.all[slot])
}

func (y *yard) checkEvents() {
	toggle := func(pair [3]any, starts bool) {
		if y.open[pair] == starts {
			y.tb.Fatalf("tick %d: %v has starts=%v twice over", y.tick.Number, pair, starts)
		}
		if y.open[pair] = true; !starts {
			delete(y.open, pair)
		}
	}
	for _, c := range y.system.Contacts() {
		toggle([3]any{c.A, c.B, "contact"}, c.Started)
	}
	for _, v := range y.system.Visits() {
		toggle([3]any{v.Visitor, v.Trigger, "visit"}, v.Entered)
	}
	for pair := range y.open {
		if a, b := pair[0].(ecs.Entity), pair[1].(ecs.Entity); !y.Spawned.Has(a) || !b.IsZero() && !y.Spawned.Has(b) {
			y.tb.Fatalf("tick %d: %v outlives one of its sides", y.tick.Number, pair)
		}
	}
}

func (y *yard) checkIndex() {
	x := &y.system.index
	var states [walking + 1]int
	for id, p := range x.proxies {
		if states[p.state]++; p.state != absent && (x.find(p.entity) != int32(id) || !y.Spawned.Has(p.entity) ||
			!p.state.lends() && (p.state == asleep) != y.Asleep.Has(p.entity)) {
			y.tb.Fatalf("tick %d: proxy %+v is stale: %v", y.tick.Number, p, y.World.Inspect(p.entity))
		}
	}
	got := [...]int{x.statics.Len(), x.triggers.Len(), x.sleepers.Len(), states[kinematic], states[awake] + states[asleep] + states[walking]}
	want := [...]int{x.isStatic.Count(), x.isTrigger.Count(), states[asleep], x.isKinematic.Count(), x.isBody.Count() + x.isAvatar.Count()}
	if got != want {
		y.tb.Fatalf("tick %d: the index counts %v, want %v", y.tick.Number, got, want)
	}
}

func TestRandomEditsLeaveNothingStale(t *testing.T) {
	seeds := uint64(3)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		var hashes []uint64
		for _, workers := range []int{1, 2} {
			s := newScene(t, options{workers: workers, hz: []int{11, 3, 120}[seed%3]})
			y := yard{s, rand.New(rand.NewPCG(seed, 3)), s.assortment(), make([]ecs.Entity, 16), map[[3]any]bool{}}
			for slot := range y.all {
				y.add(slot)
			}
			events := fnv.New64a()
			for n := range 200 {
				for i := y.random.IntN(5); i > 0 && n%50 < 30; i-- {
					y.edit()
				}
				y.withheld = y.random.IntN(2) == 0
				y.step()
				y.checkEvents()
				y.checkIndex()
				y.wantSane(slices.DeleteFunc(slices.Clone(y.all), func(e ecs.Entity) bool { return !y.Velocity.Has(e) || y.clearance(e) < 0 }))
				fmt.Fprint(events, y.system.Contacts(), y.system.Visits())
			}
			hashes = append(hashes, y.World.Hash()^events.Sum64())
		}
		if hashes[0] != hashes[1] {
			t.Errorf("seed %d: the hashes are %x", seed, hashes)
		}
	}
}
