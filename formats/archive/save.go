package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// Permissions is a set of OpenSimulator's permission bits.
type Permissions uint32

// The permissions that a save can require.
const (
	Transfer Permissions = 0x2000
	Modify   Permissions = 0x4000
	Copy     Permissions = 0x8000
)

// ParsePermissions reads any of the letters C, T and M.
func ParsePermissions(letters string) (p Permissions, _ error) {
	for _, letter := range strings.ToUpper(letters) {
		bit, ok := map[rune]Permissions{'C': Copy, 'T': Transfer, 'M': Modify}[letter]
		if !ok {
			return 0, fmt.Errorf("%q is not a permission; use C, T and M", letter)
		}
		p |= bit
	}
	return p, nil
}

// SaveOptions is OpenSimulator's options for what a saved archive says. The zero value changes
// nothing. The methods change their argument in place, so clone what is shared.
type SaveOptions struct {
	// Publish removes owners and groups from objects, their items and parcels.
	Publish bool
	// Require keeps only the objects that grant these to EstateOwner, who belongs to Groups, and
	// the inventory items that have them.
	Require     Permissions
	EstateOwner uuid.UUID
	Groups      []uuid.UUID
	// Home is the URL of the grid, which is recorded for creators that have none.
	Home string
	// UserName returns "First Last" for Home, or "" if it does not know. It may be nil.
	UserName func(uuid.UUID) string
}

const unknownUser = "Unknown User"

// Linkset applies the options to l, and reports whether it is to be saved.
func (o *SaveOptions) Linkset(l *linkset.Linkset) (keep bool, err error) {
	keep = true
	if o.Publish || o.Require != 0 || o.Home != "" {
		err = editDetails(l, func(d *linkset.Details) {
			keep = keep && o.permits(d)
			o.edit(d)
		})
	}
	return keep, err
}

func (o *SaveOptions) permits(d *linkset.Details) bool {
	granted := Permissions(d.EveryoneMask)
	if granted&Copy != 0 {
		granted |= Transfer
	}
	switch {
	case d.CreatorID == o.EstateOwner:
		return true
	case d.OwnerID == o.EstateOwner:
		granted = Permissions(d.BaseMask)
	case slices.Contains(o.Groups, d.GroupID):
		granted |= Permissions(d.GroupMask)
	}
	return granted&o.Require == o.Require
}

func (o *SaveOptions) edit(d *linkset.Details) {
	o.credit(&d.CreatorData, d.CreatorID)
	if o.Publish {
		d.OwnerID, d.LastOwnerID, d.GroupID, d.RezzerID = uuid.Nil, uuid.Nil, uuid.Nil, uuid.Nil
	}
	for i := range d.Inventory {
		item := &d.Inventory[i]
		if o.credit(&item.CreatorData, item.CreatorID); o.Publish {
			item.OwnerID, item.LastOwnerID, item.GroupID = uuid.Nil, uuid.Nil, uuid.Nil
		}
	}
}

func (o *SaveOptions) credit(data *string, creator uuid.UUID) {
	if o.Home != "" && *data == "" {
		*data = o.Home + ";" + o.nameOf(creator)
	}
}

func (o *SaveOptions) nameOf(user uuid.UUID) string {
	if o.UserName == nil {
		return unknownUser
	}
	return cmp.Or(o.UserName(user), unknownUser)
}

// Parcel applies the options to p.
func (o *SaveOptions) Parcel(p *Parcel) {
	if o.Publish {
		p.OwnerID, p.GroupID, p.IsGroupOwned = uuid.Nil, uuid.Nil, false
	}
}

// Item applies the options to an inventory item, and reports whether it is to be saved.
func (o *SaveOptions) Item(item *Item) (keep bool) {
	if o.Publish {
		item.Owner, item.GroupID, item.GroupOwned = uuid.Nil, uuid.Nil, false
	}
	if o.Home != "" && item.CreatorData == "" {
		if creator, err := uuid.Parse(item.CreatorUUID); err == nil {
			item.CreatorData = fmt.Sprintf("%s/%s;%s", strings.TrimSuffix(o.Home, "/"), creator, o.nameOf(creator))
		} else if name, ok := strings.CutPrefix(item.CreatorUUID, "ospa:n="); ok {
			item.CreatorData = o.Home + ";" + name
		}
	}
	return Permissions(item.CurrentPermissions)&o.Require == o.Require
}
