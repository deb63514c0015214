// Package oar reads and writes OpenSimulator's region archives (OAR 0.1 to 1.0) and inventory
// archives (IAR) as streams. Package archive does the same for every format.
package oar

import (
	"context"
	"io"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// Handler receives an archive's content. Every function is optional, and content that has none
// is passed over without being parsed.
//
// All calls are made on the goroutine that called [Read], one at a time: Manifest first, then the
// rest in no promised order. Values belong to the receiver and share nothing with the read
// buffers. An error from a function ends the read, and Read returns it as it is. Damage may come
// to light only at the very end, so treat nothing as final until Read has returned nil.
type Handler struct {
	// Manifest receives archive.xml, wherever in the archive it stands.
	Manifest func(*Manifest) error

	// These receive a region's content. The region is one of Manifest.Regions.
	Linkset  func(*Region, *linkset.Linkset) error
	Terrain  func(*Region, *terrain.Heightmap) error
	Parcel   func(*Region, *Parcel) error
	Settings func(*Region, *Settings) error

	// Folder and Item receive an inventory, with each folder before its content. If neither is
	// set, [Read] refuses an inventory archive with [ErrInventoryArchive].
	Folder func(Folder) error
	Item   func(*Item) error

	// Asset and Other receive a stream that is valid during the call and need not be read to its
	// end. Other gets every file that this package does not understand.
	Asset func(Asset, io.Reader) error
	Other func(Entry, io.Reader) error

	// BadEntry is told of an object, terrain, parcel, item or settings file that cannot be parsed.
	// If it returns nil the read goes on without that entry. When BadEntry is unset the read fails.
	BadEntry func(*Error) error

	// Progress is told how many bytes of the file (or of a folder's files) have been read. Done
	// never falls, and equals total in the last call of a successful read.
	Progress func(done, total int64)
}

// Entry is a file in an archive.
type Entry struct {
	// Name is the path in the archive, less any "./", wrapping folder or folder of Region. It is
	// untrusted text that may hold ".." or control characters: never use it as a disk path.
	Name string
	Size int64
	// Region is the region whose folder holds the entry: nil at the top of a multi-region
	// archive, and in an inventory.
	Region *Region
}

// Read streams the archive at path to h and returns its manifest. The archive may be a gzipped
// tar, a plain tar or an unpacked folder, whatever its name.
//
// A fault in the archive is an [*Error]. When ctx ends, Read returns ctx.Err(). No goroutine
// outlives the call.
func Read(ctx context.Context, path string, h Handler) (*Manifest, error) {
	src, err := open(path)
	if err != nil {
		return nil, newError(path, "", err)
	}
	defer src.close()
	return read(ctx, path, src, h)
}

// ReadFrom is [Read] for a gzipped or plain tar of size bytes in r. Errors call it name.
func ReadFrom(ctx context.Context, name string, r io.ReaderAt, size int64, h Handler) (*Manifest, error) {
	return read(ctx, name, &tarSource{file: r, size: size}, h)
}
