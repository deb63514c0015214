package perception

import (
	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// An object's bounds stay within objectSlack of its anchor, and an eye within eyeSlack of
// its own. Seeing as far as r plus both slacks between anchors therefore misses nothing
// within r, and reaches at most r plus twice both slacks, which is 1.25 r + 16.
const objectSlack = 6

func eyeSlack(radius float32) float32 { return 2 + radius/8 }

// leashShare keeps a little of each slack back for rounding.
const leashShare = 0.98

// outline is where an object is anchored.
type outline struct {
	bounds     vec.Box
	visibility float32
}

// viewpoint is where a perceiver is anchored.
type viewpoint struct {
	at            vec.V3
	radius, slack float32
}

// What is absent is anchored out of all reach, which spares the inner loops a branch.
var (
	noOutline   = outline{bounds: vec.Around(vec.Splat(1e17), vec.V3{})}
	noViewpoint = viewpoint{at: vec.Splat(-1e17)}
)

// sees converts each product, or a fused multiply-add would part it from the vector kernels.
func (v *viewpoint) sees(o *outline) bool {
	low, high, reach := o.bounds.Min, o.bounds.Max, max(v.radius, o.visibility)+v.slack
	x, y, z := gap(low.X, high.X, v.at.X), gap(low.Y, high.Y, v.at.Y), gap(low.Z, high.Z, v.at.Z)
	return float32(x*x)+float32(y*y)+float32(z*z) <= reach*reach
}

func gap(low, high, at float32) float32 { return max(low-at, at-high, 0) }

// A viewpoint can see an outline only if their extents overlap.
func (v *viewpoint) extent() vec.Box { return vec.Around(v.at, vec.Splat(v.radius+v.slack)) }
func (o *outline) extent() vec.Box   { return o.bounds.Grow(o.visibility) }

type object struct {
	outline
	entity ecs.Entity
	pass   uint64
}

// eye has the same was and now, except during the run that changes it.
type eye struct {
	was, now viewpoint
	entity   ecs.Entity
	pass     uint64
}

type objectChange struct {
	was, now outline
	entity   ecs.Entity
	// row is its place in its table, while a scan has it in hand.
	id, row int32
}

// anchorAfresh brings both anchors of an entity up to date, whatever happened to it.
func (s *System) anchorAfresh(e ecs.Entity) {
	if !s.spawned.Matches(e) {
		s.drop(e)
		return
	}
	if _, listed := s.roster.find(e); !listed {
		s.roster.add(e)
	}
	s.anchorObject(e)
	s.anchorEye(e)
}

func (s *System) anchorObject(e ecs.Entity) {
	c := s.tables
	change := objectChange{entity: e}
	if !s.recall(&change) {
		return
	}
	var tied leash
	change.now, tied = anchorAt(vec.From(*c.Position.Get(e)), vec.FromQuat(*c.Rotation.Get(e)), c.Bounds.Get(e), c.Visibility.Get(e))
	s.strays.objectLeash.Set(e, tied)
	s.moveObject(&change)
}

// recall fills in an object's id and last anchor, unless it has been anchored in this run already.
func (s *System) recall(change *objectChange) bool {
	change.id, _ = s.roster.find(change.entity)
	known := s.objects.Value(change.id)
	if known == nil {
		change.was = noOutline
		return true
	}
	change.was = known.outline
	return known.pass != s.pass
}

func anchorAt(position vec.V3, rotation vec.Quat, bounds *component.Bounds, visibility *float32) (outline, leash) {
	centre, half := vec.From(bounds.Center), vec.From(bounds.Half)
	now := outline{bounds: vec.Enclosing(position.Add(rotation.Rotate(centre)), rotation, half)}
	if visibility != nil {
		now.visibility = max(*visibility, 0)
	}
	return now, leashAt(position, rotation, centre.Abs().Add(half).Len())
}

func (s *System) moveObject(change *objectChange) {
	s.objects.Put(change.id, change.now.extent(), object{change.now, change.entity, s.pass})
	s.objectChanges = append(s.objectChanges, *change)
}

func (s *System) anchorEye(e ecs.Entity) {
	now := noViewpoint
	if sight := s.tables.Sight.Get(e); sight != nil {
		radius := max(*sight, 0)
		now = viewpoint{vec.From(*s.tables.Position.Get(e)), radius, objectSlack + eyeSlack(radius)}
		s.strays.eyeLeash.Set(e, now.at)
	}
	id, _ := s.roster.find(e)
	s.moveEye(id, e, now)
}

// moveEye indexes an eye over both its views until settle, so that objects which change
// in the same run find it from either.
func (s *System) moveEye(id int32, e ecs.Entity, now viewpoint) {
	was := noViewpoint
	if known := s.eyes.Value(id); known != nil {
		if known.pass == s.pass {
			return
		}
		was = known.now
	}
	extent := now.extent()
	switch {
	case was == now:
		return
	case now == noViewpoint:
		extent = was.extent()
	case was != noViewpoint:
		extent = extent.Union(was.extent())
	}
	s.eyes.Put(id, extent, eye{was, now, e, s.pass})
	s.eyeChanges = append(s.eyeChanges, id)
}

func (s *System) drop(e ecs.Entity) {
	id, listed := s.roster.find(e)
	if !listed {
		return
	}
	s.roster.unlist(e)
	s.objectChanges = append(s.objectChanges, objectChange{s.objects.Value(id).outline, noOutline, e, id, 0})
	s.objects.Remove(id)
	s.moveEye(id, e, noViewpoint)
}

// settle makes the new anchors the only ones.
func (s *System) settle() {
	for _, id := range s.eyeChanges {
		if e := *s.eyes.Value(id); e.now == noViewpoint {
			s.eyes.Remove(id)
		} else {
			e.was = e.now
			s.eyes.Put(id, e.now.extent(), e)
		}
	}
	for i := range s.objectChanges {
		if change := &s.objectChanges[i]; change.now == noOutline {
			s.roster.release(change.id)
		}
	}
}
