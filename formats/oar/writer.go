package oar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Writer writes a region archive as it goes, in the form that OpenSimulator reads. Content may
// come in any order, from one goroutine. Regions must be those of the manifest. After an error the
// output is of no use. End with Close or Abort.
type Writer struct {
	manifest *Manifest
	packer   *packer
	folders  map[*Region]string
	// filed has the names under which settings and terrain were written.
	filed map[*Region]string
}

// NewWriter starts an archive of m's regions, using that many goroutines, or all there are for 0.
func NewWriter(out io.Writer, m *Manifest, workers int) (*Writer, error) {
	if len(m.Regions) == 0 {
		return nil, errors.New("a region archive needs a region")
	}
	control, err := m.Encode()
	if err != nil {
		return nil, err
	}
	w := &Writer{manifest: m, packer: newPacker(out, workers), folders: map[*Region]string{}}
	for _, region := range m.Regions {
		if w.folders[region] = ""; !m.flat() {
			w.folders[region] = "regions/" + region.dir() + "/"
		}
	}
	return w, w.packer.file(controlName, control)
}

func (p *packer) file(name string, data []byte) error {
	return p.stream(name, int64(len(data)), bytes.NewReader(data))
}

var errForeignRegion = errors.New("the region is not one of the manifest's")

func (w *Writer) file(region *Region, name string, encode func() ([]byte, error)) error {
	folder, ok := w.folders[region]
	if !ok {
		return errForeignRegion
	}
	data, err := encode()
	if err != nil {
		return fmt.Errorf("entry %q: %w", folder+name, err)
	}
	return w.packer.file(folder+name, data)
}

func (w *Writer) fileName(region *Region) string {
	if region == nil {
		return ""
	}
	note(&w.filed, region, plainName(region.Name))
	return w.filed[region]
}

// Linkset adds an object, which must not change until the writer has ended.
func (w *Writer) Linkset(region *Region, l *linkset.Linkset) error {
	folder, ok := w.folders[region]
	if !ok {
		return errForeignRegion
	}
	return w.packer.object(folder, l)
}

// Terrain adds a region's terrain, as [terrain.Heightmap.File] has it.
func (w *Writer) Terrain(region *Region, h *terrain.Heightmap) error {
	file := h.File()
	return w.file(region, "terrains/"+w.fileName(region)+file.Extension, func() ([]byte, error) { return file.Data, nil })
}

// Parcel adds a parcel.
func (w *Writer) Parcel(region *Region, p *Parcel) error {
	return w.file(region, "landdata/"+p.GlobalID.String()+".xml", p.Encode)
}

// Settings adds a region's settings.
func (w *Writer) Settings(region *Region, s *Settings) error {
	return w.file(region, "settings/"+w.fileName(region)+".xml", s.Encode)
}

// Asset adds an asset, whose content must have the stated size.
func (w *Writer) Asset(a Asset, content io.Reader) error {
	return w.packer.stream("assets/"+a.FileName(), a.Size, content)
}

// Other adds a file that this package does not understand. Its name must be free of any meaning.
func (w *Writer) Other(e Entry, content io.Reader) error {
	folder, ok := w.folders[e.Region]
	if !ok && e.Region != nil {
		return errForeignRegion
	}
	if err := checkOtherName(e.Name); err != nil {
		return err
	}
	return w.packer.stream(folder+e.Name, e.Size, content)
}

func checkOtherName(name string) error {
	folder, rest := cutFolder(name)
	if name == "" || name == controlName || strings.HasSuffix(name, "/") || strings.Contains(name, "\x00") ||
		slices.Contains(regionFolders, folder) || folder == ownFolder && isRider(rest) {
		return fmt.Errorf("%q cannot be the name of an unknown entry", name)
	}
	return nil
}

// Close ends the archive. It does not close the output.
func (w *Writer) Close() error {
	defer w.Abort()
	for _, region := range w.manifest.Regions {
		if region.Name == w.filed[region] {
			continue
		}
		if err := w.packer.file(w.folders[region]+ownFolder+"/"+regionNameEntry, []byte(region.Name)); err != nil {
			return err
		}
	}
	return w.packer.close()
}

// Abort stops writing. It does nothing after Close.
func (w *Writer) Abort() { w.packer.queue.Abandon() }
