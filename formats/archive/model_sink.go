package archive

import (
	"io"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/gltf"
	"github.com/heartland-sim/heartland/formats/internal/spool"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// modelSink writes a .glb. Meshes wait in a spool, since they may come before or after their parts.
func modelSink(o *output) (sink, error) {
	meshes := &AssetSpool{bytes: spool.Spool{Folder: o.TempFolder}}
	scene := gltf.NewScene(gltf.Options{
		Open: OpenAsset(meshes.Open).Content,
		Warn: func(error) { o.leftOut["exact shapes (stand-ins are used; see archive check)"]++ },
	})
	h := Handler{
		Linkset: o.inOneScene(func(l *linkset.Linkset) error { scene.AddLinkset(mgl32.Vec3{}, l); return nil }),
		Terrain: func(r *Region, h *terrain.Heightmap) error { scene.AddTerrain(corner(r), h); return nil },
		Settings: func(r *Region, s *Settings) error {
			scene.AddWater(corner(r), r.SizeX, r.SizeY, float32(s.WaterHeight))
			return nil
		},
		Asset: func(a Asset, content io.Reader) error {
			if a.Type != meshAsset {
				o.leftOut["assets"]++
				return nil
			}
			return meshes.Add(a, content)
		},
	}
	return sink{h, func() error {
		_, err := scene.WriteTo(o)
		return err
	}, meshes.Close}, nil
}
