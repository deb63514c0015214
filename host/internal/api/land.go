package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

type settingsView struct {
	archive.Settings
	EstateOwner uuid.UUID
}

// shown gives a struct's fields as keys, less those that are bytes of a file.
func shown(value any) (property.Map, error) {
	plain, err := property.Marshal(value)
	if err != nil {
		return nil, errors.New(err.Error()) // the stored value is at fault, not the request
	}
	values := plain.(property.Map)
	delete(values, "raw")
	delete(values, "bitmap")
	return values, nil
}

// edit applies a request's keys to a struct, and refuses the fixed ones.
func edit(pointer any, keys property.Map, fixed ...string) error {
	for _, key := range append(fixed, "raw", "bitmap") {
		if _, given := keys[key]; given {
			return property.Errorf(key, "cannot be set")
		}
	}
	return property.Unmarshal(keys, pointer)
}

func getSettings(c *call) (any, error) {
	return c.inScene(0, func(s *region.Scene) (any, error) { return shown(settingsView{s.Settings(), s.EstateOwner()}) })
}

func patchSettings(c *call) (any, error) {
	keys := property.Map{}
	if err := c.decode(&keys); err != nil {
		return nil, err
	}
	return c.inScene(hosting.Writing, func(s *region.Scene) (any, error) {
		view := settingsView{s.Settings(), s.EstateOwner()}
		if err := edit(&view, keys); err != nil {
			return nil, err
		}
		if err := s.SetSettings(view.Settings); err != nil {
			return nil, err
		}
		if view.EstateOwner != s.EstateOwner() {
			s.SetEstateOwner(view.EstateOwner)
		}
		return shown(view)
	})
}

func listParcels(c *call) (any, error) {
	return c.inScene(0, func(s *region.Scene) (any, error) {
		byID := map[string]*archive.Parcel{}
		for _, parcel := range s.Parcels() {
			if c.caller.owns(parcel.OwnerID) {
				byID[fmt.Sprintf("%010d %s", parcel.LocalID, parcel.GlobalID)] = parcel
			}
		}
		page, next, err := c.pageOf(slices.Sorted(maps.Keys(byID)))
		parcels := make([]property.Map, len(page))
		for i := 0; i < len(page) && err == nil; i++ {
			parcels[i], err = shown(byID[page[i]])
		}
		return object{"parcels": parcels, "next": next}, err
	})
}

func createParcel(c *call) (any, error) {
	c.status = http.StatusCreated
	return c.editParcel(func(s *region.Scene, keys property.Map) (*archive.Parcel, error) {
		if keys["rectangle"] == nil {
			return nil, property.Errorf("rectangle", "is needed: [west, south, east, north] in metres")
		}
		sizeX, sizeY := s.Region().Size()
		// Not the estate owner's, who unless set is whichever user was first given land.
		return oar.NewParcel(uuid.New(), uuid.Nil, sizeX, sizeY), nil
	})
}

func patchParcel(c *call) (any, error) {
	return c.editParcel(func(s *region.Scene, keys property.Map) (*archive.Parcel, error) {
		parcel, err := s.Parcel(c.PathValue("parcel"))
		if !c.caller.isAdmin() && (errors.Is(err, region.ErrNotFound) || err == nil && !c.caller.owns(parcel.OwnerID)) {
			return nil, refuse(http.StatusNotFound, "you have no parcel %.80q", c.PathValue("parcel"))
		}
		return parcel, cmp.Or(err, c.caller.mayEditParcel(keys))
	})
}

func (c *call) editParcel(find func(*region.Scene, property.Map) (*archive.Parcel, error)) (any, error) {
	keys := property.Map{}
	if err := c.decode(&keys); err != nil {
		return nil, err
	}
	return c.inScene(hosting.Writing, func(s *region.Scene) (any, error) {
		found, err := find(s, keys)
		if err != nil {
			return nil, err
		}
		view := struct {
			archive.Parcel
			Rectangle *[4]int
		}{Parcel: *found}
		if err := edit(&view, keys, "global_id", "local_id", "area"); err != nil {
			return nil, err
		}
		if view.Rectangle != nil {
			if view.Bitmap, err = bitmapOf(*view.Rectangle, s.Region()); err != nil {
				return nil, err
			}
			view.Area = view.BitmapArea()
		}
		if err := s.SetParcel(view.Parcel); err != nil {
			return nil, err
		}
		if found, err = s.Parcel(view.GlobalID.String()); err != nil {
			return nil, err
		}
		return shown(found)
	})
}

func bitmapOf(rectangle [4]int, r *region.Region) ([]byte, error) {
	const cell = oar.ParcelCell
	sizeX, sizeY := r.Size()
	west, south, east, north := rectangle[0], rectangle[1], rectangle[2], rectangle[3]
	if west < 0 || south < 0 || east <= west || north <= south || east > sizeX || north > sizeY || (west|south|east|north)%cell != 0 {
		return nil, property.Errorf("rectangle", "wants [west, south, east, north] inside the region, in multiples of %d m", cell)
	}
	bitmap := make([]byte, sizeX/cell*sizeY/cell/8)
	for y := south / cell; y < north/cell; y++ {
		for x := west / cell; x < east/cell; x++ {
			at := y*sizeX/cell + x
			bitmap[at/8] |= 1 << (at % 8)
		}
	}
	return bitmap, nil
}

func getGround(c *call) (any, error) {
	at, err := c.numbers("at", 2)
	if err != nil {
		return nil, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) { return object{"height": s.GroundHeight(at[0], at[1])}, nil })
}

func putGround(c *call) (any, error) {
	var body struct {
		X, Y, Width int
		Heights     []float32
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	return c.inScene(hosting.Writing, func(s *region.Scene) (any, error) { return nil, s.SetHeights(body.X, body.Y, body.Width, body.Heights) })
}
