package api

import (
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/region"
)

const (
	maxShapeKeys = 256
	// An answer takes no more shapes once it has fullBatch bytes, or has read maxBatchAssets.
	fullBatch, maxBatchAssets = 2 << 20, 32
	// maxShapeTriangles is the most in one shape. A mesh with more is sent at a coarser level.
	maxShapeTriangles = 1 << 16
	// shapeGeneration is half of what the cache may hold, in bytes.
	shapeGeneration = 16 << 20
)

// wantedShape names an encoded shape. The region is set for a mesh, since another may not have the asset.
type wantedShape struct {
	key    geometry.Key
	detail geometry.Detail
	region uuid.UUID
}

// shapeCache forgets what has not been asked for in the time that it took to fill a generation.
type shapeCache struct {
	mutex      sync.Mutex
	young, old map[wantedShape][]byte
	size       int
}

// Shapes depend on nothing but their names, so the servers of a process can share these.
var (
	builtShapes shapeCache
	// shapeBuilder has one place, so that viewers cannot take the heartbeats' processors.
	shapeBuilder = make(chan struct{}, 1)
)

func (s *shapeCache) get(wanted wantedShape) []byte {
	s.mutex.Lock()
	young, old := s.young[wanted], s.old[wanted]
	s.mutex.Unlock()
	if young != nil || old == nil {
		return young
	}
	s.put(wanted, old)
	return old
}

func (s *shapeCache) put(wanted wantedShape, encoded []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.size += cap(encoded); s.young == nil || s.size > shapeGeneration {
		s.young, s.old, s.size = map[wantedShape][]byte{}, s.young, cap(encoded)
	}
	s.young[wanted] = encoded
}

func (c *call) wantedShapes(regionID uuid.UUID) ([]wantedShape, error) {
	var body struct {
		Keys   []string
		Detail int
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	} else if len(body.Keys) == 0 || len(body.Keys) > maxShapeKeys {
		return nil, property.Errorf("keys", "wants from 1 to %d shape keys", maxShapeKeys)
	} else if body.Detail < 0 || body.Detail > int(geometry.Lowest) {
		return nil, property.Errorf("detail", "wants a level from 0, the finest, to %d", geometry.Lowest)
	}
	all := make([]wantedShape, len(body.Keys))
	for i, text := range body.Keys {
		data, badHex := hex.DecodeString(text)
		key, badKey := stream.ReadShape(data)
		if badHex != nil || badKey != nil {
			return nil, property.Errorf(fmt.Sprintf("keys[%d]", i), "%.60q is not a shape key in hexadecimal", text)
		}
		if all[i] = (wantedShape{key: key, detail: geometry.Detail(body.Detail)}); key.Shape().Kind() == linkset.KindMesh {
			all[i].region = regionID
		}
	}
	return all, nil
}

func getGeometry(c *call) (any, error) {
	info, err := c.visitable()
	if err != nil {
		return nil, err
	}
	all, err := c.wantedShapes(info.ID)
	if err != nil {
		return nil, err
	}
	var assets archive.OpenAsset
	open := func(id uuid.UUID) (io.ReadCloser, error) {
		_, content, err := assets(id)
		return content, err
	}
	out, sent, read := appendWords(nil, shapesVersion, 0), 0, 0
	for ; sent < len(all) && len(out) < fullBatch && read < maxBatchAssets; sent++ {
		wanted := all[sent]
		encoded := builtShapes.get(wanted)
		if encoded == nil && wanted.region != uuid.Nil {
			if read++; assets == nil {
				if assets, err = borrow(c, (*region.Scene).Assets); err != nil {
					return nil, err
				}
			}
		}
		if encoded == nil {
			select {
			case shapeBuilder <- struct{}{}:
				encoded = buildShape(wanted, open)
			case <-c.Context().Done():
				return nil, c.Context().Err()
			}
		}
		out = append(out, encoded...)
	}
	little.PutUint32(out[4:], uint32(sent))
	return c.sendBytes(out)
}

// buildShape gives up the builder's place when it is done.
func buildShape(wanted wantedShape, open geometry.Opener) []byte {
	defer func() { <-shapeBuilder }()
	mesh, replaced := geometry.Tessellate(wanted.key, wanted.detail, open)
	for detail := wanted.detail + 1; len(mesh.Triangles) > maxShapeTriangles; detail++ {
		if detail > geometry.Lowest {
			open = nil // which gives the stand-in
		}
		mesh, replaced = geometry.Tessellate(wanted.key, detail, open)
	}
	encoded := encodeShape(mesh.Surfaces(), replaced != nil)
	// An asset that is missing may yet be imported.
	if replaced == nil || wanted.region == uuid.Nil || open == nil {
		builtShapes.put(wanted, encoded)
	}
	return encoded
}

func encodeShape(surfaces []geometry.Surface, standIn bool) []byte {
	var flags, vertices, triangles int
	if standIn {
		flags = 1
	}
	for _, s := range surfaces {
		vertices, triangles = vertices+len(s.Positions), triangles+len(s.Triangles)
	}
	out := appendWords(make([]byte, 0, 12+16*vertices+12*triangles), flags, vertices, triangles)
	for _, s := range surfaces {
		for i, position := range s.Positions {
			for _, coordinate := range position {
				out = little.AppendUint32(out, math.Float32bits(coordinate))
			}
			for _, part := range s.Normals[i] {
				out = append(out, byte(int8(math.Round(float64(part)*127))))
			}
			out = append(out, s.Face)
		}
	}
	first := 0
	for _, s := range surfaces {
		for _, t := range s.Triangles {
			out = appendWords(out, first+int(t[0]), first+int(t[1]), first+int(t[2]))
		}
		first += len(s.Positions)
	}
	return out
}
