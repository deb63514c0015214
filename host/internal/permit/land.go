package permit

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// The flags of a parcel that are obeyed, as OpenSimulator numbers them.
const (
	FlagFly        = 0x1
	FlagBuild      = 0x40
	flagGroupOnly  = 0x100
	flagAccessList = 0x200
	flagBanList    = 0x400
	flagGroupBuild = 0x4000000
)

const (
	// primsPerCell is what 256 m by 256 m holds at an object bonus of 1, as in OpenSimulator.
	primsPerCell = 15_000
	// Nothing is placed more than maxDepth under the ground, or above maxHeight.
	maxDepth, maxHeight  = 64, 4096
	listAllows, listBans = 1, 2
)

// ParcelAt returns the parcel under a point, or nil outside the region.
func ParcelAt(s *region.Scene, at mgl32.Vec3) *archive.Parcel {
	sizeX, sizeY := s.Region().Size()
	if !(at[0] >= 0 && at[1] >= 0 && at[0] <= float32(sizeX) && at[1] <= float32(sizeY)) {
		return nil
	}
	for _, parcel := range s.Parcels() {
		if parcel.Contains(min(int(at[0]), sizeX-1), min(int(at[1]), sizeY-1), sizeX) {
			return parcel
		}
	}
	return nil
}

// Rules reports whether a parcel's flags do not bind a person.
func (p Person) Rules(parcel *archive.Parcel) bool {
	return p.Role == play.Admin || p.Owns(parcel.OwnerID)
}

func (p Person) inGroupOf(parcel *archive.Parcel) bool {
	return slices.Contains(p.Groups, parcel.GroupID)
}

func within(s *region.Scene, at mgl32.Vec3) (*archive.Parcel, error) {
	parcel := ParcelAt(s, at)
	if parcel == nil || !(at[2] >= s.GroundHeight(at[0], at[1])-maxDepth && at[2] <= maxHeight) {
		sizeX, sizeY := s.Region().Size()
		return nil, deny("that is outside the region, which is %d m by %d m, and from %d m under the ground up to %d m", sizeX, sizeY, maxDepth, maxHeight)
	}
	return parcel, nil
}

// Place refuses to let a person put so many new parts at a point, or move an object there.
func Place(s *region.Scene, who Person, at mgl32.Vec3, addedParts int, moving region.Object) error {
	parcel, err := within(s, at)
	switch {
	case err != nil || who.Role == play.Admin:
		return err
	case who.Rules(parcel):
	case !who.Role.AtLeast(play.Builder):
		return deny("a visitor builds only on land of their own, such as their workroom")
	case parcel.Flags&FlagBuild == 0 && (parcel.Flags&flagGroupBuild == 0 || !who.inGroupOf(parcel)):
		return deny("the parcel %.80q does not let others build", parcel.Name)
	}
	if moving.HasBody() && (!Standing(moving) || ParcelAt(s, moving.Position()) != parcel) {
		addedParts += len(moving.Linkset().Parts)
	}
	// Counting is slow, and needless if the whole region holds less.
	if room := Capacity(s, parcel); addedParts > 0 && s.Counts().Parts+addedParts > room {
		if used := Used(s, parcel); used+addedParts > room {
			return deny("the parcel %.80q holds %d prims, and has %d", parcel.Name, room, used)
		}
	}
	return nil
}

// Standing reports whether an object is in the world by itself, and not as someone's item.
func Standing(o region.Object) bool { return o.Spawned() && !held(o) }

func held(o region.Object) bool {
	return slices.ContainsFunc(o.Parent().Items(), func(item region.Item) bool { return item.ID == o.Ref() })
}

// Capacity is how many prims a parcel holds.
func Capacity(s *region.Scene, parcel *archive.Parcel) int {
	return int(primsPerCell * s.Settings().ObjectBonus * float64(parcel.BitmapArea()) / (region.CellSize * region.CellSize))
}

// Used counts the prims whose root stands on a parcel, apart from avatars and what they wear.
func Used(s *region.Scene, parcel *archive.Parcel) (parts int) {
	const far = 1e6
	sizeX, _ := s.Region().Size()
	// The rows that the bitmap touches bound the search.
	rowBytes := sizeX / oar.ParcelCell / 8
	first := slices.IndexFunc(parcel.Bitmap, func(b byte) bool { return b != 0 })
	last := len(parcel.Bitmap) - 1
	for last > 0 && parcel.Bitmap[last] == 0 {
		last--
	}
	south, north := float32(first/rowBytes*oar.ParcelCell), float32((last/rowBytes+1)*oar.ParcelCell)
	for _, o := range s.InBox(mgl32.Vec3{0, south, -far}, mgl32.Vec3{float32(sizeX), north, far}, nil) {
		at, kind := o.Position(), o.Type()
		if parcel.Contains(int(at[0]), int(at[1]), sizeX) && kind != region.TypePlayer && kind != region.TypeMob && Standing(o) {
			parts += len(o.Linkset().Parts)
		}
	}
	return parts
}

// Fly refuses to let a person take off at a point.
func Fly(s *region.Scene, who Person, at mgl32.Vec3) error {
	switch parcel := ParcelAt(s, at); {
	case parcel == nil || who.Rules(parcel):
	case s.Settings().BlockFly:
		return deny("nobody flies in this region")
	case parcel.Flags&FlagFly == 0:
		return deny("the parcel %.80q does not let others fly", parcel.Name)
	}
	return nil
}

// Enter refuses to let a person arrive at a point. The time is in Unix seconds.
func Enter(s *region.Scene, who Person, at mgl32.Vec3, now int64) error {
	parcel, err := within(s, at)
	if err != nil || who.Rules(parcel) {
		return err
	}
	listed := func(list int) bool {
		return slices.ContainsFunc(parcel.AccessList, func(entry oar.ParcelAccess) bool {
			return entry.List == list && who.Owns(entry.AgentID) && (entry.Expires == 0 || entry.Expires > now)
		})
	}
	invited := parcel.Flags&flagAccessList != 0 && listed(listAllows) || parcel.Flags&flagGroupOnly != 0 && who.inGroupOf(parcel)
	if parcel.Flags&flagBanList != 0 && listed(listBans) || parcel.Flags&(flagAccessList|flagGroupOnly) != 0 && !invited {
		return deny("the parcel %.80q is closed to you", parcel.Name)
	}
	return nil
}
