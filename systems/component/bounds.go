package component

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Bounds is a box in the linkset's frame that holds all its parts.
type Bounds struct {
	Center, Half mgl32.Vec3
}

// World returns the corners of the axis-aligned box that holds the bounds at a pose.
func (b Bounds) World(position mgl32.Vec3, rotation mgl32.Quat) (low, high mgl32.Vec3) {
	turn := vec.FromQuat(rotation)
	box := vec.Enclosing(vec.From(position).Add(turn.Rotate(vec.From(b.Center))), turn, vec.From(b.Half))
	return box.Min.Public(), box.Max.Public()
}

// Refit writes a linkset's Bounds from its parts. The write is also how systems
// learn that the parts changed.
func (t *Tables) Refit(linkset ecs.Entity) {
	var all vec.Box
	for part := range t.PartOf.Children(linkset) {
		local := t.Local.Get(part)
		half := vec.From(t.Shape.Get(part).Half())
		all = all.Union(vec.Enclosing(vec.From(local.Position), vec.FromQuat(local.Rotation), half))
	}
	t.Bounds.Set(linkset, Bounds{
		Center: all.Min.Add(all.Max).Scale(0.5).Public(),
		Half:   all.Max.Sub(all.Min).Scale(0.5).Public(),
	})
}
