package archive

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/oar"
)

func (s Size) inParcelCells() Size { return Size{s.X / oar.ParcelCell, s.Y / oar.ParcelCell} }

// holders has, for each cell of a region, the index of its parcel, or -1.
type holders []int32

// findHolders numbers parcels from first. Where they overlap, the earlier one has the cell.
func findHolders(parcels []*Parcel, cells Size, first int) holders {
	found := slices.Repeat(holders{-1}, cells.X*cells.Y)
	for i, p := range slices.Backward(parcels) {
		for at, b := range p.Bitmap {
			for ; b != 0; b &= b - 1 {
				if cell := 8*at + bits.TrailingZeros8(b); cell < len(found) {
					found[cell] = int32(first + i)
				}
			}
		}
	}
	return found
}

// bitmapCells believes a square bitmap over the stated size, which old archives lack.
func bitmapCells(parcels []*Parcel, stated Size) Size {
	cells := stated.inParcelCells()
	if len(parcels) > 0 {
		count := 8 * len(parcels[0].Bitmap)
		if side := int(math.Sqrt(float64(count))); count > cells.X*cells.Y && side*side == count {
			return Size{side, side}
		}
	}
	return cells
}

// Parcels returns the target's parcels once incoming has been placed and cut out of existing. They
// cover the whole region exactly once, and emptied ones are gone. To replace a region's parcels,
// pass one from [oar.NewParcel] as existing: it keeps what incoming does not cover. Land that
// neither covers goes to a new parcel without an owner. An incoming parcel gets other ids only if
// its own are taken. The arguments are not changed, and the results share their other slices.
func (p *Placer) Parcels(incoming, existing []*Parcel) []*Parcel {
	cells, sourceCells := p.target.inParcelCells(), bitmapCells(incoming, p.source)
	land, source := findHolders(existing, cells, 0), findHolders(incoming, sourceCells, len(existing))
	p.eachCell(oar.ParcelCell, sourceCells, cells, func(to, from int) {
		if source[from] >= 0 {
			land[to] = source[from]
		}
	})
	all := slices.Concat(existing, incoming)
	var seed uuid.UUID
	for _, parcel := range all {
		seed = uuid.NewSHA1(seed, parcel.GlobalID[:])
	}
	all = append(all, oar.NewParcel(uuid.NewSHA1(seed, nil), uuid.Nil, p.target.X, p.target.Y))

	var placed []*Parcel
	for i, bitmap := range land.bitmaps(len(all)) {
		if bitmap == nil {
			continue
		}
		parcel := new(*all[i])
		if !bytes.Equal(bitmap, parcel.Bitmap) {
			parcel.Bitmap = bitmap
			parcel.Area = parcel.BitmapArea()
		}
		if i >= len(existing) && p.active && parcel.UserLocation != (mgl32.Vec3{}) {
			p.moveLandingPoint(parcel)
		}
		placed = append(placed, parcel)
	}
	makeIDsUnique(placed, seed)
	return placed
}

// bitmaps gives the last parcel the cells that have none, and a parcel without cells no bitmap.
func (h holders) bitmaps(parcels int) [][]byte {
	bitmaps := make([][]byte, parcels)
	for cell, holder := range h {
		if holder < 0 {
			holder = int32(parcels - 1)
		}
		if bitmaps[holder] == nil {
			bitmaps[holder] = make([]byte, (len(h)+7)/8)
		}
		bitmaps[holder][cell/8] |= 1 << (cell % 8)
	}
	return bitmaps
}

func (p *Placer) moveLandingPoint(parcel *Parcel) {
	var kept bool
	if parcel.UserLocation, kept = p.point(parcel.UserLocation); !kept {
		parcel.UserLocation = mgl32.Vec3{}
	} else if p.cosine != 1 {
		parcel.UserLookAt = p.turn.Rotate(parcel.UserLookAt)
	}
}

func makeIDsUnique(parcels []*Parcel, seed uuid.UUID) {
	global, local, last := map[uuid.UUID]bool{}, map[int]bool{}, 0
	for _, p := range parcels {
		last = max(last, p.LocalID)
	}
	for _, p := range parcels {
		if local[p.LocalID] {
			last++
			p.LocalID = last
		}
		if global[p.GlobalID] {
			seed = uuid.NewSHA1(seed, p.GlobalID[:])
			p.GlobalID = seed
		}
		global[p.GlobalID], local[p.LocalID] = true, true
	}
}
