package oar

import (
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"math/bits"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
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

	// Raw is the file as it was, with whatever the fields above leave out.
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

const parcelCell = 4

// BitmapArea returns the square metres that the bitmap covers.
func (p *Parcel) BitmapArea() int {
	cells := 0
	for _, b := range p.Bitmap {
		cells += bits.OnesCount8(b)
	}
	return cells * parcelCell * parcelCell
}

// Contains reports whether the parcel covers the point x, y of a region that is sizeX metres wide.
func (p *Parcel) Contains(x, y, sizeX int) bool {
	if x < 0 || y < 0 || x >= sizeX || y >= MaxRegionSize {
		return false
	}
	cell := y/parcelCell*(sizeX/parcelCell) + x/parcelCell
	return cell/8 < len(p.Bitmap) && p.Bitmap[cell/8]>>(cell%8)&1 != 0
}

func parseParcel(data []byte) (*Parcel, error) {
	var file struct {
		XMLName xml.Name `xml:"LandData"`
		section
		Access []section `xml:"ParcelAccessList>ParcelAccessEntry"`
	}
	if err := unmarshal(data, &file); err != nil {
		return nil, err
	}
	p := &Parcel{Raw: data}
	var bitmap string
	if err := file.assign(map[string]any{
		"GlobalID": &p.GlobalID, "OwnerID": &p.OwnerID, "GroupID": &p.GroupID, "AuthBuyerID": &p.AuthBuyerID,
		"SnapshotID": &p.SnapshotID, "MediaID": &p.MediaID, "Name": &p.Name, "Description": &p.Description,
		"MusicURL": &p.MusicURL, "MediaURL": &p.MediaURL, "LocalID": &p.LocalID, "Area": &p.Area,
		"Bitmap": &bitmap, "Flags": &p.Flags, "IsGroupOwned": &p.IsGroupOwned, "Category": &p.Category,
		"Status": &p.Status, "LandingType": &p.LandingType, "SalePrice": &p.SalePrice, "ClaimDate": &p.ClaimDate,
		"OtherCleanTime": &p.OtherCleanTime, "UserLocation": &p.UserLocation, "UserLookAt": &p.UserLookAt,
	}); err != nil {
		return nil, err
	}
	var err error
	if p.Bitmap, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(bitmap), "")); err != nil {
		return nil, fmt.Errorf("<Bitmap>: %w", err)
	}
	for _, entry := range file.Access {
		var access ParcelAccess
		if err := entry.assign(map[string]any{
			"AgentID": &access.AgentID, "Time": &access.Expires, "AccessList": &access.List,
		}); err != nil {
			return nil, err
		}
		p.AccessList = append(p.AccessList, access)
	}
	return p, nil
}
