package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
)

// tripleSize is the bytes of a packed point or triangle: three 16-bit numbers.
const tripleSize = 6

func triple(data []byte) (a, b, c uint16) {
	return binary.LittleEndian.Uint16(data), binary.LittleEndian.Uint16(data[2:]), binary.LittleEndian.Uint16(data[4:])
}

func (a *meshAsset) decodeMesh(name string) (*Mesh, error) {
	block, err := a.block(name)
	if err != nil {
		return nil, err
	}
	faces, _ := block.([]any)
	vertices, triangles := 0, 0
	for _, value := range faces {
		face, _ := value.(map[string]any)
		vertices += len(binaryOf(face, "Position")) / tripleSize
		triangles += len(binaryOf(face, "TriangleList")) / tripleSize
	}
	if len(faces) > maxAssetFaces || vertices > maxAssetVertices || triangles > maxAssetTriangles {
		return nil, fmt.Errorf("%d faces, %d vertices and %d triangles are over the limits of %d, %d and %d",
			len(faces), vertices, triangles, maxAssetFaces, maxAssetVertices, maxAssetTriangles)
	}
	b := newMeshBuilder(min(vertices, triangles))
	for number, value := range faces {
		face, _ := value.(map[string]any)
		if err := a.decodeFace(b, uint8(number), face); err != nil {
			return nil, fmt.Errorf("face %d: %w", number, err)
		}
	}
	if a.mirror != a.invert {
		b.mesh.turnInsideOut()
	}
	return b.mesh, nil
}

func binaryOf(members map[string]any, name string) []byte {
	data, _ := members[name].([]byte)
	return data
}

func (a *meshAsset) decodeFace(b meshBuilder, number uint8, face map[string]any) error {
	if absent, _ := face["NoGeometry"].(bool); absent {
		return nil
	}
	domain, _ := face["PositionDomain"].(map[string]any)
	points, err := a.decodePoints(binaryOf(face, "Position"), domain)
	if err != nil {
		return err
	}
	indices := make([]uint32, len(points))
	for i, p := range points {
		indices[i] = b.vertex(p)
	}
	for list := binaryOf(face, "TriangleList"); len(list) >= tripleSize; list = list[tripleSize:] {
		p, q, r := triple(list)
		if last := max(p, q, r); int(last) >= len(indices) {
			return fmt.Errorf("a triangle uses vertex %d of %d", last, len(indices))
		}
		b.triangle(number, indices[p], indices[q], indices[r])
	}
	return nil
}

// decodePoints spreads packed points between the Min and Max of domain.
func (a *meshAsset) decodePoints(data []byte, domain map[string]any) ([]vec.V, error) {
	low, lowOK := corner(domain["Min"], -0.5)
	high, highOK := corner(domain["Max"], 0.5)
	if !lowOK || !highOK {
		return nil, fmt.Errorf("the bounds are not three numbers within ±%d", maxAssetCoordinate)
	}
	if len(data)/tripleSize > maxAssetVertices {
		return nil, fmt.Errorf("there are over %d vertices", maxAssetVertices)
	}
	if a.mirror {
		low.X, high.X = -low.X, -high.X
	}
	step := high.Sub(low).Scale(1.0 / math.MaxUint16)
	points := make([]vec.V, len(data)/tripleSize)
	for i := range points {
		x, y, z := triple(data[i*tripleSize:])
		points[i] = low.Add(vec.V{X: step.X * float64(x), Y: step.Y * float64(y), Z: step.Z * float64(z)})
	}
	return points, nil
}

func corner(value any, absent float64) (vec.V, bool) {
	if value == nil {
		return vec.V{X: absent, Y: absent, Z: absent}, true
	}
	array, _ := value.([]any)
	var c [3]float64
	ok := len(array) >= len(c)
	for i := 0; ok && i < len(c); i++ {
		c[i], ok = array[i].(float64)
		ok = ok && math.Abs(c[i]) <= maxAssetCoordinate
	}
	return vec.V{X: c[0], Y: c[1], Z: c[2]}, ok
}

// hullPoints returns the points of the one hull around the whole, and of each hull in the list.
// Either may be empty.
func (a *meshAsset) hullPoints() (bounding []vec.V, list [][]vec.V, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("physics_convex: %w", err)
		}
	}()
	block, err := a.block("physics_convex")
	if err != nil {
		return nil, nil, err
	}
	members, _ := block.(map[string]any)
	if bounding, err = a.decodePoints(binaryOf(members, "BoundingVerts"), members); err != nil {
		return nil, nil, err
	}
	points, err := a.decodePoints(binaryOf(members, "Positions"), members)
	if err != nil {
		return nil, nil, err
	}
	counts := binaryOf(members, "HullList")
	if len(counts) > MaxPieces {
		return nil, nil, fmt.Errorf("%d hulls are over the limit of %d", len(counts), MaxPieces)
	}
	for _, stored := range counts {
		count := int(stored-1) + 1 // 0 stands for 256
		if count > len(points) {
			return nil, nil, errors.New("the hulls need more points than there are")
		}
		list, points = append(list, points[:count]), points[count:]
	}
	return bounding, list, nil
}
