package api

import (
	"cmp"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/collision"
)

// queryFilter is the keys that every query takes.
type queryFilter struct {
	Ignore                         property.Ref
	NoTerrain, NoAvatars, Phantoms bool
}

func (f queryFilter) in(s *region.Scene) collision.Filter {
	return collision.Filter{Ignore: s.Resolve(f.Ignore).Entity(), NoTerrain: f.NoTerrain, NoAvatars: f.NoAvatars, Phantoms: f.Phantoms}
}

// probeBody is a shape at a pose.
type probeBody struct {
	queryFilter
	Shape          string
	Size, Position *mgl32.Vec3
	Rotation       mgl32.Quat
}

func (b probeBody) probe() (collision.Probe, error) {
	if err := cmp.Or(required("size", b.Size), required("position", b.Position)); err != nil {
		return collision.Probe{}, err
	}
	return region.NewProbe(b.Shape, *b.Size, *b.Position, b.Rotation)
}

func hitView(hit region.Hit) object {
	view := object{"object": nil, "part": nil, "point": hit.Point, "normal": hit.Normal, "distance": hit.Distance}
	if !hit.Object.IsZero() {
		view["object"], view["part"] = hit.Object.ID(), hit.Part
	}
	return view
}

func firstHit(hit region.Hit, found bool, err error) (any, error) {
	if !found {
		return object{"hit": nil}, err
	}
	return object{"hit": hitView(hit)}, err
}

func castRay(c *call) (any, error) {
	var body struct {
		queryFilter
		From, To *mgl32.Vec3
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if err := cmp.Or(required("from", body.From), required("to", body.To)); err != nil {
		return nil, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) { return firstHit(s.Ray(*body.From, *body.To, body.in(s))) })
}

func sweep(c *call) (any, error) {
	var body struct {
		probeBody
		To *mgl32.Vec3
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	probe, err := body.probe()
	if err := cmp.Or(err, required("to", body.To)); err != nil {
		return nil, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) { return firstHit(s.Sweep(probe, *body.To, body.in(s))) })
}

func overlap(c *call) (any, error) {
	var body probeBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	probe, err := body.probe()
	if err != nil {
		return nil, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) {
		hits, err := s.Overlap(probe, body.in(s))
		views := []object{}
		for _, hit := range hits[:min(len(hits), maxPage)] {
			views = append(views, hitView(hit))
		}
		return object{"hits": views, "total": len(hits)}, err
	})
}

func push(c *call) (any, error) {
	var body struct {
		Impulse, Angular mgl32.Vec3
		At               *mgl32.Vec3
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.At != nil && body.Angular != (mgl32.Vec3{}) {
		return nil, property.Errorf("angular", "cannot go with at")
	}
	return verb(hosting.Loading, func(o region.Object) error {
		if body.At != nil {
			return o.PushAt(body.Impulse, *body.At)
		}
		return o.Push(body.Impulse, body.Angular)
	})(c)
}

func moveTo(c *call) (any, error) {
	var body struct {
		Position *mgl32.Vec3
		Seconds  float32
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if err := required("position", body.Position); err != nil {
		return nil, err
	}
	if body.Seconds < 0.05 || body.Seconds > 1e7 {
		return nil, property.Errorf("seconds", "must be from 0.05 to 1e7")
	}
	duration := time.Duration(math.Ceil(float64(body.Seconds) * float64(time.Second)))
	return verb(hosting.Loading, func(o region.Object) error { return o.MoveTo(*body.Position, duration) })(c)
}
