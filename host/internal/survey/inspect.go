// Package survey says what an archive holds and what is wrong with it, for the command line and the API.
package survey

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

const heaviestListed = 10

// Reader is [archive.Read], with whatever the caller adds.
type Reader = func(path string, h archive.Handler) (*archive.Manifest, error)

// Inspection is what an archive holds.
type Inspection struct {
	Kind    archive.Kind `json:"kind"`
	Version string       `json:"version"`
	Created time.Time    `json:"created,omitzero"`
	PrimCount
	Assets     int             `json:"assets"`
	AssetBytes int64           `json:"asset_bytes"`
	Parcels    int             `json:"parcels"`
	Folders    int             `json:"folders"`
	Items      int             `json:"items"`
	Others     int             `json:"other_entries"`
	Regions    int             `json:"regions"`
	RegionList []RegionContent `json:"region_list"`
	Heaviest   []PrimShare     `json:"heaviest"`
	ByOwner    []PrimShare     `json:"by_owner"`
	ByParcel   []PrimShare     `json:"by_parcel"`
	ItemList   []Item          `json:"item_list"`
}

// PrimCount counts objects and their parts.
type PrimCount struct {
	Linksets int `json:"linksets"`
	Parts    int `json:"parts"`
}

// Add adds another count.
func (c *PrimCount) Add(other PrimCount) {
	c.Linksets, c.Parts = c.Linksets+other.Linksets, c.Parts+other.Parts
}

// RegionContent is one region of an archive.
type RegionContent struct {
	Name string `json:"name"`
	Size [2]int `json:"size"`
	PrimCount
	Parcels int  `json:"parcels"`
	Terrain bool `json:"terrain"`
}

// PrimShare is a linkset, an owner or a parcel.
type PrimShare struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name,omitempty"`
	PrimCount
}

// Item is in an inventory.
type Item struct {
	ID        uuid.UUID `json:"id"`
	Path      string    `json:"path"`
	AssetType int       `json:"asset_type"`
}

type inspectedLinkset struct {
	PrimShare
	owner   uuid.UUID
	at      mgl32.Vec3
	inWorld bool
}

// Inspect counts what an archive holds.
func Inspect(read Reader, path string) (*Inspection, error) {
	result, lands := &Inspection{ItemList: []Item{}, RegionList: []RegionContent{}}, archive.Lands{}
	linksets := map[*archive.Region][]inspectedLinkset{}
	h := archive.Handler{
		Linkset: func(r *archive.Region, l *linkset.Linkset) error {
			entry := inspectedLinkset{PrimShare: PrimShare{l.ID, l.Name(), PrimCount{1, len(l.Parts)}}, at: l.Position}
			if len(l.Parts) > 0 {
				root, _ := l.Parts[0].Details() // a damaged record is for "check" to report
				entry.owner, entry.inWorld = root.OwnerID, !l.Despawned
			}
			linksets[r] = append(linksets[r], entry)
			return nil
		},
		Folder: func(archive.Folder) error { result.Folders++; return nil },
		Item: func(item *archive.Item) error {
			result.ItemList = append(result.ItemList, Item{item.ID, archive.ItemPath(item), item.AssetType})
			return nil
		},
		Asset: func(a archive.Asset, _ io.Reader) error { result.Assets++; result.AssetBytes += a.Size; return nil },
		Other: func(archive.Entry, io.Reader) error { result.Others++; return nil },
	}
	lands.Gather(&h)
	m, err := read(path, h)
	if err != nil {
		return nil, err
	}
	result.Kind, result.Created, result.Regions, result.Items = m.Kind, m.Created, len(m.Regions), len(result.ItemList)
	if m.Kind != archive.KindXML && m.Kind != archive.KindTerrain {
		result.Version = m.Version()
	}
	owners := map[uuid.UUID]PrimShare{}
	for _, r := range m.Regions {
		result.addRegion(r, lands[r], linksets[r], owners)
	}
	result.Heaviest = heaviestFirst(result.Heaviest)[:min(heaviestListed, len(result.Heaviest))]
	result.ByOwner, result.ByParcel = heaviestFirst(slices.Collect(maps.Values(owners))), heaviestFirst(result.ByParcel)
	return result, nil
}

func (i *Inspection) addRegion(r *archive.Region, land *archive.Land, linksets []inspectedLinkset, owners map[uuid.UUID]PrimShare) {
	content := RegionContent{Name: r.Name, Size: [2]int{r.SizeX, r.SizeY}, Parcels: len(land.Parcels), Terrain: land.Terrain != nil}
	first := len(i.ByParcel)
	for _, p := range land.Parcels {
		i.ByParcel = append(i.ByParcel, PrimShare{ID: p.GlobalID, Name: p.Name})
	}
	for _, l := range linksets {
		content.Add(l.PrimCount)
		i.Heaviest = append(i.Heaviest, l.PrimShare)
		owner := PrimShare{ID: l.owner, PrimCount: owners[l.owner].PrimCount}
		owner.Add(l.PrimCount)
		owners[l.owner] = owner
		holds := func(p *archive.Parcel) bool { return p.Contains(int(l.at[0]), int(l.at[1]), r.SizeX) }
		if !l.inWorld || !archive.SizeOf(r).Holds(mgl32.Vec3{l.at[0], l.at[1]}) {
			continue
		}
		if parcel := slices.IndexFunc(land.Parcels, holds); parcel >= 0 {
			i.ByParcel[first+parcel].Add(l.PrimCount)
		}
	}
	i.Add(content.PrimCount)
	i.Parcels, i.RegionList = i.Parcels+content.Parcels, append(i.RegionList, content)
}

func heaviestFirst(shares []PrimShare) []PrimShare {
	slices.SortFunc(shares, func(a, b PrimShare) int { return cmp.Or(b.Parts-a.Parts, slices.Compare(a.ID[:], b.ID[:])) })
	return append([]PrimShare{}, shares...)
}
