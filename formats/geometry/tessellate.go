package geometry

import "github.com/heartland-sim/heartland/formats/linkset"

// Tessellate returns the visible surface of a shape. A mesh asset that lacks the level of detail
// gives the nearest that it has, finer first. A tree is a crown (face 0) on a trunk (face 1), and
// grass is a tuft.
//
// The mesh is never nil or empty. With an error it is a stand-in, and the error wraps the cause:
// [ErrSculpt], what open returned, or what is wrong with the asset.
func Tessellate(key Key, detail Detail, open Opener) (*Mesh, error) {
	var replaced error
	switch key.Shape().Kind() {
	case linkset.KindTree:
		return plant(treeCones, detail), nil
	case linkset.KindGrass:
		return plant(grassCones, detail), nil
	case linkset.KindSculpt:
		key, replaced = standIn(key, ErrSculpt)
	case linkset.KindMesh:
		mesh, err := tessellateAsset(key, detail, open)
		if err == nil {
			return mesh, nil
		}
		key, replaced = standIn(key, err)
	}
	shape := key.Shape()
	return sweep(&shape, detail), replaced
}

func tessellateAsset(key Key, detail Detail, open Opener) (*Mesh, error) {
	asset, err := openMeshAsset(key, open)
	if err != nil {
		return nil, err
	}
	return asset.visible(detail)
}
