package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host/internal/survey"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

type convertFlags struct {
	load  loadFlags
	save  saveFlags
	write archive.WriteOptions

	region, item                 string
	regionSize                   int
	excludeItems, excludeFolders []string
	skipBadAssets                bool
}

func newConvertCommand() *cobra.Command {
	var f convertFlags
	command := archiveReport("convert IN OUT", "Convert between .oar, .iar, .hla, .xml, terrain files, .png and .glb",
		func(read archiveReader, files []string) (report, error) { return convert(&f, read, files[0], files[1]) })
	command.Long = command.Short + ".\n\nIN is judged by its content and OUT by its extension. OUT appears whole or not at all.\n" +
		"With --merge, IN is added to what OUT already holds."
	command.Example = `  heartland archive convert region.oar region.hla
  heartland archive convert region.oar turned.oar --rotation 90 --displacement 32,16,0
  heartland archive convert things.iar chair.xml --item "Furniture/Chair"`
	f.load.add(command)
	f.save.add(command)
	flags := command.Flags()
	flags.StringVar(&f.region, "region", "", "take only the region of this `name` or id")
	flags.IntVar(&f.regionSize, "region-size", 0, "make the region this many `metres` a side")
	flags.StringVar(&f.item, "item", "", "take only the inventory item of this `name`, path or id")
	flags.StringArrayVarP(&f.excludeItems, "exclude", "e", nil, "leave out inventory items of this `name` or id; may be repeated")
	flags.StringArrayVarP(&f.excludeFolders, "excludefolder", "f", nil, "leave out inventory folders of this `name` or id; may be repeated")
	flags.BoolVar(&f.skipBadAssets, "skipbadassets", false, "leave out inventory items whose asset is missing")
	flags.BoolVar(&f.write.Heightmap, "heightmap", false, "write heights to a .png, and not a map")
	flags.IntVar(&f.write.Workers, "workers", 0, "how many threads encode (default: all)")
	flags.Func("estate-owner", "the `UUID` whose permissions --perm tests", func(text string) (err error) {
		f.save.EstateOwner, err = userByID(text)
		return err
	})
	command.PreRunE = func(_ *cobra.Command, files []string) error {
		const largest, mostWorkers = 4096, 64
		switch {
		case f.regionSize < 0 || f.regionSize > largest || f.regionSize%archive.CellSize != 0:
			return fmt.Errorf("--region-size must be a multiple of %d, up to %d", archive.CellSize, largest)
		case f.write.Workers < 0 || f.write.Workers > mostWorkers:
			return fmt.Errorf("--workers must be from 1 to %d", mostWorkers)
		}
		return errors.Join(archive.CheckOutputName(files[1]), f.load.resolve(userByID))
	}
	return command
}

type conversionReport struct {
	Output string `json:"output"`
	// The counts are of what was given to the writer. LeftOut says what the format could not hold.
	survey.PrimCount
	Parcels int `json:"parcels"`
	Assets  int `json:"assets"`
	Items   int `json:"items"`
	// Dropped is what the options took out.
	Dropped []archive.Omission `json:"dropped"`
	LeftOut []archive.Omission `json:"left_out"`
	Skipped []string           `json:"skipped"`
}

func (r *conversionReport) drop(what string, count int) {
	for i := range r.Dropped {
		if r.Dropped[i].What == what {
			r.Dropped[i].Count += count
			return
		}
	}
	if count > 0 {
		r.Dropped = append(r.Dropped, archive.Omission{What: what, Count: count})
	}
}

func (r *conversionReport) writeText(out io.Writer) {
	fmt.Fprintf(out, "Wrote %s from %s.\n", terminal.Text(r.Output), strings.Join([]string{
		countOf(r.Linksets, "linkset"), countOf(r.Parts, "part"), countOf(r.Parcels, "parcel"), countOf(r.Items, "item"), countOf(r.Assets, "asset"),
	}, ", "))
	for _, omission := range r.Dropped {
		fmt.Fprintf(out, "Dropped %s: %d\n", omission.What, omission.Count)
	}
	for _, omission := range r.LeftOut {
		fmt.Fprintf(out, "Left out, as the format cannot hold them, %s: %d\n", omission.What, omission.Count)
	}
	for _, entry := range r.Skipped {
		fmt.Fprintf(out, "Skipped %s\n", terminal.Text(entry))
	}
}
