package region

import (
	"bytes"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/systems/collision"
	"github.com/heartland-sim/heartland/systems/component"
)

// geometries numbers the distinct shapes of a region's parts, and has each built, beside
// the heartbeat, when collision first wants it.
type geometries struct {
	numbers      map[geometryKey]uint32
	entries      []geometryEntry
	free, unused []uint32
	builds       int
	// faulty is the assets that have had their warning.
	faulty map[uuid.UUID]bool
}

type geometryKey struct {
	geometry.Key
	physics linkset.PhysicsShape
}

type geometryEntry struct {
	geometryKey
	parts int
	// latest is the number of the last build that it was part of, or 0 if it has never been wanted.
	latest int
}

func (g *geometries) shapeOf(p *linkset.Part) component.Shape {
	shape := component.Shape{Size: p.Scale}
	if !p.Collides() {
		return shape
	}
	key := geometry.KeyOf(p)
	switch x, y, z := p.Scale.Elem(); key.Primitive() {
	case geometry.Box:
		shape.Kind = component.ShapeBox
	case geometry.Cylinder:
		shape.Kind = component.ShapeCylinder
	case geometry.Sphere:
		if shape.Kind = component.ShapeEllipsoid; x == y && y == z {
			shape.Kind = component.ShapeSphere
		}
	default:
		shape.Kind, shape.Overhang = component.ShapeGeometry, collision.Overhang(key)
		shape.Geometry = g.number(geometryKey{key, p.PhysicsShape})
	}
	return shape
}

func (g *geometries) number(key geometryKey) uint32 {
	number, known := g.numbers[key]
	if !known {
		if g.numbers == nil {
			g.numbers, g.faulty = map[geometryKey]uint32{}, map[uuid.UUID]bool{}
		}
		if len(g.free) == 0 {
			g.free, g.entries = append(g.free, uint32(len(g.entries))), append(g.entries, geometryEntry{})
		}
		number, g.free = g.free[len(g.free)-1], g.free[:len(g.free)-1]
		g.numbers[key], g.entries[number] = number, geometryEntry{geometryKey: key}
	}
	g.entries[number].parts++
	return number
}

// release counts a part out. Unused shapes go at the next sweep, so that a linkset whose
// parts are made anew keeps those it had.
func (g *geometries) release(shape *component.Shape) {
	if shape.Kind == component.ShapeGeometry {
		if g.entries[shape.Geometry].parts--; g.entries[shape.Geometry].parts == 0 {
			g.unused = append(g.unused, shape.Geometry)
		}
	}
}

func (g *geometries) sweep(r *Region) {
	for _, number := range g.unused {
		if entry := &g.entries[number]; entry.parts == 0 {
			delete(g.numbers, entry.geometryKey)
			*entry, g.free = geometryEntry{parts: -1}, append(g.free, number)
			r.collision.Provide(number, nil)
		}
	}
	g.unused = g.unused[:0]
}

func (g *geometries) buildWanted(r *Region) {
	if wanted := r.collision.Wanted(); len(wanted) > 0 {
		inputs{r}.Build(slices.Clone(wanted))
	}
}

// rebuildFrom builds again the shapes whose assets have come or changed since the region had other files.
func (g *geometries) rebuildFrom(r *Region, before *fileSet) {
	var numbers []uint32
	for number, entry := range g.entries {
		if asset := entry.Asset(); entry.latest > 0 && !bytes.Equal(before.hashOf(asset), r.estate.files.hashOf(asset)) {
			delete(g.faulty, asset)
			numbers = append(numbers, uint32(number))
		}
	}
	if len(numbers) > 0 {
		inputs{r}.Build(numbers)
	}
}

// Build begins to build some shapes.
func (in inputs) Build(numbers []uint32) {
	if in.recorded() {
		defer in.note("Build", numbers)()
	}
	r, g := in.region, &in.region.geometries
	g.builds++
	keys, serial, open := make([]geometryKey, len(numbers)), g.builds, r.scene.Assets().Content
	for i, number := range numbers {
		keys[i], g.entries[number].latest = g.entries[number].geometryKey, serial
	}
	r.background(func() func() {
		built, faults := make([]*collision.Geometry, len(keys)), make([]error, len(keys))
		for i, key := range keys {
			var collider *geometry.Collider
			collider, faults[i] = geometry.NewCollider(key.Key, key.physics, open)
			built[i] = collision.Prepare(collider)
		}
		return func() {
			for i, number := range numbers {
				// The number may have gone to another shape meanwhile, or a later build have begun.
				if asset := keys[i].Asset(); g.entries[number].latest == serial {
					if faults[i] != nil && !g.faulty[asset] {
						g.faulty[asset] = true
						r.warn("a stand-in takes the place of a shape", "asset", asset, "cause", faults[i])
					}
					in.Provide(number, imprint.Share(built[i]))
				}
			}
		}
	})
}

// Provide hands a built shape to collision.
func (in inputs) Provide(number uint32, built imprint.Shared[collision.Geometry]) {
	if in.recorded() {
		defer in.note("Provide", number, built)()
	}
	in.region.collision.Provide(number, built.Value)
}
