package collision

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/bvh"
	"github.com/heartland-sim/heartland/systems/internal/shape"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// Filter narrows a query. The zero Filter finds all that is solid, and the terrain.
type Filter struct {
	// Ignore is a linkset or an avatar to leave out.
	Ignore               ecs.Entity
	NoTerrain, NoAvatars bool
	// Phantoms adds the linksets that are not solid, triggers among them.
	Phantoms bool
}

// Hit is what a query found.
type Hit struct {
	// Linkset is zero for the terrain, and may be an avatar.
	Linkset ecs.Entity
	// Part counts the linkset's children from 0.
	Part int
	// Normal points out of what was hit.
	Point, Normal mgl32.Vec3
	// Distance is how far the ray or the probe went.
	Distance float32
}

// Probe is a shape to sweep or overlap: any kind but ShapeNone and ShapeGeometry. Its
// size is held to the limits of a part's.
type Probe struct {
	Kind           component.ShapeKind
	Size, Position mgl32.Vec3
	// Rotation may be zero for none.
	Rotation mgl32.Quat
}

// Ray finds the first surface between two points. It does not hit a convex part, or the
// ground, that it starts in.
//
// Like every query it sees all writes so far. It fails with ErrPending, or with
// ErrOutOfRange for a point more than 100 km out.
func (s *System) Ray(from, to mgl32.Vec3, filter Filter) (hit Hit, found bool, err error) {
	q := query{System: s, filter: filter, ray: true}
	return q.first(Probe{Kind: component.ShapeSphere, Position: from}, to)
}

// Sweep finds the first thing that a probe meets as it moves in a straight line to a
// point. What it overlaps at the start is met at a distance of 0.
func (s *System) Sweep(probe Probe, to mgl32.Vec3, filter Filter) (hit Hit, found bool, err error) {
	q := query{System: s, filter: filter}
	return q.first(probe, to)
}

// Overlap appends one Hit for the terrain and for each linkset that a probe overlaps,
// with the first such part, in a repeatable order. After an error it has appended nothing.
func (s *System) Overlap(probe Probe, filter Filter, hits []Hit) ([]Hit, error) {
	q, before := query{System: s, filter: filter}, len(hits)
	if err := q.aim(probe, probe.Position); err != nil {
		return hits, err
	}
	q.search(func(e ecs.Entity, part int, m shape.Meeting) bool {
		hits = append(hits, q.hit(e, part, m))
		return false
	})
	if q.unknownAt <= 1 {
		return hits[:before], ErrPending
	}
	slices.SortStableFunc(hits[before:], func(a, b Hit) int { return cmp.Compare(a.Linkset.Index(), b.Linkset.Index()) })
	return hits, nil
}

// query works relative to its origin.
type query struct {
	*System
	filter       Filter
	ray          bool
	probe        shape.Solid
	origin, move vec.V3
	path         bvh.Path // in the region
	// unknownAt is the least share of the move at which geometry was missing.
	unknownAt float32
}

func (q *query) aim(probe Probe, to mgl32.Vec3) error {
	q.origin, q.move, q.unknownAt = vec.From(probe.Position), vec.From(to).Sub(vec.From(probe.Position)), 2
	size, rotation := vec.From(probe.Size), vec.FromQuat(probe.Rotation)
	if !q.origin.Within(maxCoordinate) || !vec.From(to).Within(maxCoordinate) || !size.Within(maxFinite) ||
		!(rotation.Dot(rotation) < maxFinite) || !setForm(&q.probe, probe.Kind, boundedV3(size, component.MinSize, component.MaxSize)) {
		return ErrOutOfRange
	}
	q.probe.Axes.SetRotation(unitRotation(rotation))
	q.path = bvh.NewPath(vec.Around(q.origin, q.probe.Extent()).Grow(contactMargin), q.move)
	return nil
}

func (q *query) first(probe Probe, to mgl32.Vec3) (hit Hit, found bool, err error) {
	if err := q.aim(probe, to); err != nil {
		return Hit{}, false, err
	}
	q.search(func(e ecs.Entity, part int, m shape.Meeting) bool {
		if !found || m.Share < q.path.Limit || m.Share == q.path.Limit && e.Index() < hit.Linkset.Index() {
			hit, found, q.path.Limit = q.hit(e, part, m), true, m.Share
		}
		return true
	})
	if q.unknownAt <= q.path.Limit {
		return Hit{}, false, ErrPending
	}
	return hit, found, nil
}

func (q *query) hit(e ecs.Entity, part int, m shape.Meeting) Hit {
	return Hit{e, part, q.origin.Add(m.Point).Public(), m.Normal.Public(), m.Share * q.move.Len()}
}

// report is told of a meeting, and returns whether the linkset's other parts are of interest.
type report func(e ecs.Entity, part int, m shape.Meeting) bool

func (q *query) search(found report) {
	if !q.filter.NoTerrain {
		if m, met := q.meetGround(); met {
			found(ecs.Entity{}, 0, m)
		}
	}
	for _, solid := range [...]bool{true, false} {
		if solid || q.filter.Phantoms {
			f := q.updatedFinder(solid)
			f.forest.Cast(&q.path, func(item *bvh.Item) {
				if e := f.entities[item.ID]; e != q.filter.Ignore {
					q.searchLinkset(e, found)
				}
			})
		}
	}
}

func (q *query) meetGround() (shape.Meeting, bool) {
	if !q.ray {
		return q.scratch[0].ground.Sweep(q.ground, &q.probe, q.origin, q.move)
	}
	m, met := q.ground.Cast(q.origin, q.move)
	m.Point = q.move.Scale(m.Share)
	return m, met
}

func (q *query) searchLinkset(e ecs.Entity, found report) {
	t := q.tables
	var frame collider
	frame.setPose(q.pose(e))
	offset := frame.root.Sub(q.origin)
	if avatar := t.Avatar.Get(e); avatar != nil {
		capsule := capsuleOf(avatar)
		capsule.Center = offset
		if m, met := q.meet(&capsule); met && !q.filter.NoAvatars {
			found(e, 0, m)
		}
		return
	}
	asSurface, number := t.Solid.Has(e) && !t.Body.Has(e), -1
	var p source
	solid := shape.Solid{Axes: shape.Upright}
	for child := range t.PartOf.Children(e) {
		if number++; !q.read(child, &p) {
			continue
		}
		for i := range p.count(asSurface) {
			piece := p.solid(i, asSurface)
			frame.place(&piece, offset, &solid)
			if box := solid.Bounds().From(q.origin.Neg()); !q.path.Meets(&box) {
				continue
			}
			if !p.pending {
				if m, met := q.meet(&solid); met && !found(e, number, m) {
					return
				}
			} else if m, met := shape.Meet(&q.probe, &solid, q.move); met {
				q.library.want(p.geometry)
				q.unknownAt = min(q.unknownAt, m.Share)
			}
		}
	}
}

func (q *query) meet(solid *shape.Solid) (shape.Meeting, bool) {
	if q.ray {
		return solid.Cast(vec.V3{}, q.move)
	}
	return shape.Meet(&q.probe, solid, q.move)
}
