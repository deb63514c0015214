package region_test

import (
	"testing"

	"github.com/heartland-sim/heartland/region"
)

var steeringHome = vector{100, 100, 22}

func forEachWalker(t *testing.T, test func(*testing.T, *yard)) {
	for kind, create := range map[string]func(*yard){
		"kinematic": func(y *yard) { y.box("walker", steeringHome, metreCube, nil) },
		"body":      func(y *yard) { y.box("walker", steeringHome, metreCube, physicalKeys) },
		"avatar":    func(y *yard) { y.avatar("walker", vector{100, 100, yardGround}) },
	} {
		t.Run(kind, func(t *testing.T) {
			y := newYard(t, region.Config{})
			create(y)
			y.run(1)
			test(t, y)
		})
	}
}

func TestWanderRoamsNearHomeAtItsSpeed(t *testing.T) {
	forEachWalker(t, func(t *testing.T, y *yard) {
		y.set("walker", region.Values{"behaviours": {"wander": map[string]any{"speed": 2, "radius": 10}}})
		var travelled, farthest float32
		for range 60 * region.DefaultHz {
			before := y.at("walker")
			y.Step()
			travelled, farthest = travelled+y.at("walker").Sub(before).Len(), max(farthest, y.at("walker").Sub(steeringHome).Len())
		}
		if travelled < 95 || travelled > 121 || farthest < 5 || farthest > 10.5 {
			t.Errorf("in a minute it went %v m, up to %v m from home", travelled, farthest)
		}
		y.with("walker", region.Wander.Detach)
		y.run(1)
		stopped := y.at("walker")
		y.run(1)
		y.wantAt("walker", stopped, 0.01)
	})
}

func TestFollowKeepsItsDistanceAndWaits(t *testing.T) {
	forEachWalker(t, func(_ *testing.T, y *yard) {
		level := y.at("walker")[2]
		y.box("leader", vector{110, 100, level}, metreCube, nil)
		y.with("walker", func(o region.Object) error {
			return region.Follow.Attach(o, region.FollowState{Target: o.Scene().Named("leader").Ref(), Speed: 4, Distance: 2})
		})
		y.run(1)
		y.wantAt("walker", vector{104, 100, level}, 0.3)
		y.restart()
		y.run(3)
		y.wantAt("walker", vector{108, 100, level}, 0.1)
		y.with("leader", func(o region.Object) error { return o.SetPosition(vector{108, 120, level}) })
		y.run(1)
		y.with("leader", region.Object.Despawn)
		y.run(3)
		y.wantAt("walker", vector{108, 104, level}, 0.3)
	})
}

func TestPatrolVisitsItsPointsInTurn(t *testing.T) {
	points := []vector{{110, 100, 22}, {110, 110, 22}, {100, 110, 22}, {100, 100, 22}}
	forEachWalker(t, func(t *testing.T, y *yard) {
		y.with("walker", func(o region.Object) error {
			return region.Patrol.Attach(o, region.PatrolState{Points: points, Speed: 2})
		})
		visits := 0
		for beat := range 38 * region.DefaultHz {
			if y.Step(); beat == 100 {
				y.restart()
			}
			if y.at("walker").Sub(points[visits%len(points)]).Vec2().Len() < 0.5 {
				visits++
			}
		}
		if visits < 6 || visits > 7 { // friction takes about a tenth of a body's speed
			t.Errorf("it reached %d points, 10 m apart, in 38 s at 2 m/s", visits)
		}
	})
}
