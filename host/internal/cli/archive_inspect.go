package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

// inspectedRows is how many heavy linksets are listed, and how many owners and parcels as text.
const inspectedRows = 10

type inspection struct {
	Kind    archive.Kind `json:"kind"`
	Version string       `json:"version"`
	Created time.Time    `json:"created,omitzero"`
	primCount
	Assets     int             `json:"assets"`
	AssetBytes int64           `json:"asset_bytes"`
	Parcels    int             `json:"parcels"`
	Folders    int             `json:"folders"`
	Items      int             `json:"items"`
	Others     int             `json:"other_entries"`
	Regions    int             `json:"regions"`
	RegionList []regionContent `json:"region_list"`
	Heaviest   []primShare     `json:"heaviest"`
	ByOwner    []primShare     `json:"by_owner"`
	ByParcel   []primShare     `json:"by_parcel"`
	ItemList   []inspectedItem `json:"item_list"`
}

type primCount struct {
	Linksets int `json:"linksets"`
	Parts    int `json:"parts"`
}

func (c *primCount) add(other primCount) {
	c.Linksets, c.Parts = c.Linksets+other.Linksets, c.Parts+other.Parts
}

type regionContent struct {
	Name string `json:"name"`
	Size [2]int `json:"size"`
	primCount
	Parcels int  `json:"parcels"`
	Terrain bool `json:"terrain"`
}

// primShare is a linkset, an owner or a parcel.
type primShare struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name,omitempty"`
	primCount
}

type inspectedItem struct {
	ID        uuid.UUID `json:"id"`
	Path      string    `json:"path"`
	AssetType int       `json:"asset_type"`
}

type inspectedLinkset struct {
	primShare
	owner   uuid.UUID
	at      mgl32.Vec3
	inWorld bool
}

func inspect(read archiveReader, files []string) (report, error) {
	result, lands := &inspection{ItemList: []inspectedItem{}, RegionList: []regionContent{}}, archive.Lands{}
	linksets := map[*archive.Region][]inspectedLinkset{}
	h := archive.Handler{
		Linkset: func(r *archive.Region, l *linkset.Linkset) error {
			entry := inspectedLinkset{primShare: primShare{l.ID, l.Name(), primCount{1, len(l.Parts)}}, at: l.Position}
			if len(l.Parts) > 0 {
				root, _ := l.Parts[0].Details() // a damaged record is for "check" to report
				entry.owner, entry.inWorld = root.OwnerID, !l.Despawned
			}
			linksets[r] = append(linksets[r], entry)
			return nil
		},
		Folder: func(archive.Folder) error { result.Folders++; return nil },
		Item: func(item *archive.Item) error {
			result.ItemList = append(result.ItemList, inspectedItem{item.ID, archive.ItemPath(item), item.AssetType})
			return nil
		},
		Asset: func(a archive.Asset, _ io.Reader) error { result.Assets++; result.AssetBytes += a.Size; return nil },
		Other: func(archive.Entry, io.Reader) error { result.Others++; return nil },
	}
	lands.Gather(&h)
	m, err := read(files[0], h)
	if err != nil {
		return nil, err
	}
	result.Kind, result.Created, result.Regions, result.Items = m.Kind, m.Created, len(m.Regions), len(result.ItemList)
	if m.Kind != archive.KindXML && m.Kind != archive.KindTerrain {
		result.Version = m.Version()
	}
	owners := map[uuid.UUID]primShare{}
	for _, r := range m.Regions {
		result.addRegion(r, lands[r], linksets[r], owners)
	}
	result.Heaviest = heaviestFirst(result.Heaviest)[:min(inspectedRows, len(result.Heaviest))]
	result.ByOwner, result.ByParcel = heaviestFirst(slices.Collect(maps.Values(owners))), heaviestFirst(result.ByParcel)
	return result, nil
}

func (i *inspection) addRegion(r *archive.Region, land *archive.Land, linksets []inspectedLinkset, owners map[uuid.UUID]primShare) {
	content := regionContent{Name: r.Name, Size: [2]int{r.SizeX, r.SizeY}, Parcels: len(land.Parcels), Terrain: land.Terrain != nil}
	first := len(i.ByParcel)
	for _, p := range land.Parcels {
		i.ByParcel = append(i.ByParcel, primShare{ID: p.GlobalID, Name: p.Name})
	}
	for _, l := range linksets {
		content.add(l.primCount)
		i.Heaviest = append(i.Heaviest, l.primShare)
		owner := primShare{ID: l.owner, primCount: owners[l.owner].primCount}
		owner.add(l.primCount)
		owners[l.owner] = owner
		holds := func(p *archive.Parcel) bool { return p.Contains(int(l.at[0]), int(l.at[1]), r.SizeX) }
		if !l.inWorld || !archive.SizeOf(r).Holds(mgl32.Vec3{l.at[0], l.at[1]}) {
			continue
		}
		if parcel := slices.IndexFunc(land.Parcels, holds); parcel >= 0 {
			i.ByParcel[first+parcel].add(l.primCount)
		}
	}
	i.add(content.primCount)
	i.Parcels, i.RegionList = i.Parcels+content.Parcels, append(i.RegionList, content)
}

func heaviestFirst(shares []primShare) []primShare {
	slices.SortFunc(shares, func(a, b primShare) int { return cmp.Or(b.Parts-a.Parts, slices.Compare(a.ID[:], b.ID[:])) })
	return append([]primShare{}, shares...)
}

func (i *inspection) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintf(table, "kind\t%s\nlinksets\t%d\nparts\t%d\nparcels\t%d\nassets\t%d (%d bytes)\nother entries\t%d\n",
		strings.TrimSpace(string(i.Kind)+" "+i.Version), i.Linksets, i.Parts, i.Parcels, i.Assets, i.AssetBytes, i.Others)
	if i.Regions == 0 {
		fmt.Fprintf(table, "folders\t%d\nitems\t%d\n\nitem\ttype\tpath\n", i.Folders, i.Items)
	} else {
		fmt.Fprintln(table, "\nregion\tsize\tlinksets\tparts\tparcels\tterrain")
	}
	for _, item := range i.ItemList {
		fmt.Fprintf(table, "%s\t%d\t%s\n", item.ID, item.AssetType, terminal.Text(item.Path))
	}
	for _, r := range i.RegionList {
		fmt.Fprintf(table, "%s\t%dx%d\t%d\t%d\t%d\t%t\n", terminal.Text(r.Name), r.Size[0], r.Size[1], r.Linksets, r.Parts, r.Parcels, r.Terrain)
	}
	writeShares(table, "heaviest linksets", i.Heaviest)
	writeShares(table, "owner", i.ByOwner)
	writeShares(table, "parcel", i.ByParcel)
	_ = table.Flush() // out keeps the error
}

func writeShares(table io.Writer, title string, shares []primShare) {
	if len(shares) > 0 {
		fmt.Fprintf(table, "\n%s\tlinksets\tparts\t\n", title)
	}
	for _, share := range shares[:min(len(shares), inspectedRows)] {
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\n", share.ID, share.Linksets, share.Parts, terminal.Text(share.Name))
	}
	if len(shares) > inspectedRows {
		fmt.Fprintf(table, "and %d more; --json lists all\n", len(shares)-inspectedRows)
	}
}
