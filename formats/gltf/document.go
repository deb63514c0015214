package gltf

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry"
)

// Numbers from the glTF specification.
const (
	typeUint16    = 5123
	typeUint32    = 5125
	typeFloat     = 5126
	targetVertex  = 34962
	targetIndices = 34963
)

// document is the JSON of a file, which may hold no empty array, and the data that it describes.
type document struct {
	Asset struct {
		Version   string `json:"version"`
		Generator string `json:"generator"`
	} `json:"asset"`
	Scene  int `json:"scene"`
	Scenes [1]struct {
		Nodes [1]int `json:"nodes"`
	} `json:"scenes"`
	Nodes       []node       `json:"nodes"`
	Meshes      []mesh       `json:"meshes,omitempty"`
	Materials   []material   `json:"materials,omitempty"`
	Accessors   []accessor   `json:"accessors,omitempty"`
	BufferViews []bufferView `json:"bufferViews,omitempty"`
	Buffers     []buffer     `json:"buffers,omitempty"`

	// blocks has the bytes of each buffer view, padded to a multiple of four.
	blocks [][]byte
	size   int64
}

type node struct {
	Name        string     `json:"name,omitempty"`
	Mesh        *int       `json:"mesh,omitempty"`
	Translation mgl32.Vec3 `json:"translation,omitzero"`
	Rotation    [4]float32 `json:"rotation,omitzero"`
	Scale       mgl32.Vec3 `json:"scale,omitzero"`
	Children    []int      `json:"children,omitempty"`
}

type mesh struct {
	Name       string      `json:"name"`
	Primitives []primitive `json:"primitives"`
}

type primitive struct {
	Attributes struct {
		Position int `json:"POSITION"`
		Normal   int `json:"NORMAL"`
	} `json:"attributes"`
	Indices  int `json:"indices"`
	Material int `json:"material"`
}

type material struct {
	Name string `json:"name"`
	PBR  struct {
		BaseColor [4]float32 `json:"baseColorFactor"`
		Metallic  float32    `json:"metallicFactor"`
	} `json:"pbrMetallicRoughness"`
	AlphaMode string `json:"alphaMode,omitempty"`
}

type accessor struct {
	BufferView    int    `json:"bufferView"`
	ComponentType int    `json:"componentType"`
	Count         int    `json:"count"`
	Type          string `json:"type"`
	// Readers compare the bounds with the data exactly, so they are written with every digit.
	Min []float64 `json:"min,omitempty"`
	Max []float64 `json:"max,omitempty"`
}

type bufferView struct {
	Buffer     int   `json:"buffer"`
	ByteOffset int64 `json:"byteOffset"`
	ByteLength int   `json:"byteLength"`
	Target     int   `json:"target"`
}

type buffer struct {
	ByteLength int64 `json:"byteLength"`
}

func (d *document) addAccessor(a accessor, target int, data []byte) int {
	a.BufferView = len(d.BufferViews)
	d.BufferViews = append(d.BufferViews, bufferView{ByteOffset: d.size, ByteLength: len(data), Target: target})
	data = pad(data, 0)
	d.blocks, d.size = append(d.blocks, data), d.size+int64(len(data))
	d.Accessors = append(d.Accessors, a)
	return len(d.Accessors) - 1
}

func pad(data []byte, filler byte) []byte {
	for len(data)%4 != 0 {
		data = append(data, filler)
	}
	return data
}

func (d *document) addVectors(vectors []mgl32.Vec3, bounded bool) int {
	data := make([]byte, 0, 12*len(vectors))
	low, high := vectors[0], vectors[0]
	for _, v := range vectors {
		for i, c := range v {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(c))
			low[i], high[i] = min(low[i], c), max(high[i], c)
		}
	}
	a := accessor{ComponentType: typeFloat, Count: len(vectors), Type: "VEC3"}
	for i := 0; bounded && i < 3; i++ {
		a.Min, a.Max = append(a.Min, float64(low[i])), append(a.Max, float64(high[i]))
	}
	return d.addAccessor(a, targetVertex, data)
}

// addSurface stores the vertices and triangles of a primitive, which has no material yet.
func (d *document) addSurface(s *geometry.Surface) primitive {
	var p primitive
	p.Attributes.Position, p.Attributes.Normal = d.addVectors(s.Positions, true), d.addVectors(s.Normals, false)
	a, width := accessor{ComponentType: typeUint32, Count: 3 * len(s.Triangles), Type: "SCALAR"}, 4
	// Index 65535 is reserved.
	if len(s.Positions) <= math.MaxUint16 {
		a.ComponentType, width = typeUint16, 2
	}
	data := slices.Grow([]byte(nil), a.Count*width+4)
	for _, t := range s.Triangles {
		for _, index := range t {
			data = binary.LittleEndian.AppendUint32(data, index)[:len(data)+width]
		}
	}
	p.Indices = d.addAccessor(a, targetIndices, data)
	return p
}

func (d *document) json() ([]byte, error) {
	d.Asset.Version, d.Asset.Generator = "2.0", "Heartland"
	if d.size > 0 {
		d.Buffers = []buffer{{d.size}}
	}
	return json.Marshal(d)
}
