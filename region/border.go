package region

import (
	"errors"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

const (
	// A root is handed over once it is this many metres past an edge, so one that sways on the
	// line stays where it is. One that cannot go on is put as far inside.
	crossingMargin = 0.5
	// An avatar is handed over as its centre passes an edge, and may not go back for a moment.
	avatarDwell = 500 * time.Millisecond
	// refusalDwell is how long an edge stays closed to what the region there has refused.
	refusalDwell = 2 * time.Second
)

// Neighbour is a region that takes what passes an edge into it.
type Neighbour struct {
	ID, Host                   uuid.UUID
	CellX, CellY, SizeX, SizeY int
}

// border hands over what passes the region's edges.
type border struct {
	ledger
	listeners listeners[Crossing]
	guards    []func(*Handover) error
}

// SetNeighbours opens the edges to some regions, and closes the rest.
func (s *Scene) SetNeighbours(neighbours []Neighbour) {
	if s.recorded() {
		defer s.note("SetNeighbours", neighbours)()
	}
	s.owner().border.neighbours = slices.Clone(neighbours)
}

// corner is a neighbour's south-west corner in this region's coordinates.
func (r *Region) corner(n *Neighbour) mgl32.Vec3 {
	return mgl32.Vec3{float32((n.CellX - r.config.CellX) * CellSize), float32((n.CellY - r.config.CellY) * CellSize)}
}

// neighbourAt is called by collision's workers too.
func (r *Region) neighbourAt(x, y float32) *Neighbour {
	for i := range r.border.neighbours {
		n := &r.border.neighbours[i]
		if corner := r.corner(n); x >= corner[0] && x < corner[0]+float32(n.SizeX) && y >= corner[1] && y < corner[1]+float32(n.SizeY) {
			return n
		}
	}
	return nil
}

func (r *Region) sides() mgl32.Vec2 {
	return mgl32.Vec2{float32(r.config.SizeX), float32(r.config.SizeY)}
}

// within moves a position that is outside the region to a little inside it.
func (r *Region) within(position mgl32.Vec3) mgl32.Vec3 {
	for axis, side := range r.sides() {
		if position[axis] < 0 {
			position[axis] = crossingMargin
		} else if position[axis] >= side {
			position[axis] = side - crossingMargin
		}
	}
	return position
}

// cross runs at the end of the collision phase.
func (b *border) cross(r *Region) {
	if len(b.neighbours) == 0 {
		return
	}
	beyond := r.collision.Beyond(crossingMargin)
	if len(beyond) == 0 {
		return
	}
	r.applyChanges() // or collision's queued ones would wake what is held
	for _, e := range beyond {
		if o := r.object(e); o.live() && !r.tables.Mount.Has(e) && !o.passEdge(r.neighbourAt(o.Position()[0], o.Position()[1])) {
			o.stopAtEdge()
		}
	}
}

// passEdge reports whether the object is on its way.
func (o Object) passEdge(n *Neighbour) bool {
	r := o.region
	if p := r.border.passports[o.id]; n == nil || p.barred == n.ID && r.clock < p.until {
		return false
	}
	_, err := o.dispatch(Handover{To: Destination{Region: n.ID, Host: n.Host}, Origin: r.corner(n), Edge: true})
	if errors.Is(err, ErrUnloaded) {
		for _, member := range o.company() {
			_ = member.Load() // for the next time that it comes to the edge
		}
	} else if err != nil {
		r.warn("an object cannot leave, and stays at the edge", "object", o.id, "cause", err)
		o.bar(n.ID, refusalDwell)
	}
	return err == nil
}

func (o Object) bar(region uuid.UUID, dwell time.Duration) {
	if r := o.region; o.Exists() {
		p := r.border.passports[o.id]
		p.barred, p.until = region, r.clock+dwell
		r.border.passports[o.id] = p
	}
}

// stopAtEdge does to an object what a closed edge does.
func (o Object) stopAtEdge() {
	r, c := o.region, o.region.tables
	if !o.live() || !o.HasBody() {
		return
	}
	if r.avatars.Has(o.entity) {
		o.stepBack()
		return
	} else if (*r.content.Get(o.entity)).Flags&linkset.FlagDieAtEdge != 0 {
		o.destroy()
		return
	}
	var falling mgl32.Vec3
	if c.Body.Has(o.entity) {
		falling[2] = o.Velocity()[2]
		c.AngularVelocity.Set(o.entity, mgl32.Vec3{})
	}
	c.Position.Set(o.entity, r.within(o.Position()))
	c.Velocity.Set(o.entity, falling)
	c.Acceleration.Set(o.entity, mgl32.Vec3{})
	r.moved(o)
}
