package linkset

import (
	"math"

	"github.com/google/uuid"
)

// Item is one entry in a part's inventory. Start from [DefaultItem].
type Item struct {
	ItemID, OldItemID, AssetID               uuid.UUID
	CreatorID, OwnerID, LastOwnerID, GroupID uuid.UUID
	Name, Description, CreatorData           string
	// AssetType and InvType are OpenSimulator's numbers for what the asset is and how it is listed.
	AssetType, InvType int32
	// CreationDate is in Unix seconds.
	CreationDate uint32
	Flags        uint32

	BasePermissions, CurrentPermissions, GroupPermissions, EveryonePermissions, NextPermissions uint32

	// PermsGranter gave a script the run-time permissions in PermsMask.
	PermsGranter uuid.UUID
	PermsMask    uint32
	OwnerChanged bool

	Extra Extra
}

const allPermissions = math.MaxInt32

// DefaultItem returns an item with every permission granted.
func DefaultItem() Item {
	return Item{
		BasePermissions: allPermissions, CurrentPermissions: allPermissions, GroupPermissions: allPermissions,
		EveryonePermissions: allPermissions, NextPermissions: allPermissions,
	}
}

// visit fixes the numbering of stored fields: add new ones at the end only.
func (it *Item) visit(c *codec) {
	c.ids(&it.ItemID, &it.OldItemID, &it.AssetID, &it.CreatorID, &it.OwnerID, &it.LastOwnerID, &it.GroupID, &it.PermsGranter)
	c.strings(&it.Name, &it.Description, &it.CreatorData)
	integers(c, &it.AssetType, &it.InvType)
	integers(c, &it.CreationDate, &it.Flags, &it.PermsMask)
	for _, mask := range [...]*uint32{
		&it.BasePermissions, &it.CurrentPermissions, &it.GroupPermissions, &it.EveryonePermissions, &it.NextPermissions,
	} {
		integer(c, mask, allPermissions)
	}
	c.bools(&it.OwnerChanged)
	it.Extra.visit(c)
}
