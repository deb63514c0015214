package region

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/internal/imprint"
	"github.com/heartland-sim/heartland/region/store"
	"github.com/heartland-sim/heartland/systems/component"
)

const (
	landSpace = "land"
	ownerKey  = "estate owner"
)

// estate is a region's land, and the files that came with its archives.
type estate struct {
	// land is replaced, never changed. Its terrain is as it came; tiles hold the edits since.
	land  *archive.Land
	tiles map[tile][]float32
	// stored names the blobs of land that the store has. With none, the land is untouched.
	stored    map[string]bool
	owner     uuid.UUID
	files     *fileSet
	ownsBlobs bool
}

func (e *estate) restore(r *Region, values []store.Value) (err error) {
	e.ownsBlobs, e.stored, e.tiles = r.config.Blobs == nil, map[string]bool{}, map[tile][]float32{}
	e.files = newFileSet(cmp.Or(r.config.Blobs, new(store.Blobs)))
	blobs := map[string][]byte{}
	for _, v := range values {
		switch {
		case v.Space == landSpace:
			blobs[v.Key], e.stored[v.Key] = []byte(v.Data), true
		case v.Space == tileSpace:
			err = e.restoreTile(v)
		case v.Space == assetSpace || v.Space == entrySpace:
			var f file
			err = decodeStruct(v.Data, &f)
			e.files.add(f)
		case v.Space == ownSpace && v.Key == ownerKey:
			e.owner, err = uuid.Parse(v.Data)
		}
		if err != nil {
			return fmt.Errorf("its stored %s %q: %w", v.Space, v.Key, err)
		}
	}
	if e.land, err = archive.LandFromBlobs(blobs); err != nil {
		return fmt.Errorf("its stored land: %w", err)
	}
	if e.land.Settings == nil {
		e.land.Settings = oar.DefaultSettings()
	}
	if len(e.land.Parcels) == 0 {
		e.land.Parcels = []*archive.Parcel{r.wholeParcel()}
	}
	if e.land.Terrain != nil || r.config.Terrain == nil {
		return nil
	}
	e.land.Terrain = r.config.Terrain
	if blobs, err = e.land.Blobs(); err == nil {
		e.replaceLand(r, e.land, blobs, true)
	}
	return err
}

func (r *Region) wholeParcel() *archive.Parcel {
	return oar.NewParcel(uuid.NewSHA1(r.config.ID, []byte("parcel")), r.estate.owner, r.config.SizeX, r.config.SizeY)
}

func (e *estate) close() error {
	if e.ownsBlobs {
		return e.files.blobs.Close()
	}
	return nil
}

// replaceLand takes blobs from land.Blobs, which need not hold the terrain if that is as it was.
func (e *estate) replaceLand(r *Region, land *archive.Land, blobs map[string][]byte, withTerrain bool) {
	for name := range e.stored {
		if blobs[name] == nil && (withTerrain || !strings.HasPrefix(name, "terrain/")) {
			r.saver.putValue(landSpace, name, "")
			delete(e.stored, name)
		}
	}
	for name, data := range blobs {
		// The bytes are never changed, and a large terrain would take a beat to copy.
		r.saver.putValue(landSpace, name, unsafe.String(unsafe.SliceData(data), len(data)))
		e.stored[name] = true
	}
	inputs{r}.SetLand(imprint.Share(land))
}

func blobsWithoutTerrain(land archive.Land) (map[string][]byte, error) {
	land.Terrain = nil
	return land.Blobs()
}

func (s *Scene) editLand(edit func(*archive.Land)) error {
	r := s.owner()
	land := *r.estate.land
	edit(&land)
	blobs, err := blobsWithoutTerrain(land)
	if err != nil {
		return property.At("", err)
	}
	r.estate.replaceLand(r, &land, blobs, false)
	return nil
}

// Settings returns a copy of the region's settings. They are kept for export and for
// plug-ins; the simulation does not read them.
func (s *Scene) Settings() archive.Settings { return *s.owner().estate.land.Settings }

