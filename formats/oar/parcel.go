package oar

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// Parcel is one file of landdata/. Fields are named after OpenSimulator's elements.
type Parcel struct {
	GlobalID, OwnerID, GroupID, AuthBuyerID, SnapshotID, MediaID uuid.UUID

	Name, Description, MusicURL, MediaURL string

	LocalID int
	// Area is as the file states it, in square metres. [Parcel.BitmapArea] measures it.
	Area int
	// Bitmap has one bit for each 4 m square of the region, lowest bit first, in rows from the south.
	Bitmap       []byte
	Flags        uint32
	IsGroupOwned bool

	Category, Status, LandingType, SalePrice int
	// ClaimDate is in Unix seconds.
	ClaimDate int64
	// OtherCleanTime is the minutes until others' objects are returned, or 0 for never.
	OtherCleanTime           int
	UserLocation, UserLookAt mgl32.Vec3
	AccessList               []ParcelAccess

	// Raw is the file as it was, or empty. It gives [Parcel.Encode] what the fields leave out.
	Raw []byte
}

// ParcelAccess lets one avatar into a parcel, or keeps it out.
type ParcelAccess struct {
	AgentID uuid.UUID
	// Expires is in Unix seconds, or 0 for never.
	Expires int64
	// List is 1 to allow and 2 to ban.
	List int
}

// ParcelCell is the side, in metres, of a square of [Parcel.Bitmap].
const ParcelCell = 4

// NewParcel returns a parcel that covers a whole region, with the rules of a new one in OpenSimulator.
func NewParcel(id, owner uuid.UUID, sizeX, sizeY int) *Parcel {
	const defaultFlags, landDirectly = 0x2800204b, 2
	return &Parcel{
		GlobalID: id, OwnerID: owner, Name: "Your Parcel", LocalID: 1, Area: sizeX * sizeY,
		Bitmap: bytes.Repeat([]byte{0xff}, (sizeX/ParcelCell*(sizeY/ParcelCell)+7)/8),
		Flags:  defaultFlags, LandingType: landDirectly,
	}
}

// BitmapArea returns the square metres that the bitmap covers.
func (p *Parcel) BitmapArea() int {
	cells := 0
	for _, b := range p.Bitmap {
		cells += bits.OnesCount8(b)
	}
	return cells * ParcelCell * ParcelCell
}

// Contains reports whether the parcel covers the point x, y of a region that is sizeX metres wide.
func (p *Parcel) Contains(x, y, sizeX int) bool {
	if x < 0 || y < 0 || x >= sizeX || y >= MaxRegionSize {
		return false
	}
	cell := y/ParcelCell*(sizeX/ParcelCell) + x/ParcelCell
	return cell/8 < len(p.Bitmap) && p.Bitmap[cell/8]>>(cell%8)&1 != 0
}

const (
	parcelElement      = "LandData"
	accessListElement  = "ParcelAccessList"
	accessEntryElement = "ParcelAccessEntry"
)

func (p *Parcel) bindings() []binding {
	return []binding{
		{"Area", &p.Area}, {"AuthBuyerID", &p.AuthBuyerID}, {"Category", &p.Category}, {"ClaimDate", &p.ClaimDate},
		{"GlobalID", &p.GlobalID}, {"GroupID", &p.GroupID}, {"IsGroupOwned", &p.IsGroupOwned}, {"Bitmap", &p.Bitmap},
		{"Description", &p.Description}, {"Flags", &p.Flags}, {"LandingType", &p.LandingType}, {"Name", &p.Name},
		{"Status", &p.Status}, {"LocalID", &p.LocalID}, {"MediaID", &p.MediaID}, {"MediaURL", &p.MediaURL},
		{"MusicURL", &p.MusicURL}, {"OwnerID", &p.OwnerID}, {"SalePrice", &p.SalePrice}, {"SnapshotID", &p.SnapshotID},
		{"UserLocation", &p.UserLocation}, {"UserLookAt", &p.UserLookAt}, {"OtherCleanTime", &p.OtherCleanTime},
	}
}

func (a *ParcelAccess) bindings() []binding {
	return []binding{{"AgentID", &a.AgentID}, {"Time", &a.Expires}, {"AccessList", &a.List}}
}

// ParseParcel reads a file of landdata/. The result's Raw is data.
func ParseParcel(data []byte) (*Parcel, error) {
	p := &Parcel{Raw: data}
	if err := parseDocument(data, parcelElement, p.read); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Parcel) read(document *xmltree.Node) error {
	for _, entry := range document.Child(accessListElement).All(accessEntryElement) {
		var access ParcelAccess
		if err := readValues(entry, access.bindings()); err != nil {
			return err
		}
		p.AccessList = append(p.AccessList, access)
	}
	return readValues(document, p.bindings())
}

// Encode returns the file in the form that OpenSimulator reads: Raw, with the fields' values
// wherever they differ from it. It fails only if Raw is damaged.
func (p *Parcel) Encode() ([]byte, error) {
	var stored Parcel
	document, before, err := reopen(p.Raw, parcelElement, stored.read, stored.bindings())
	if err != nil {
		return nil, err
	}
	writeValues(document, p.bindings(), before)
	if !slices.Equal(p.AccessList, stored.AccessList) {
		p.writeAccess(document.Ensure(accessListElement), stored.AccessList)
	}
	return document.Compact(), nil
}

// writeAccess reuses the element of each avatar that stays, for the sake of what else it holds.
func (p *Parcel) writeAccess(list *xmltree.Node, stored []ParcelAccess) {
	extras := map[uuid.UUID][]*xmltree.Node{}
	for i, entry := range list.All(accessEntryElement) {
		extras[stored[i].AgentID] = entry.Children
	}
	list.Take(accessEntryElement)
	for _, access := range p.AccessList {
		entry := list.Add(accessEntryElement, "")
		entry.Children = extras[access.AgentID]
		delete(extras, access.AgentID)
		writeValues(entry, access.bindings(), nil)
	}
}
