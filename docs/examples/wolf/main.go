// Command wolf is a whole heartland host with one plug-in: a combat namespace, and a wolf
// that chases what it perceives. Stop it and run it again, and the hunt goes on.
//
//	go run ./docs/examples/wolf run --data wolf-data --bots 0
package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/region"
)

// Combat is a namespace. Its keys are health and damage.
type Combat struct {
	Health int `heartland:"health"`
	Damage int `heartland:"damage"`
}

var combat = &region.Namespace[Combat]{Name: "combat", Needs: []string{"world"}, Default: Combat{Health: 30}}

// Hunt is what a hunter remembers, also across restarts.
type Hunt struct {
	Prey  property.Ref `heartland:"prey"`
	Kills int          `heartland:"kills"`
}

var hunter = &region.Behaviour[Hunt]{
	Name: "hunter",
	Create: func(self region.Self, _ *Hunt) {
		self.SubscribeTick()
		self.Every("bite", time.Second)
	},
	Perceive: func(self region.Self, hunt *Hunt, other region.Object, entered bool) {
		if entered && !self.Scene().Resolve(hunt.Prey).Spawned() && isPrey(other) {
			hunt.Prey = other.Ref()
		} else if !entered && other.Ref() == hunt.Prey {
			hunt.Prey = nextPrey(self)
		}
	},
	Tick: func(self region.Self, hunt *Hunt) {
		// Steering fails only for an object with no place in the world, and combat needs one.
		if prey := self.Scene().Resolve(hunt.Prey); prey.Spawned() {
			_ = self.Steer(prey.Position(), 5, 0)
		} else {
			_ = self.Halt()
		}
	},
	Timer: func(self region.Self, hunt *Hunt, _ string) {
		prey := self.Scene().Resolve(hunt.Prey)
		if !isPrey(prey) || prey.Position().Sub(self.Position()).Len() > 2 {
			return
		}
		combat.Mut(prey).Health -= combat.Get(self.Object).Damage
		if name := prey.Name(); combat.Get(prey).Health <= 0 && prey.ForceDelete() == nil {
			hunt.Kills++
			slog.Info("the wolf has eaten", "prey", name, "kills", hunt.Kills)
		}
	},
}

func isPrey(o region.Object) bool { return combat.Get(o) != nil && combat.Get(o).Damage == 0 }

func nextPrey(self region.Self) property.Ref {
	inView := func(o region.Object) bool { return isPrey(o) && self.Perceives(o) }
	for _, nearest := range self.Scene().Nearest(self.Position(), 1, inView, nil) {
		return nearest.Ref()
	}
	return property.Ref{}
}

var (
	wolf = region.Template{Name: "wolf", Values: region.Values{
		"world":      {"type": "mob", "label": "Wolf", "scale": mgl32.Vec3{1.2, 0.5, 0.8}, "sight": 100},
		"avatar":     {},
		"combat":     {"health": 80, "damage": 10},
		"behaviours": {"hunter": true},
	}}
	sheep = region.Template{Name: "sheep", Values: region.Values{
		"world":      {"type": "mob", "label": "Sheep", "scale": mgl32.Vec3{1, 0.6, 0.9}},
		"avatar":     {},
		"combat":     {},
		"behaviours": {"wander": property.Map{"speed": 1, "radius": 8}},
	}}
)

// populate puts out a wolf and its flock, the first time only.
func populate(s *region.Scene) error {
	if !s.Named("Fang").IsZero() {
		return nil
	}
	for i := range 9 {
		x, y := 100+6*float32(i), float32(188)
		spec := region.Spec{Template: sheep.Name, Persistent: true, Spawn: true, Overrides: region.Values{
			"world": {"position": mgl32.Vec3{x, y, s.GroundHeight(x, y) + 1}},
		}}
		if i == 0 {
			spec.Template, spec.Overrides["world"]["name"] = wolf.Name, "Fang"
		}
		if _, err := s.Generate(spec); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	host.Main(host.Plugin{
		Definitions: []region.Definition{combat, hunter, wolf, sheep},
		Ready:       func(ctx context.Context, h *host.Host) error { return h.Loaded()[0].Commit(ctx, populate) },
	})
}
