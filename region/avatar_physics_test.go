package region_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

var goEast = region.Intent{Direction: mgl32.Vec2{1, 0}}

func TestAvatarPassesOpeningsAndNotWalls(t *testing.T) {
	y := newYard(t, region.Config{})
	// Turned so that its hole, 4 m square, runs east with its floor just above the ground.
	y.add("arch", vector{50, 50, 23.1}, hollowBox(vector{5, 5, 1}))
	y.set("arch", region.Values{"world": {"rotation": mgl32.QuatRotate(math.Pi/2, vector{0, 1, 0})}})
	curtain := linkset.Box(vector{0.2, 4, 4})
	curtain.Offset, curtain.PhysicsShape = vector{0, 4, 0}, linkset.PhysicsNone
	y.add("wall", vector{50, 70, 23}, linkset.Box(vector{1, 4, 4}), curtain)
	y.add("convex", vector{50, 90, 23.1}, hollowBox(vector{5, 5, 1}))
	y.set("convex", region.Values{"world": {"rotation": mgl32.QuatRotate(math.Pi/2, vector{0, 1, 0})}, "physics": {"shape_type": "convex"}})
	lanes := map[float32]bool{50: true, 52.25: false, 74: true, 70: false, 90: false}
	for lane := range lanes {
		y.avatar(fmt.Sprint(lane), vector{46, lane, yardGround})
		y.intend(fmt.Sprint(lane), goEast)
	}
	y.run(3)
	for lane, passes := range lanes {
		if got := y.at(fmt.Sprint(lane)); passes && got[0] < 54 || !passes && (got[0] < 49 || got[0] > 49.5) {
			t.Errorf("the avatar in lane %v is at %v", lane, got)
		}
	}
}

func TestAvatarClimbsStairsAndRidesALift(t *testing.T) {
	y := newYard(t, region.Config{})
	for i := range 8 {
		y.box(fmt.Sprint("step ", i), vector{50 + 0.4*float32(i), 50, yardGround + 0.25*float32(i) + 0.125}, vector{0.4, 3, 0.25}, nil)
	}
	y.box("lift", vector{56, 50, 22.9}, vector{6, 6, 0.2}, nil)
	y.avatar("ann", vector{48, 50, yardGround})
	y.intend("ann", goEast)
	y.run(2.5)
	y.intend("ann", region.Intent{})
	y.run(0.5)
	aboard := y.at("ann")
	y.wantAt("ann", vector{55.5, 50, 23 + yardStanding}, 0.6)
	y.with("lift", func(o region.Object) error { return o.MoveTo(o.Position().Add(vector{3, 0, 10}), 4*time.Second) })
	y.run(2)
	y.restart()
	y.run(3)
	y.wantAt("ann", aboard.Add(vector{3, 0, 10}), 0.15)
}

func TestAvatarRunsJumpsAndFlies(t *testing.T) {
	y := newYard(t, region.Config{})
	start := vector{50, 50, yardGround + yardStanding}
	y.avatar("ann", vector{50, 50, yardGround})
	y.run(1)
	y.intend("ann", region.Intent{Jump: true})
	y.run(0.55)
	y.wantAt("ann", start.Add(vector{2: 1.5}), 0.1)
	y.run(2)
	y.wantAt("ann", start, 0.05)
	y.intend("ann", region.Intent{Direction: mgl32.Vec2{0, 1}, Gait: region.Run})
	y.run(2)
	y.wantAt("ann", start.Add(vector{0, 10.24, 0}), 0.1)
	y.intend("ann", region.Intent{Direction: goEast.Direction, Climb: 1, Gait: region.Fly})
	y.run(1)
	aloft := start.Add(vector{12.6, 10.24, 16.4})
	y.wantAt("ann", aloft, 0.2)
	y.restart()
	y.run(2)
	y.wantAt("ann", aloft, 0.2)
}

func TestSitterRidesWithItsItemAcrossARestart(t *testing.T) {
	y := newYard(t, region.Config{})
	chair, details := linkset.Box(metreCube), linkset.DefaultDetails()
	details.SitTargetPosition = vector{0, 0, 0.6}
	chair.Offset, chair.Cold = vector{2, 0, 0}, details.Record()
	y.add("cart", vector{50, 50, 30}, linkset.Box(metreCube), chair)
	y.avatar("ann", vector{40, 50, yardGround})
	y.avatar("bob", vector{42, 50, yardGround})
	y.box("hat", vector{1, 1, 1}, metreCube, nil)
	edit(t, y.Region, func(s *region.Scene) {
		ann, cart := s.Named("ann"), s.Named("cart")
		check(t, errors.Join(ann.Hold(s.Named("hat"), true), ann.Sit(cart)))
		check(t, cart.Play(region.Once, region.Frame{Move: vector{8, 0, 0}, Turn: mgl32.QuatRotate(math.Pi/2, vector{0, 0, 1}), Seconds: 4}))
		if err := s.Named("bob").Sit(cart); !errors.Is(err, region.ErrConflict) {
			t.Errorf("sitting on a taken seat: %v", err)
		}
	})
	wantBoth := func(at vector, slack float32) {
		t.Helper()
		y.wantAt("ann", at, slack)
		y.wantAt("hat", y.at("ann"), 0.001)
	}
	y.wantAt("ann", vector{52, 50, 31}, 0.01)
	y.run(2)
	wantBoth(vector{54 + math.Sqrt2, 50 + math.Sqrt2, 31}, 0.01)
	y.restart()
	y.run(3)
	wantBoth(vector{58, 52, 31}, 0.01)
	y.with("ann", region.Object.Stand)
	y.run(2)
	wantBoth(vector{58, 52, 30.5 + yardStanding}, 0.05)

	y.with("ann", func(o region.Object) error { return o.Sit(o.Scene().Named("cart")) })
	y.with("cart", region.Object.ForceDelete)
	y.run(3)
	wantBoth(vector{58, 52, yardGround + yardStanding}, 0.05)
}
