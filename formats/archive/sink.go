package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/internal/hla"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

// sink is one format's part of a Writer. It has no function for what it cannot hold.
type sink struct {
	Handler
	close func() error
	abort func() // may be nil
}

// output is what a sink starts from.
type output struct {
	io.Writer
	extension string
	manifest  *Manifest
	WriteOptions
	leftOut tally
}

var sinks = map[string]func(*output) (sink, error){
	".oar": regionSink, ".iar": inventorySink, ".hla": nativeSink, ".xml": sceneSink, ".glb": modelSink,
	".r32": terrainSink, ".raw": terrainSink, ".ter": terrainSink, ".png": imageSink,
}

func regionSink(o *output) (sink, error) {
	w, err := oar.NewWriter(o, o.manifest, o.Workers)
	if err != nil {
		return sink{}, err
	}
	h := Handler{Linkset: w.Linkset, Terrain: w.Terrain, Parcel: w.Parcel, Settings: w.Settings, Asset: w.Asset, Other: w.Other}
	return sink{h, w.Close, w.Abort}, nil
}

func nativeSink(o *output) (sink, error) {
	w, err := hla.NewWriter(o, o.manifest, o.Workers, o.TempFolder)
	if err != nil {
		return sink{}, err
	}
	return sink{w.Handler(), w.Close, w.Abort}, nil
}

// inventorySink makes an item and an asset of each object.
func inventorySink(o *output) (sink, error) {
	w := oar.NewInventoryWriter(o, o.manifest, o.Workers, o.TempFolder)
	take := func(_ *Region, l *linkset.Linkset) error {
		if !o.keepsParts(l) {
			return nil
		}
		return takeIntoInventory(w, l)
	}
	return sink{Handler{Linkset: take, Folder: w.Folder, Item: w.Item, Asset: w.Asset, Other: w.Other}, w.Close, w.Abort}, nil
}

// sceneSink writes a whole-scene dump in the xml2 form.
func sceneSink(o *output) (sink, error) {
	out := bufio.NewWriterSize(o, 1<<20)
	fmt.Fprintln(out, "<scene>")
	var document []byte
	write := o.inOneScene(func(l *linkset.Linkset) (err error) {
		if document, err = objectxml.Append(document[:0], l); err != nil {
			return fmt.Errorf("object %s: %w", l.ID, err)
		}
		_, err = out.Write(append(document, '\n'))
		return err
	})
	return sink{Handler: Handler{Linkset: write}, close: func() error {
		fmt.Fprintln(out, "</scene>")
		return out.Flush()
	}}, nil
}

// keepsParts counts what a format that has only parts loses of l, and reports whether any is left.
func (o *output) keepsParts(l *linkset.Linkset) bool {
	if len(l.Parts) == 0 {
		o.leftOut["objects without parts"]++
	} else if len(l.Namespaces) > 0 {
		o.leftOut["namespaces"] += len(l.Namespaces)
	}
	return len(l.Parts) > 0
}

// inOneScene passes on what is in the world, with the regions side by side.
func (o *output) inOneScene(write func(*linkset.Linkset) error) func(*Region, *linkset.Linkset) error {
	return func(r *Region, l *linkset.Linkset) error {
		switch {
		case r == nil:
			return errors.New("an object is in no region")
		case l.Despawned:
			o.leftOut["despawned objects"]++
			return nil
		case !o.keepsParts(l):
			return nil
		case r.CellX != 0 || r.CellY != 0:
			l = new(*l)
			l.Position = l.Position.Add(corner(r))
		}
		return write(l)
	}
}

func corner(r *Region) mgl32.Vec3 {
	return mgl32.Vec3{float32(r.CellX * CellSize), float32(r.CellY * CellSize)}
}
