package archive

import (
	"errors"
	"fmt"
	"image/png"

	"github.com/heartland-sim/heartland/formats/internal/topdown"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// mosaic joins the terrains of an archive's regions.
type mosaic struct {
	regions []*Region
	pieces  map[*Region]*terrain.Heightmap
}

func newMosaic(m *Manifest) *mosaic { return &mosaic{m.Regions, map[*Region]*terrain.Heightmap{}} }

func (m *mosaic) add(r *Region, h *terrain.Heightmap) error {
	m.pieces[r] = h
	return nil
}

// join is zero where no terrain was given.
func (m *mosaic) join() (*terrain.Heightmap, error) {
	var size Size
	for _, r := range m.regions {
		if whole := m.pieces[r]; whole != nil && len(m.regions) == 1 && r.CellX == 0 && r.CellY == 0 {
			return whole, nil
		}
		size = Size{max(size.X, r.CellX*CellSize+r.SizeX), max(size.Y, r.CellY*CellSize+r.SizeY)}
	}
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > terrain.MaxSide {
		return nil, fmt.Errorf("the regions span %d by %d m, and a terrain or a map must span 1 to %d", size.X, size.Y, terrain.MaxSide)
	}
	whole := terrain.New(size.X, size.Y)
	for _, r := range m.regions {
		if piece := m.pieces[r]; piece != nil {
			Placement{Displacement: corner(r)}.Between(SizeOf(r), size).paste(piece, whole)
		}
	}
	return whole, nil
}

func terrainSink(o *output) (sink, error) {
	ground := newMosaic(o.manifest)
	return sink{Handler: Handler{Terrain: ground.add}, close: func() error {
		if len(ground.pieces) == 0 {
			return errors.New("there is no terrain to write")
		}
		whole, err := ground.join()
		if err != nil {
			return err
		}
		file, err := whole.Encode(o.extension)
		if err != nil {
			return err
		}
		if loss := whole.Loss(file); loss > 0 {
			o.leftOut[fmt.Sprintf("terrains' exact heights (off by up to %.2g m)", loss)] += len(ground.pieces)
		}
		_, err = o.Write(file.Data)
		return err
	}}, nil
}

func imageSink(o *output) (sink, error) {
	if o.Heightmap {
		return terrainSink(o)
	}
	ground, water := newMosaic(o.manifest), oar.DefaultSettings().WaterHeight
	var picture topdown.Map
	h := Handler{
		Terrain:  ground.add,
		Settings: func(_ *Region, s *Settings) error { water = s.WaterHeight; return nil },
		Linkset: o.inOneScene(func(l *linkset.Linkset) error {
			for i := range l.Parts {
				picture.Add(l, i)
			}
			return nil
		}),
	}
	return sink{Handler: h, close: func() error {
		whole, err := ground.join()
		if err != nil {
			return err
		}
		return png.Encode(o, picture.Draw(whole, float32(water)))
	}}, nil
}
