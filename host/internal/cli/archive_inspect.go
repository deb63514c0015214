package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/survey"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

// inspectedRows is how many owners and parcels are listed as text.
const inspectedRows = 10

type inspection survey.Inspection

func inspect(read archiveReader, files []string) (report, error) {
	result, err := survey.Inspect(read, files[0])
	return (*inspection)(result), err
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

func writeShares(table io.Writer, title string, shares []survey.PrimShare) {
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
