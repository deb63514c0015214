package api

import (
	"math"
	"math/bits"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/region"
)

// spot is x and y in metres.
type spot [2]int

type outline struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	// Inside is a place in the parcel that is near its middle.
	Inside spot `json:"inside"`
	// Rings have the parcel on their left.
	Rings [][]spot `json:"rings"`
}

func getOutlines(c *call) (any, error) {
	var sizeX, sizeY int
	parcels, err := borrow(c, func(s *region.Scene) []*archive.Parcel {
		sizeX, sizeY = s.Region().Size()
		return slices.Clone(s.Parcels())
	})
	outlines := make([]outline, len(parcels))
	for i, parcel := range parcels {
		if outlines[i] = outlineOf(parcel, sizeX, sizeY); !c.caller.owns(parcel.OwnerID) {
			outlines[i].Name = "" // as in listParcels, what is not theirs is not described to them
		}
	}
	return object{"parcels": outlines}, err
}

func outlineOf(parcel *archive.Parcel, sizeX, sizeY int) outline {
	const cell = oar.ParcelCell
	var cells, starts []spot
	var sum spot
	for i, set := range parcel.Bitmap {
		for ; set != 0; set &= set - 1 {
			at := i*8 + bits.TrailingZeros8(set)
			x, y := at%(sizeX/cell)*cell, at/(sizeX/cell)*cell
			cells, sum = append(cells, spot{x, y}), spot{sum[0] + x, sum[1] + y}
		}
	}
	found, nearest, edges := outline{ID: parcel.GlobalID, Name: parcel.Name, Rings: [][]spot{}}, math.MaxInt, map[spot][]spot{}
	for _, at := range cells {
		x, y := at[0], at[1]
		if dx, dy := x-sum[0]/len(cells), y-sum[1]/len(cells); dx*dx+dy*dy < nearest {
			nearest, found.Inside = dx*dx+dy*dy, spot{x + cell/2, y + cell/2}
		}
		corners := [...]spot{at, {x + cell, y}, {x + cell, y + cell}, {x, y + cell}, at}
		for side, next := range [...]spot{{x, y - cell}, {x + cell, y}, {x, y + cell}, {x - cell, y}} {
			if next[0] < 0 || next[1] < 0 || next[0] >= sizeX || next[1] >= sizeY || !parcel.Contains(next[0], next[1], sizeX) {
				starts, edges[corners[side]] = append(starts, corners[side]), append(edges[corners[side]], corners[side+1])
			}
		}
	}
	for _, at := range starts {
		var ring []spot
		for heading := (spot{}); len(edges[at]) > 0; {
			next := edges[at][0]
			if step := (spot{next[0] - at[0], next[1] - at[1]}); step != heading {
				ring, heading = append(ring, at), step
			}
			edges[at], at = edges[at][1:], next
		}
		if ring != nil {
			found.Rings = append(found.Rings, ring)
		}
	}
	return found
}
