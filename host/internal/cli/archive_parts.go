package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

type partList struct {
	Parts []partRow `json:"parts"`
}

type partRow struct {
	ID       uuid.UUID `json:"uuid"`
	Root     uuid.UUID `json:"root"`
	Link     int32     `json:"link"`
	Position [3]number `json:"position"`
	Rotation [4]number `json:"rotation"`
	Scale    [3]number `json:"scale"`
	Name     string    `json:"name"`
	Shape    string    `json:"shape"`
	Region   string    `json:"region"`
	region   int
}

// number is null in JSON where an archive has NaN or an infinity.
type number float32

func (n number) String() string { return strconv.FormatFloat(float64(n), 'g', -1, 32) }

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return []byte(n.String()), nil
}

func listParts(read archiveReader, files []string) (report, error) {
	rows := []partRow{}
	manifest, err := read(files[0], archive.Handler{Linkset: func(r *archive.Region, l *linkset.Linkset) error {
		for i, part := range l.Parts {
			at, turn := l.WorldTransform(i)
			rows = append(rows, partRow{
				ID: part.ID, Root: l.ID, Link: part.LinkNum, Name: part.Name, Shape: part.Shape.Kind().String(), region: r.Index,
				Position: [3]number{number(at[0]), number(at[1]), number(at[2])},
				Rotation: [4]number{number(turn.V[0]), number(turn.V[1]), number(turn.V[2]), number(turn.W)},
				Scale:    [3]number{number(part.Scale[0]), number(part.Scale[1]), number(part.Scale[2])},
			})
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i].Region = manifest.Regions[rows[i].region].Name
	}
	slices.SortStableFunc(rows, func(a, b partRow) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return &partList{rows}, nil
}

func (list *partList) writeText(out io.Writer) {
	fmt.Fprintln(out, "uuid\troot\tlink\tx\ty\tz\tqx\tqy\tqz\tqw\tsx\tsy\tsz\tname\tshape\tregion")
	for _, row := range list.Parts {
		fmt.Fprintf(out, "%s\t%s\t%d\t", row.ID, row.Root, row.Link)
		for _, n := range slices.Concat(row.Position[:], row.Rotation[:], row.Scale[:]) {
			fmt.Fprint(out, n.String(), "\t")
		}
		fmt.Fprintf(out, "%s\t%s\t%s\n", terminal.Cell(row.Name), row.Shape, terminal.Cell(row.Region))
	}
}
