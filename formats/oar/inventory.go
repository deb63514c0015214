package oar

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
)

const inventoryFolder = "inventory"

// inventory is gathered whole, in reading and in writing, since its order matters and that of its
// source does not. It is small beside its assets.
type inventory struct {
	folders map[Folder]bool
	items   []*Item
	size    int64
	// trueNames has the folders whose paths are not ASCII, by the paths that stand for them.
	trueNames map[Folder]Folder
}

// add notes a folder, those above it, and the item in it if there is one.
func (inv *inventory) add(folder Folder, item *Item) error {
	if inv.size += int64(len(folder)) + 64; item != nil {
		inv.items, inv.size = append(inv.items, item), inv.size+int64(len(item.Raw))+256
	}
	if err := cmp.Or(
		overLimit(int64(strings.Count(string(folder), "/")+1), MaxFolderDepth, "levels of folders"),
		overLimit(inv.size, MaxInventorySize, "bytes of inventory"),
	); err != nil {
		return err
	}
	if inv.folders == nil {
		inv.folders = map[Folder]bool{}
	}
	for ; folder != "" && !inv.folders[folder]; folder = folder.Parent() {
		inv.folders[folder], inv.size = true, inv.size+64
	}
	return nil
}

// deliver goes depth first, by path and then by id.
func (inv *inventory) deliver(h *Handler) error {
	content := map[Folder][]*Item{}
	for _, item := range inv.items {
		content[item.Folder] = append(content[item.Folder], item)
	}
	byPath := func(a, b Folder) int { return strings.Compare(a.prefix(), b.prefix()) }
	for _, stored := range slices.Insert(slices.SortedFunc(maps.Keys(inv.folders), byPath), 0, "") {
		folder, items := cmp.Or(inv.trueNames[stored], stored), content[stored]
		if folder != "" && h.Folder != nil {
			if err := h.Folder(folder); err != nil {
				return err
			}
		}
		slices.SortStableFunc(items, func(a, b *Item) int { return slices.Compare(a.ID[:], b.ID[:]) })
		for i := 0; i < len(items) && h.Item != nil; i++ {
			items[i].Folder = folder
			if err := h.Item(items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// isInventory reports whether an entry is a folder or an item.
func (l *layout) isInventory(p place) bool {
	return l.manifest.Kind == KindIAR && p.folder == inventoryFolder &&
		(strings.HasSuffix(p.Name, "/") || strings.HasSuffix(p.Name, ".xml"))
}

func (r *reader) gatherInventory(p place, body io.Reader) error {
	folder := Folder(p.rest).Parent()
	add := func(_ *Region, item *Item) error {
		if item != nil {
			item.Folder = folder
		}
		if err := r.inventory.add(folder, item); err != nil {
			return &fault{p.Name, err}
		}
		return nil
	}
	if strings.HasSuffix(p.Name, "/") {
		return add(nil, nil)
	}
	return deliverParsed(r, p, body, MaxDocumentSize, ParseItem, add)
}
