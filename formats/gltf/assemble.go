package gltf

import (
	"fmt"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// zUpToYUp is a quarter turn about X: up becomes +Y and north becomes -Z.
var zUpToYUp = [4]float32{-math.Sqrt2 / 2, 0, 0, math.Sqrt2 / 2}

// plantColors is by face. A plant's texture entry says nothing of its look.
var plantColors = [...]color.NRGBA{{R: 58, G: 112, B: 52, A: 255}, {R: 104, G: 76, B: 50, A: 255}}

// assembler turns a Scene into a document, storing each shape, colour and mesh once.
type assembler struct {
	document
	options   Options
	shapes    map[geometry.Key][]shapeFace
	materials map[color.NRGBA]int
	meshes    map[tintedShape]*int
	warned    map[uuid.UUID]bool
}

type shapeFace struct {
	number    uint8
	primitive primitive
}

type tintedShape struct {
	key    geometry.Key
	colors string
}

func (s *Scene) assemble() *document {
	a := assembler{
		options:   s.options,
		shapes:    map[geometry.Key][]shapeFace{},
		materials: map[color.NRGBA]int{},
		meshes:    map[tintedShape]*int{},
		warned:    map[uuid.UUID]bool{},
	}
	a.Nodes = append(make([]node, 0, 1+len(s.objects)+len(s.parts)), node{Name: "Regions", Rotation: zUpToYUp})
	for _, g := range s.grounds {
		a.addChild(0, node{Name: "Terrain", Translation: g.offset, Mesh: a.plainMesh("terrain", g.surface(), groundColor)})
	}
	for _, w := range s.waters {
		a.addChild(0, node{Name: "Water", Translation: w.corner, Scale: w.size, Mesh: a.plainMesh("water", &waterSurface, waterColor)})
	}
	meshes := make([]*int, len(s.looks))
	for i, l := range s.looks {
		meshes[i] = a.lookMesh(l)
	}
	parts := s.parts
	for _, o := range s.objects {
		if o.parts == 1 {
			a.addChild(0, o.node(parts[0].scale, meshes[parts[0].look]))
		} else {
			// The root part is a child too, since the others must not inherit its scale.
			parent := a.addChild(0, o.node(mgl32.Vec3{}, nil))
			for _, p := range parts[:o.parts] {
				a.addChild(parent, p.node(p.scale, meshes[p.look]))
			}
		}
		parts = parts[o.parts:]
	}
	return &a.document
}

func (p *placement) node(scale mgl32.Vec3, mesh *int) node {
	n := node{Name: p.name, Mesh: mesh, Translation: p.position, Scale: scale}
	if q := p.rotation; q.V != (mgl32.Vec3{}) {
		n.Rotation = [4]float32{q.V[0], q.V[1], q.V[2], q.W}
	}
	return n
}

func (a *assembler) addChild(parent int, n node) int {
	index := len(a.Nodes)
	a.Nodes = append(a.Nodes, n)
	a.Nodes[parent].Children = append(a.Nodes[parent].Children, index)
	return index
}

func (a *assembler) addMesh(name string, primitives ...primitive) *int {
	a.Meshes = append(a.Meshes, mesh{name, primitives})
	return new(len(a.Meshes) - 1)
}

func (a *assembler) plainMesh(name string, s *geometry.Surface, tint color.NRGBA) *int {
	p := a.addSurface(s)
	p.Material = a.material(tint)
	return a.addMesh(name, p)
}

// lookMesh returns nil for a shape that has no area.
func (a *assembler) lookMesh(l look) *int {
	faces, kind := a.shape(l.key), l.key.Shape().Kind()
	if len(faces) == 0 {
		return nil
	}
	primitives, colors := make([]primitive, len(faces)), make([]byte, 0, 4*len(faces))
	for i, face := range faces {
		tint := geometry.FaceColor(l.textureEntry, face.number)
		if kind == linkset.KindTree || kind == linkset.KindGrass {
			tint = plantColors[face.number]
		}
		colors = append(colors, tint.R, tint.G, tint.B, tint.A)
		primitives[i] = face.primitive
		primitives[i].Material = a.material(tint)
	}
	tinted := tintedShape{l.key, string(colors)}
	if a.meshes[tinted] == nil {
		a.meshes[tinted] = a.addMesh(kind.String(), primitives...)
	}
	return a.meshes[tinted]
}

func (a *assembler) shape(key geometry.Key) []shapeFace {
	faces, known := a.shapes[key]
	if known {
		return faces
	}
	triangles, err := geometry.Tessellate(key, a.options.Detail, a.options.Open)
	if err != nil && !a.warned[key.Asset()] {
		a.warned[key.Asset()] = true
		a.options.Warn(err)
	}
	for _, surface := range triangles.Surfaces() {
		faces = append(faces, shapeFace{surface.Face, a.addSurface(&surface)})
	}
	a.shapes[key] = faces
	return faces
}

func (a *assembler) material(tint color.NRGBA) int {
	index, known := a.materials[tint]
	if known {
		return index
	}
	m := material{Name: fmt.Sprintf("#%02x%02x%02x%02x", tint.R, tint.G, tint.B, tint.A)}
	m.PBR.BaseColor = [4]float32{linear(tint.R), linear(tint.G), linear(tint.B), float32(tint.A) / 255}
	if tint.A < 255 {
		m.AlphaMode = "BLEND"
	}
	a.materials[tint] = len(a.Materials)
	a.Materials = append(a.Materials, m)
	return len(a.Materials) - 1
}

// linear undoes the sRGB curve, since glTF's colour factors are linear.
func linear(channel uint8) float32 {
	v := float64(channel) / 255
	if v <= 0.04045 {
		return float32(v / 12.92)
	}
	return float32(math.Pow((v+0.055)/1.055, 2.4))
}
