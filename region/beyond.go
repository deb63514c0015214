package region

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// A region knows nothing of what its neighbours hold, so its host does the looking: it asks
// them what lies in sight of each lookout, and tells the lookouts what has changed.

// Distant is an object of another region, as it was when it was last looked at.
type Distant struct {
	ID, Region  uuid.UUID
	Label, Type string
	// Position is in the coordinates of the region that is told of it.
	Position, Velocity mgl32.Vec3
	// Distance is from the eye to its bounds.
	Distance float32
}

// Lookout is a spawned perceiver with a behaviour that has PerceiveBeyond.
type Lookout struct {
	ID    uuid.UUID
	Eye   mgl32.Vec3
	Sight float32
}

// Lookouts lists the region's lookouts.
func (s *Scene) Lookouts() (all []Lookout) {
	r := s.owner()
	for t := range r.lookouts.Tables {
		for _, e := range t.Entities() {
			all = append(all, Lookout{*r.tables.ID.Get(e), *r.tables.Position.Get(e), *r.tables.Sight.Get(e)})
		}
	}
	return all
}

// InSight lists the spawned objects whose bounds come within a radius of a point, nearest first.
// The point may lie outside the region.
func (s *Scene) InSight(eye mgl32.Vec3, radius float32) (all []Distant) {
	r, reach := s.owner(), mgl32.Vec3{radius, radius, radius}
	for _, e := range r.perception.Near(eye.Sub(reach), eye.Add(reach), nil) {
		o := r.object(e)
		if !o.Spawned() {
			continue
		}
		low, high := r.tables.Bounds.Get(e).World(o.Position(), o.Rotation())
		var gap mgl32.Vec3
		for axis := range gap {
			gap[axis] = max(low[axis]-eye[axis], eye[axis]-high[axis], 0)
		}
		if distance := gap.Len(); distance <= radius {
			all = append(all, Distant{o.id, r.config.ID, (*r.content.Get(e)).Name(), o.Type(), o.Position(), o.Velocity(), distance})
		}
	}
	slices.SortFunc(all, func(a, b Distant) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), compareIDs(a.ID, b.ID)) })
	return all
}

// Glimpse calls the PerceiveBeyond hook of each of the object's behaviours.
func (o Object) Glimpse(other Distant, entered bool) {
	if o.recorded() {
		defer o.note("Glimpse", other, entered)()
	}
	o.fire(hookBeyond, argument{distant: &other, flag: entered})
}
