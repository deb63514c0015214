package oar

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/heartland-sim/heartland/formats/internal/spool"
)

// InventoryWriter writes an inventory archive in the order that OpenSimulator needs. Content may
// come in any order, from one goroutine, so assets wait in a temporary file until Close.
type InventoryWriter struct {
	manifest       *Manifest
	packer         *packer
	inventory      inventory
	spool          spool.Spool
	others, assets []spooled
}

type spooled struct {
	name string
	span spool.Span
}

// NewInventoryWriter starts an archive, using that many goroutines, or all there are for 0. The
// temporary file goes in tempFolder, or in the system's if that is empty. End with Close or Abort.
func NewInventoryWriter(out io.Writer, m *Manifest, workers int, tempFolder string) *InventoryWriter {
	return &InventoryWriter{manifest: m, packer: newPacker(out, workers), spool: spool.Spool{Folder: tempFolder}}
}

// Folder adds a folder and those above it. Only empty folders need it.
func (w *InventoryWriter) Folder(f Folder) error { return w.inventory.add(f, nil) }

// Item adds a copy of an item.
func (w *InventoryWriter) Item(item *Item) error { return w.inventory.add(item.Folder, new(*item)) }

// Asset adds an asset, whose content must have the stated size.
func (w *InventoryWriter) Asset(a Asset, content io.Reader) error {
	return w.keep(&w.assets, "assets/"+a.FileName(), a.Size, content)
}

// Other adds a file that this package does not understand. Its name must be free of any meaning.
func (w *InventoryWriter) Other(e Entry, content io.Reader) error {
	if err := checkOtherName(e.Name); err != nil {
		return err
	}
	return w.keep(&w.others, e.Name, e.Size, content)
}

func (w *InventoryWriter) keep(list *[]spooled, name string, size int64, content io.Reader) error {
	span, err := w.spool.AddFrom(content, size)
	if err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	*list = append(*list, spooled{name, span})
	return nil
}

// Close writes the archive. It does not close the output.
func (w *InventoryWriter) Close() error {
	defer w.Abort()
	if err := w.writeControl(); err != nil {
		return err
	}
	if err := w.writeInventory(); err != nil {
		return err
	}
	for _, entry := range slices.Concat(w.others, w.assets) {
		if err := w.packer.stream(entry.name, entry.span.Size, w.spool.Open(entry.span)); err != nil {
			return err
		}
	}
	return w.packer.close()
}

func (w *InventoryWriter) writeControl() error {
	m, major, minor := *w.manifest, "0", "3"
	if m.Regions = nil; slices.ContainsFunc(w.inventory.items, func(item *Item) bool { return item.CreatorData != "" }) {
		major, minor = "1", "2"
	}
	control, err := m.encode(major, minor)
	if err != nil {
		return err
	}
	return w.packer.file(controlName, control)
}

func (w *InventoryWriter) writeInventory() error {
	const top = inventoryFolder + "/"
	if len(w.inventory.folders)+len(w.inventory.items) == 0 {
		return w.packer.file(top, nil) // or it would pass for a region archive
	}
	var renamed []Folder
	err := w.inventory.deliver(&Handler{
		Folder: func(f Folder) error {
			if asciiName(string(f)) != string(f) {
				renamed = append(renamed, f)
			}
			return w.packer.file(top+asciiName(f.prefix()), nil)
		},
		Item: func(item *Item) error {
			data, err := item.Encode()
			if err != nil {
				return fmt.Errorf("item %s: %w", item.ID, err)
			}
			return w.packer.file(top+asciiName(string(item.Folder.Child(item.Name, item.ID)))+".xml", data)
		},
	})
	if err != nil || len(renamed) == 0 {
		return err
	}
	names, err := json.MarshalIndent(renamed, "", "  ")
	if err != nil {
		return err
	}
	return w.packer.file(ownFolder+"/"+folderNamesEntry, names)
}

// Abort stops writing. It does nothing after Close.
func (w *InventoryWriter) Abort() {
	w.packer.queue.Abandon()
	w.spool.Close()
}
