package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// WriteOptions tune a [Writer]. The zero value is the default.
type WriteOptions struct {
	// Workers is how many goroutines encode; 0 means all there are. It never changes the output.
	Workers int
	// Heightmap makes a .png hold heights. Otherwise it is a map seen from above.
	Heightmap bool
	// TempFolder holds what must wait for Close. The default is the folder of a created file, or
	// else the system's.
	TempFolder string
}

// Writer writes content in one format. It takes it in any order, from one goroutine, and its
// memory does not grow with the bytes of assets. Regions must be the manifest's own pointers, and
// values must not change until the writer has ended. What the format cannot hold is counted in
// [Writer.LeftOut]. The first error sticks. End with Close or Abort.
type Writer struct {
	name    string
	sink    sink
	file    *pendingFile // nil if the output is the caller's
	leftOut tally
	err     error
}

// Omission is something that was left out.
type Omission struct {
	// What is a plural noun, as in "assets".
	What  string `json:"what"`
	Count int    `json:"count"`
}

type tally map[string]int

func (t tally) list() []Omission {
	list := []Omission{}
	for _, what := range slices.Sorted(maps.Keys(t)) {
		list = append(list, Omission{what, t[what]})
	}
	return list
}

var errEnded = errors.New("the writer has ended")

// Create starts a file in the format of path's extension. The file appears at Close, whole and
// synced, or not at all. m lists the regions; with none it is an inventory.
func Create(path string, m *Manifest, options WriteOptions) (*Writer, error) {
	if err := CheckOutputName(path); err != nil {
		return nil, err
	}
	file, err := createPending(path)
	if err != nil {
		return nil, err
	}
	options.TempFolder = cmp.Or(options.TempFolder, filepath.Dir(file.target))
	w, err := NewWriter(file, path, m, options)
	if err != nil {
		file.discard()
		return nil, err
	}
	w.file = file
	return w, nil
}

// NewWriter is [Create] for an output of the caller's. name gives the extension, and is used in errors.
func NewWriter(out io.Writer, name string, m *Manifest, options WriteOptions) (*Writer, error) {
	if err := CheckOutputName(name); err != nil {
		return nil, err
	}
	w := &Writer{name: name, leftOut: tally{}}
	var err error
	if w.sink, err = sinks[extensionOf(name)](&output{out, extensionOf(name), m, options, w.leftOut}); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	return w, nil
}

// CheckOutputName fails unless a name's extension is that of a format that can be written.
func CheckOutputName(name string) error {
	if sinks[extensionOf(name)] == nil {
		known := strings.Join(slices.Sorted(maps.Keys(sinks)), ", ")
		return &Error{File: name, Err: fmt.Errorf("the name must end in the format to write: %s", known)}
	}
	return nil
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

func (w *Writer) put(what string, held bool, write func() error) error {
	if w.err == nil && !held {
		w.leftOut[what]++
	} else if w.err == nil {
		w.note(write())
	}
	return w.err
}

func (w *Writer) note(err error) {
	if err != nil {
		w.err = &Error{File: w.name, Err: withoutPath(err)}
	}
}

// Linkset adds an object, which may be despawned or have no parts.
func (w *Writer) Linkset(r *Region, l *linkset.Linkset) error {
	return w.put("objects", w.sink.Linkset != nil, func() error { return w.sink.Linkset(r, l) })
}

// Terrain adds a region's terrain.
func (w *Writer) Terrain(r *Region, h *terrain.Heightmap) error {
	return w.put("terrains", w.sink.Terrain != nil, func() error { return w.sink.Terrain(r, h) })
}

// Parcel adds a parcel.
func (w *Writer) Parcel(r *Region, p *Parcel) error {
	return w.put("parcels", w.sink.Parcel != nil, func() error { return w.sink.Parcel(r, p) })
}

// Settings adds a region's settings.
func (w *Writer) Settings(r *Region, s *Settings) error {
	return w.put("region settings", w.sink.Settings != nil, func() error { return w.sink.Settings(r, s) })
}

// Folder adds an inventory folder. Only empty ones need it.
func (w *Writer) Folder(f Folder) error {
	return w.put("inventory folders", w.sink.Folder != nil, func() error { return w.sink.Folder(f) })
}

// Item adds an inventory item.
func (w *Writer) Item(item *Item) error {
	return w.put("inventory items", w.sink.Item != nil, func() error { return w.sink.Item(item) })
}

// Asset adds an asset, whose content must have the stated size.
func (w *Writer) Asset(a Asset, content io.Reader) error {
	return w.put("assets", w.sink.Asset != nil, func() error { return w.sink.Asset(a, content) })
}

// Other adds a file of unknown meaning, to e.Region or to the whole archive.
func (w *Writer) Other(e Entry, content io.Reader) error {
	return w.put("unknown entries", w.sink.Other != nil, func() error { return w.sink.Other(e, content) })
}

// Close finishes the output. It does not close an output of the caller's.
func (w *Writer) Close() error {
	if w.err == nil {
		w.note(w.sink.close())
	}
	if w.err == nil && w.file != nil {
		w.note(w.file.commit())
	}
	err := w.err
	w.Abort()
	return err
}

// Abort gives up, and leaves no file behind. It does nothing after Close, so it can be deferred.
func (w *Writer) Abort() {
	if w.sink.abort != nil {
		w.sink.abort()
	}
	if w.file != nil {
		w.file.discard()
	}
	w.err, w.file = errEnded, nil
}

// LeftOut lists what the format could not hold. It is complete after Close.
func (w *Writer) LeftOut() []Omission { return w.leftOut.list() }
