package geometry

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zlib"

	"github.com/heartland-sim/heartland/formats/geometry/internal/llsd"
)

// Limits on a mesh asset. Package llsd bounds nesting and the count of values.
const (
	maxAssetSize       = 32 << 20
	maxBlockSize       = 32 << 20 // unpacked
	maxAssetFaces      = 64
	maxAssetVertices   = 1 << 20 // in one block
	maxAssetTriangles  = 1 << 20 // in one block
	maxAssetCoordinate = 1024
)

// meshAsset is a header that locates compressed blocks. Each is unpacked only when it is needed.
type meshAsset struct {
	header map[string]any
	body   []byte
	// mirror negates X, and invert swaps inside and outside.
	mirror, invert bool
}

func openMeshAsset(key Key, open Opener) (*meshAsset, error) {
	if open == nil {
		return nil, fs.ErrNotExist
	}
	file, err := open(key.asset)
	if err != nil {
		return nil, err
	}
	data, err := readAtMost(file, maxAssetSize)
	if err != nil {
		return nil, err
	}
	value, body, err := llsd.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("header: %w", err)
	}
	header, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the header is not a map")
	}
	flags := key.shape.SculptType
	return &meshAsset{header, body, flags&sculptMirror != 0, flags&sculptInvert != 0}, nil
}

// readAtMost closes r.
func readAtMost(r io.ReadCloser, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if closing := r.Close(); err == nil {
		err = closing
	}
	if err == nil && int64(len(data)) > limit {
		err = fmt.Errorf("the data is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

// block returns nil if the asset has none of that name.
func (a *meshAsset) block(name string) (any, error) {
	entry, _ := a.header[name].(map[string]any)
	offset, _ := entry["offset"].(float64)
	size, _ := entry["size"].(float64)
	if offset < 0 || size <= 0 {
		return nil, nil
	}
	if inside := offset+size <= float64(len(a.body)); !inside {
		return nil, errors.New("the block lies beyond the end of the asset")
	}
	packed, err := zlib.NewReader(bytes.NewReader(a.body[int(offset):][:int(size)]))
	if err != nil {
		return nil, err
	}
	data, err := readAtMost(packed, maxBlockSize)
	if err != nil {
		return nil, err
	}
	value, _, err := llsd.Parse(data)
	return value, err
}

var levelNames = [...]string{High: "high_lod", Medium: "medium_lod", Low: "low_lod", Lowest: "lowest_lod"}

func (a *meshAsset) visible(detail Detail) (*Mesh, error) {
	detail = min(detail, Lowest)
	var names []string
	for level := int(detail); level >= 0; level-- {
		names = append(names, levelNames[level])
	}
	mesh, err := a.firstMesh(append(names, levelNames[detail+1:]...)...)
	if mesh == nil && err == nil {
		err = errors.New("the asset has no triangles")
	}
	return mesh, err
}

// physicsMesh returns nil if there is none.
func (a *meshAsset) physicsMesh() (*Mesh, error) { return a.firstMesh("physics_mesh", "physics_shape") }

// firstMesh decodes the first of the named blocks that has triangles.
func (a *meshAsset) firstMesh(names ...string) (*Mesh, error) {
	for _, name := range names {
		mesh, err := a.decodeMesh(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if len(mesh.Triangles) > 0 {
			return mesh, nil
		}
	}
	return nil, nil
}