// SetSettings replaces the settings. It refuses a number that it would change to one out of range.
func (s *Scene) SetSettings(settings archive.Settings) error {
	if s.recorded() {
		defer s.note("SetSettings", settings)()
	}
	was := s.Settings()
	const highest = component.Ceiling
	for _, number := range []struct {
		key                 string
		was, now, low, high float64
	}{
		{"water_height", was.WaterHeight, settings.WaterHeight, -highest, highest},
		{"terrain_raise_limit", was.TerrainRaiseLimit, settings.TerrainRaiseLimit, -highest, highest},
		{"terrain_lower_limit", was.TerrainLowerLimit, settings.TerrainLowerLimit, -highest, highest},
		{"agent_limit", float64(was.AgentLimit), float64(settings.AgentLimit), 0, 1e6},
		{"maturity_rating", float64(was.MaturityRating), float64(settings.MaturityRating), 0, 2},
		{"object_bonus", was.ObjectBonus, settings.ObjectBonus, 0, 1000},
	} {
		if number.now != number.was && !(number.now >= number.low && number.now <= number.high) {
			return property.Errorf(number.key, "%v is not from %v to %v", number.now, number.low, number.high)
		}
	}
	return s.editLand(func(land *archive.Land) { land.Settings = &settings })
}

// EstateOwner is the user who owns the region: unless set, the first that owns a parcel.
func (s *Scene) EstateOwner() uuid.UUID {
	owner := s.owner().estate.owner
	for _, parcel := range s.Parcels() {
		owner = cmp.Or(owner, parcel.OwnerID)
	}
	return owner
}

// SetEstateOwner changes the estate owner.
func (s *Scene) SetEstateOwner(owner uuid.UUID) {
	if s.recorded() {
		defer s.note("SetEstateOwner", owner)()
	}
	s.owner().estate.owner = owner
	s.region.saver.putValue(ownSpace, ownerKey, owner.String())
}

// Parcels returns the parcels, which cover the region exactly once and must not be changed.
func (s *Scene) Parcels() []*archive.Parcel { return s.owner().estate.land.Parcels }

// Parcel returns the parcel with a global id, a local id or a name.
func (s *Scene) Parcel(wanted string) (*archive.Parcel, error) {
	return findParcel(s.Parcels(), wanted)
}

func findParcel(parcels []*archive.Parcel, wanted string) (*archive.Parcel, error) {
	for _, key := range []func(*archive.Parcel) string{
		func(p *archive.Parcel) string { return p.GlobalID.String() },
		func(p *archive.Parcel) string { return strconv.Itoa(p.LocalID) },
		func(p *archive.Parcel) string { return p.Name },
	} {
		found := slices.DeleteFunc(slices.Clone(parcels), func(p *archive.Parcel) bool { return !strings.EqualFold(key(p), wanted) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, failure(ErrConflict, "%d parcels go by %.80q: give a global id", len(found), wanted)
		}
	}
	return nil, failure(ErrNotFound, "there is no parcel %.80q", wanted)
}

// SetParcel replaces the parcel that has the same global id, or adds one. Its land is cut out
// of the others, and any that is left with none goes. Land that it gives up becomes a parcel with no owner.
func (s *Scene) SetParcel(parcel archive.Parcel) error {
	if s.recorded() {
		defer s.note("SetParcel", parcel)()
	}
	r := s.owner()
	if want := len(r.wholeParcel().Bitmap); len(parcel.Bitmap) != want || parcel.BitmapArea() == 0 {
		return property.Errorf("bitmap", "must be %d bytes and cover some land", want)
	}
	return s.editLand(func(land *archive.Land) {
		land.Parcels = slices.Clone(land.Parcels)
		if at := slices.IndexFunc(land.Parcels, func(p *archive.Parcel) bool { return p.GlobalID == parcel.GlobalID }); at >= 0 {
			if bytes.Equal(land.Parcels[at].Bitmap, parcel.Bitmap) {
				land.Parcels[at] = &parcel
				return
			}
			land.Parcels = slices.Delete(land.Parcels, at, at+1)
		}
		land.Parcels = archive.Placement{}.Between(r.extent(), r.extent()).Parcels([]*archive.Parcel{&parcel}, land.Parcels)
	})
}

func (r *Region) extent() archive.Size { return archive.Size{X: r.config.SizeX, Y: r.config.SizeY} }
