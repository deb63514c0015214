package archive

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
)

// Owners gives the new owner for an old one. It is applied to owners, to last owners and rezzers
// that are set, and never to creators. Its methods change their argument in place, and on a nil
// Owners do nothing.
type Owners func(old uuid.UUID) uuid.UUID

// MapOwners gives each owner in a map to another, and all the rest to fallback unless that is
// nil. With neither it returns nil.
func MapOwners(owners map[uuid.UUID]uuid.UUID, fallback *uuid.UUID) Owners {
	if len(owners) == 0 && fallback == nil {
		return nil
	}
	return func(old uuid.UUID) uuid.UUID {
		if owner, mapped := owners[old]; mapped {
			return owner
		} else if fallback != nil {
			return *fallback
		}
		return old
	}
}

// editDetails rewrites the cold record of every part, and decodes a run of equal ones once.
func editDetails(l *linkset.Linkset, edit func(*linkset.Details)) error {
	var before, after linkset.Record
	for i := range l.Parts {
		part := &l.Parts[i]
		if i == 0 || part.Cold != before {
			details, err := part.Details()
			if err != nil {
				return fmt.Errorf("part %s: %w", part.ID, err)
			}
			edit(&details)
			before, after = part.Cold, details.Record()
		}
		part.Cold = after
	}
	return nil
}

func (o Owners) ifSet(ids ...*uuid.UUID) {
	for _, id := range ids {
		if *id != uuid.Nil {
			*id = o(*id)
		}
	}
}

// Linkset remaps the owners of l's parts and of the items in them.
func (o Owners) Linkset(l *linkset.Linkset) error {
	if o == nil {
		return nil
	}
	return editDetails(l, func(d *linkset.Details) {
		d.OwnerID = o(d.OwnerID)
		o.ifSet(&d.LastOwnerID, &d.RezzerID)
		for i := range d.Inventory {
			item := &d.Inventory[i]
			item.OwnerID = o(item.OwnerID)
			o.ifSet(&item.LastOwnerID)
		}
	})
}

// Parcel remaps a parcel's owner. A parcel that leaves its group is no longer group-owned.
func (o Owners) Parcel(p *Parcel) {
	if o == nil {
		return
	}
	if owner := o(p.OwnerID); owner != p.OwnerID {
		p.OwnerID, p.IsGroupOwned = owner, p.IsGroupOwned && owner == p.GroupID
	}
}

// Item remaps an inventory item's owner.
func (o Owners) Item(item *Item) {
	if o != nil {
		item.Owner = o(item.Owner)
	}
}

const idPattern = `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`

var ownerElement = regexp.MustCompile(`<(OwnerID|LastOwnerID|RezzerID)>\s*(?:<(?:UUID|Guid)>\s*)?(` + idPattern + `)`)

// Asset returns an asset's content with the owners in an object remapped. The size and all other
// bytes stay the same. An object is read into memory; any other content is returned as it is.
func (o Owners) Asset(a Asset, content io.Reader) (io.Reader, error) {
	if o == nil || a.Type != objectAsset {
		return content, nil
	}
	data, err := readAsset(a, content)
	if err != nil {
		return nil, err
	}
	for _, at := range ownerElement.FindAllSubmatchIndex(data, -1) {
		text := data[at[4]:at[5]]
		if old := uuid.MustParse(string(text)); old != uuid.Nil || string(data[at[2]:at[3]]) == "OwnerID" {
			copy(text, o(old).String())
		}
	}
	return bytes.NewReader(data), nil
}

func readAsset(a Asset, content io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(content, oar.MaxObjectSize+1))
	if err == nil && len(data) > oar.MaxObjectSize {
		return nil, fmt.Errorf("asset %s: %w: more than %d bytes", a.ID, oar.ErrLimit, oar.MaxObjectSize)
	}
	return data, err
}
