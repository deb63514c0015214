// Package gltf writes regions as binary glTF 2.0 (.glb): terrain, water and linksets, with names
// and the colours of faces. Textures are not written.
//
// Everything hangs from one root node that turns Z-up into glTF's Y-up, so the nodes below it keep
// region coordinates. Parts of the same shape share their vertices, and those that also have the
// same colours share a mesh.
package gltf

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Options configure a Scene. The zero value is usable.
type Options struct {
	// Open opens mesh assets. It is called only during WriteTo, so assets may arrive after the
	// linksets that use them. Unset, meshes get stand-ins.
	Open geometry.Opener
	// Warn is told once of each asset that gets a stand-in, and of each linkset, terrain or water
	// with numbers that glTF cannot hold. It is called on the caller's goroutine. Unset, nobody is told.
	Warn func(error)
	// Detail is the level of detail, by default the highest.
	Detail geometry.Detail
}

// Scene collects content in any order and then writes it. An offset is added to positions: it is
// the south-west corner of a region among others, in metres. A Scene is not safe for concurrent use.
type Scene struct {
	options Options
	objects []object
	parts   []part
	looks   []look
	lookIDs map[look]int
	grounds []ground
	waters  []water
}

// look is all that decides a part's mesh.
type look struct {
	key          geometry.Key
	textureEntry string
}

type placement struct {
	name     string
	position mgl32.Vec3
	rotation mgl32.Quat
}

// object is a linkset. Its parts follow those of the object before it.
type object struct {
	placement
	parts int
}

type part struct {
	placement
	scale mgl32.Vec3
	look  int
}

// NewScene returns an empty scene.
func NewScene(options Options) *Scene {
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	return &Scene{options: options, lookIDs: map[look]int{}}
}

// AddLinkset adds a node named after the linkset, with a child for each part if it has several. It
// keeps no reference to l, and passes over one that is not in the world. A position that is not
// finite becomes zero, and a size that is not positive and finite becomes a millimetre.
func (s *Scene) AddLinkset(offset mgl32.Vec3, l *linkset.Linkset) {
	if l.Despawned || len(l.Parts) == 0 {
		return
	}
	var fix mender
	s.objects = append(s.objects, object{placement{l.Name(), fix.position(l.Position.Add(offset)), fix.rotation(l.Rotation)}, len(l.Parts)})
	for i := range l.Parts {
		p := &l.Parts[i]
		at := placement{p.Name, fix.position(p.Offset), fix.rotation(p.Rotation)}
		s.parts = append(s.parts, part{at, fix.scale(p.Scale), s.lookID(look{geometry.KeyOf(p), p.TextureEntry})})
	}
	if fix.needed {
		s.options.Warn(fmt.Errorf("linkset %s %q has a position, rotation or size that had to be replaced", l.ID, l.Name()))
	}
}

func (s *Scene) lookID(l look) int {
	id, known := s.lookIDs[l]
	if !known {
		id = len(s.looks)
		s.looks, s.lookIDs[l] = append(s.looks, l), id
	}
	return id
}

// AddTerrain adds a node named "Terrain". The heightmap must not change until the scene is written.
// One with over 2048 samples on a side is thinned to that, and a height that is not finite becomes zero.
func (s *Scene) AddTerrain(offset mgl32.Vec3, heights *terrain.Heightmap) {
	if heights == nil || heights.Width <= 0 || heights.Height <= 0 {
		return
	}
	var fix mender
	s.grounds = append(s.grounds, ground{fix.position(offset), heights})
	for _, height := range heights.Samples {
		fix.number(height)
	}
	if fix.needed {
		s.options.Warn(fmt.Errorf("the terrain at %v has heights that had to be replaced by zero", offset))
	}
}

// AddWater adds a translucent sheet named "Water" over a region of the given size in metres.
func (s *Scene) AddWater(offset mgl32.Vec3, sizeX, sizeY int, level float32) {
	var fix mender
	s.waters = append(s.waters, water{
		fix.position(offset.Add(mgl32.Vec3{0, 0, level})), fix.scale(mgl32.Vec3{float32(sizeX), float32(sizeY), 1}),
	})
	if fix.needed {
		s.options.Warn(fmt.Errorf("the water at %v has a level or size that had to be replaced", offset))
	}
}

// mender replaces the numbers that JSON cannot spell or viewers cannot invert.
type mender struct{ needed bool }

const (
	maxMagnitude = 1e9
	leastSize    = 1e-6
	mendedSize   = 0.001
)

func (m *mender) number(v float32) float32 {
	if v >= -maxMagnitude && v <= maxMagnitude {
		return v
	}
	m.needed = true
	return 0
}

func (m *mender) position(v mgl32.Vec3) mgl32.Vec3 {
	return mgl32.Vec3{m.number(v[0]), m.number(v[1]), m.number(v[2])}
}

func (m *mender) scale(v mgl32.Vec3) mgl32.Vec3 {
	for i, size := range v {
		if m.number(size) < leastSize {
			v[i], m.needed = mendedSize, true
		}
	}
	return v
}

func (m *mender) rotation(q mgl32.Quat) mgl32.Quat {
	length := math.Sqrt(float64(q.W*q.W + q.V.Dot(q.V)))
	if length > leastSize && length < maxMagnitude {
		unit := func(v float32) float32 { return float32(float64(v) / length) }
		return mgl32.Quat{W: unit(q.W), V: mgl32.Vec3{unit(q.V[0]), unit(q.V[1]), unit(q.V[2])}}
	}
	m.needed = true
	return mgl32.QuatIdent()
}
