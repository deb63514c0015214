package oar

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// Folder is an inventory folder, as its path from the top: "name__id" for each level, joined by
// slashes, with & and / in names escaped. The empty Folder is the top. It is untrusted text.
type Folder string

var (
	escapeName   = strings.NewReplacer("&", "&amp;", "/", "&#47;")
	unescapeName = strings.NewReplacer("&amp;", "&", "&#47;", "/")
)

// Child returns the folder of a name and id within f.
func (f Folder) Child(name string, id uuid.UUID) Folder {
	return Folder(f.prefix() + escapeName.Replace(name) + "__" + id.String())
}

func (f Folder) prefix() string {
	if f == "" {
		return ""
	}
	return string(f) + "/"
}

// Parent returns the folder that holds f.
func (f Folder) Parent() Folder { return f[:max(strings.LastIndexByte(string(f), '/'), 0)] }

// Name returns the folder's own name.
func (f Folder) Name() string {
	name, _ := f.split()
	return unescapeName.Replace(name)
}

// Names returns the names of the folders from the top down to f.
func (f Folder) Names() (names []string) {
	for ; f != ""; f = f.Parent() {
		names = append(names, f.Name())
	}
	slices.Reverse(names)
	return names
}

// ID is zero if the path gives none.
func (f Folder) ID() uuid.UUID {
	_, id := f.split()
	return lenientID(id)
}

func (f Folder) split() (name, id string) {
	name = string(f[strings.LastIndexByte(string(f), '/')+1:])
	if i := strings.LastIndex(name, "__"); i >= 0 {
		return name[:i], name[i+2:]
	}
	return name, ""
}

// Item is an item of an avatar's inventory. Fields are named after OpenSimulator's elements.
type Item struct {
	Folder Folder
	// AssetID is the id of another item if AssetType is 24, and of a folder if it is 25.
	ID, AssetID, Owner, GroupID uuid.UUID
	Name, Description           string
	// CreatorUUID is usually not an id but "ospa:n=First Last", or empty.
	CreatorUUID, CreatorData string

	AssetType, InvType, SaleType, SalePrice int
	// CreationDate is in Unix seconds.
	CreationDate int64

	BasePermissions, CurrentPermissions, EveryOnePermissions, NextPermissions, Flags uint32
	GroupOwned                                                                       bool

	// Raw is the file as it was, or empty. It gives [Item.Encode] what the fields leave out.
	Raw []byte
}

// IsObject reports whether the item's asset is an object, single or coalesced.
func (it *Item) IsObject() bool { return it.AssetType == assetTypes["object.xml"] }

// IsLink reports whether the item stands for the item whose id is AssetID.
func (it *Item) IsLink() bool { return it.AssetType == 24 }

const itemElement = "InventoryItem"

func (it *Item) bindings() []binding {
	return []binding{
		{"Name", &it.Name}, {"ID", &it.ID}, {"InvType", &it.InvType}, {"CreatorUUID", &it.CreatorUUID},
		{"CreationDate", &it.CreationDate}, {"Owner", &it.Owner}, {"Description", &it.Description},
		{"AssetType", &it.AssetType}, {"AssetID", &it.AssetID}, {"SaleType", &it.SaleType}, {"SalePrice", &it.SalePrice},
		{"BasePermissions", &it.BasePermissions}, {"CurrentPermissions", &it.CurrentPermissions},
		{"EveryOnePermissions", &it.EveryOnePermissions}, {"NextPermissions", &it.NextPermissions},
		{"Flags", &it.Flags}, {"GroupID", &it.GroupID}, {"GroupOwned", &it.GroupOwned}, {"CreatorData", &it.CreatorData},
	}
}

// ParseItem reads a file of inventory/. The result's Raw is data, and its Folder is the top.
func ParseItem(data []byte) (*Item, error) {
	it := &Item{Raw: data}
	if err := parseDocument(data, itemElement, it.read); err != nil {
		return nil, err
	}
	return it, nil
}

func (it *Item) read(document *xmltree.Node) error { return readValues(document, it.bindings()) }

// Encode returns the file in the form that OpenSimulator reads: Raw, with the fields' values
// wherever they differ from it. It fails only if Raw is damaged.
func (it *Item) Encode() ([]byte, error) {
	var stored Item
	document, before, err := reopen(it.Raw, itemElement, stored.read, stored.bindings())
	if err != nil {
		return nil, err
	}
	writeValues(document, it.bindings(), before)
	if it.CreatorData == "" {
		document.Take("CreatorData")
	}
	return document.Indented(), nil
}
