package collision

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func started(a, b ecs.Entity) string { return fmt.Sprint(a, b, true) }
func ended(a, b ecs.Entity) string   { return fmt.Sprint(a, b, false) }

// wantEvents runs for some seconds and returns the contacts of that time.
func (s *scene) wantEvents(seconds float32, want ...string) (contacts []Contact) {
	s.tb.Helper()
	var got []string
	for range int(seconds / s.tick.Step) {
		s.step()
		for _, c := range s.system.Contacts() {
			got, contacts = append(got, fmt.Sprint(c.A, c.B, c.Started)), append(contacts, c)
		}
		for _, v := range s.system.Visits() {
			got = append(got, fmt.Sprint(v.Trigger, v.Visitor, v.Entered))
		}
	}
	if !slices.Equal(got, want) {
		s.tb.Fatalf("events %q, want %q", got, want)
	}
	return contacts
}

func (s *scene) trigger(at v3, prims ...prim) ecs.Entity {
	e := s.spawn(at, prims, s.Trigger)
	s.Solid.Remove(e)
	return e
}

var terrain ecs.Entity

func TestContactLastsThroughSleepAndEndsWithEitherSide(t *testing.T) {
	s := newScene(t, options{})
	shelf, e := s.static(v3{100, 100, 25}, box(4, 4, 1)), s.body(v3{100, 100, 28}, ball(1))
	s.body(v3{50, 50, 22}, cube(1))
	s.ReportsContacts.Add(e)
	hit := s.wantEvents(3, started(shelf, e))[0]
	s.wantAsleep(true, e)
	s.near("closing speed", hit.Speed, float32(math.Sqrt(2*gravity*2)), 0.2)
	s.near("error of the point", hit.Point.Sub(v3{100, 100, 25.5}).Len(), 0, 0.01)
	s.near("normal", hit.Normal[2], -1, 1e-4)

	s.Velocity.Set(e, v3{0.1})
	s.wantEvents(2)
	s.World.Destroy(shelf)
	s.wantEvents(3, ended(shelf, e), started(e, terrain))
	s.wantAsleep(true, e)
	s.World.Destroy(e)
	s.wantEvents(1, ended(e, terrain))
}

func TestStaticReportsWhatStrikesIt(t *testing.T) {
	s := newScene(t, options{})
	wall := s.static(v3{100, 100, 22}, box(1, 8, 4).made(0, 1))
	s.ReportsContacts.Add(wall)
	e := s.floater(v3{90, 100, 22}, v3{30}, ball(0.5).made(0, 1))
	s.wantEvents(1, started(wall, e), ended(wall, e))
	walker := s.avatar(v3{103, 100, level})
	s.steer(walker, -1, 0)
	s.near("the avatar's closing speed", s.wantEvents(2, started(wall, walker))[0].Speed, 3.15, 0.01)
	s.steer(walker, 1, 0)
	s.wantEvents(1, ended(wall, walker))
}

func TestStackReportsOncePerPair(t *testing.T) {
	s := newScene(t, options{})
	low, high := s.body(v3{100, 100, 20.5}, cube(1)), s.body(v3{100, 100, 22}, cube(1), cube(1).at(0.2, 0, 0))
	s.run(3)
	s.ReportsContacts.Add(high)
	s.wantEvents(3, started(low, high))
	s.Position.Set(high, v3{110, 100, 400})
	s.wantEvents(1, ended(low, high))
}

func TestTriggers(t *testing.T) {
	s := newScene(t, options{})
	zone := s.trigger(v3{100, 100, 21}, box(4, 4, 2))
	e := s.body(v3{100, 100, 25}, cube(1))
	s.wantEvents(3, started(zone, e))
	s.wantAsleep(true, e)
	s.Position.Set(zone, v3{101, 100, 21})
	s.wantEvents(1)
	s.Position.Set(zone, v3{110, 100, 21})
	s.wantEvents(1, ended(zone, e))
	s.Position.Set(zone, v3{100, 100, 21})
	s.wantEvents(1, started(zone, e))
	s.wantAsleep(true, e)
	s.World.Destroy(e)
	s.wantEvents(1, ended(zone, e))

	walker := s.avatar(v3{95, 100, level})
	s.steer(walker, 1, 0)
	s.wantEvents(1.5, started(zone, walker))
	s.steer(walker, 0, 0)
	s.wantEvents(2)
	s.World.Destroy(zone)
	s.wantEvents(1, ended(zone, walker))
}

func TestFastBallTripsAThinTriggerButNotItsHole(t *testing.T) {
	s := newScene(t, options{})
	ring := s.trigger(v3{100, 100, 50}, s.primOf(linkset.KindBox, 0.5).sized(8, 8, 0.05).turned(90, v3{0, 1}))
	s.floater(v3{50, 100, 50}, v3{100}, ball(0.1))
	e := s.floater(v3{50, 103, 50}, v3{100}, ball(0.1))
	s.wantEvents(1, started(ring, e), ended(ring, e))
}
