package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

type inspection struct {
	Kind       string          `json:"kind"`
	Version    string          `json:"version"`
	Created    time.Time       `json:"created,omitzero"`
	Linksets   int             `json:"linksets"`
	Parts      int             `json:"parts"`
	Assets     int             `json:"assets"`
	AssetBytes int64           `json:"asset_bytes"`
	Parcels    int             `json:"parcels"`
	Items      int             `json:"items"`
	Others     int             `json:"other_entries"`
	Regions    int             `json:"regions"`
	RegionList []regionContent `json:"region_list"`
}

type regionContent struct {
	Name     string `json:"name"`
	Size     [2]int `json:"size"`
	Linksets int    `json:"linksets"`
	Parts    int    `json:"parts"`
	Parcels  int    `json:"parcels"`
	Terrain  bool   `json:"terrain"`
}

func inspect(read archiveReader) (report, error) {
	result := &inspection{Kind: "oar"}
	manifest, err := read(oar.Handler{
		Manifest: func(m *oar.Manifest) error { result.RegionList = make([]regionContent, len(m.Regions)); return nil },
		Linkset: func(r *oar.Region, l *linkset.Linkset) error {
			result.RegionList[r.Index].Linksets++
			result.RegionList[r.Index].Parts += len(l.Parts)
			return nil
		},
		Terrain:  func(r *oar.Region, _ *terrain.Heightmap) error { result.RegionList[r.Index].Terrain = true; return nil },
		Parcel:   func(r *oar.Region, _ *oar.Parcel) error { result.RegionList[r.Index].Parcels++; return nil },
		Settings: func(*oar.Region, *oar.Settings) error { return nil },
		Asset:    func(a oar.Asset, _ io.Reader) error { result.Assets++; result.AssetBytes += a.Size; return nil },
		Other:    func(oar.Entry, io.Reader) error { result.Others++; return nil },
	})
	if err != nil {
		return nil, err
	}
	result.Version, result.Created, result.Regions = manifest.Version(), manifest.Created.UTC(), len(manifest.Regions)
	for i, r := range manifest.Regions {
		content := &result.RegionList[i]
		content.Name, content.Size = r.Name, [2]int{r.SizeX, r.SizeY}
		result.Linksets += content.Linksets
		result.Parts += content.Parts
		result.Parcels += content.Parcels
	}
	return result, nil
}

func (i *inspection) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintf(table, "kind\t%s %s\nlinksets\t%d\nparts\t%d\nparcels\t%d\nassets\t%d (%d bytes)\nother entries\t%d\n",
		i.Kind, i.Version, i.Linksets, i.Parts, i.Parcels, i.Assets, i.AssetBytes, i.Others)
	fmt.Fprintln(table, "\nregion\tsize\tlinksets\tparts\tparcels\tterrain")
	for _, r := range i.RegionList {
		fmt.Fprintf(table, "%s\t%dx%d\t%d\t%d\t%d\t%t\n", terminal.Text(r.Name), r.Size[0], r.Size[1], r.Linksets, r.Parts, r.Parcels, r.Terrain)
	}
	_ = table.Flush() // out keeps the error
}
