package region

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// Searches go by the position of the root, and find spawned objects. They see every change
// made through an [Object] at once, and writes straight to the tables after the next perception phase.

// InBox appends the objects from low to high on every axis, in order of number.
func (s *Scene) InBox(low, high mgl32.Vec3, found []Object) []Object {
	r, start := s.owner(), len(found)
	r.candidates = append(r.perception.Near(low, high, r.candidates[:0]), r.displaced...)
	for _, e := range r.candidates {
		if at := r.tables.Position.Get(e); at != nil && r.tables.Spawned.Has(e) && r.headers.Has(e) &&
			at[0] >= low[0] && at[1] >= low[1] && at[2] >= low[2] && at[0] <= high[0] && at[1] <= high[1] && at[2] <= high[2] {
			found = append(found, r.object(e))
		}
	}
	slices.SortFunc(found[start:], func(a, b Object) int { return cmp.Compare(r.headers.Get(a.entity).key, r.headers.Get(b.entity).key) })
	return found[:start+len(slices.Compact(found[start:]))]
}

// InSphere appends the objects within a radius of a point, nearest first.
func (s *Scene) InSphere(centre mgl32.Vec3, radius float32, found []Object) []Object {
	start, reach := len(found), mgl32.Vec3{radius, radius, radius}
	found = s.InBox(centre.Sub(reach), centre.Add(reach), found)
	positions := s.region.tables.Position
	distanceSq := func(o Object) float32 {
		at := positions.Get(o.entity)
		x, y, z := at[0]-centre[0], at[1]-centre[1], at[2]-centre[2]
		return x*x + y*y + z*z
	}
	inside := slices.DeleteFunc(found[start:], func(o Object) bool { return distanceSq(o) > radius*radius })
	slices.SortStableFunc(inside, func(a, b Object) int { return cmp.Compare(distanceSq(a), distanceSq(b)) })
	return found[:start+len(inside)]
}

// Nearest appends up to count objects, nearest first, that accept takes. It may be nil.
func (s *Scene) Nearest(centre mgl32.Vec3, count int, accept func(Object) bool, found []Object) []Object {
	const everywhere = 4 * maxCoordinate
	start := len(found)
	for radius := float32(4); ; radius *= 2 {
		found = s.InSphere(centre, radius, found[:start])
		if accept != nil {
			found = found[:start+len(slices.DeleteFunc(found[start:], func(o Object) bool { return !accept(o) }))]
		}
		if len(found)-start >= count || radius > everywhere {
			return found[:min(len(found), start+max(count, 0))]
		}
		if radius > MaxSize { // little lies further out
			radius = everywhere
		}
	}
}

// Perceives reports whether another object was in this one's view at the last beat.
func (o Object) Perceives(other Object) bool {
	return o.Exists() && other.region == o.region && o.region.perception.Knows(o.entity, other.entity)
}
