package host_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/region"
)

func TestBehavioursSeeOverABorder(t *testing.T) {
	for _, hosts := range []int{1, 2} {
		var west, east *warehouse
		if hosts == 2 {
			west, east = twoHosts(t)
		} else {
			west = openGrid(t, host.Config{Layout: quarters[:2], Region: region.Config{Hz: 50}})
			east = west
		}
		news := make(chan string, 100)
		sentry := &region.Behaviour[struct{}]{Name: "sentry", PerceiveBeyond: func(_ region.Self, _ *struct{}, other region.Distant, entered bool) {
			news <- fmt.Sprint(other.Label, " ", entered, other.Position)
		}}
		west.must(west.Catalog().Add(sentry))
		put := func(w *warehouse, name, label string, x float32, more region.Values) (id uuid.UUID) {
			w.in(name, func(s *region.Scene) error {
				o, err := s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{"world": {"label": label, "position": mgl32.Vec3{x, 9, 30}}}})
				if id = o.ID(); err == nil {
					_, err = o.Set(more)
				}
				return err
			})
			return id
		}
		put(west, "SW", "guard", 250, region.Values{"world": {"type": "mob", "sight": 20}, "behaviours": {"sentry": true}})
		put(west, "SW", "own", 252, nil)
		near, far := put(east, "SE", "near", 10, nil), put(east, "SE", "far", 22, nil)
		west.Begin()
		east.Begin()
		expect := func(want string) {
			t.Helper()
			select {
			case got := <-news:
				if got != want {
					t.Fatalf("with %d hosts it heard %q, want %q", hosts, got, want)
				}
			case <-time.After(time.Minute):
				t.Fatalf("with %d hosts it never heard %q", hosts, want)
			}
		}
		move := func(id uuid.UUID, x float32) {
			_, err := east.Set(t.Context(), id, region.Values{"world": {"position": mgl32.Vec3{x, 9, 30}}})
			east.must(err)
		}
		expect("near true [266 9 30]")
		move(near, 22) // where the other has not entered, this does not leave
		move(far, 5)
		expect("far true [261 9 30]")
		move(near, 60)
		expect("near false [278 9 30]")
	}
}
