package archive

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

// ItemPath returns the names of an item's folders and its own, joined by slashes.
func ItemPath(item *Item) string { return strings.Join(append(item.Folder.Names(), item.Name), "/") }

// FindItem returns the one item that has the given id, [ItemPath] or name. It follows a link.
func FindItem(items []*Item, wanted string) (*Item, error) {
	var found []*Item
	for _, item := range items {
		if strings.EqualFold(item.ID.String(), wanted) || ItemPath(item) == strings.TrimPrefix(wanted, "/") || item.Name == wanted {
			found = append(found, item)
		}
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("there is no item %q", wanted)
	case len(found) > 1:
		return nil, fmt.Errorf("%d items match %q; give a path or an id, such as %s", len(found), wanted, found[0].ID)
	}
	for _, target := range items {
		if found[0].IsLink() && target.ID == found[0].AssetID {
			return target, nil
		}
	}
	return found[0], nil
}

// Rez returns the linksets of an object item, standing at a point: the middle of their roots in x
// and y, and the lowest root in z. They keep the ids in the asset. A single one takes the item's
// name and description, as in OpenSimulator, and none is an attachment any more.
func Rez(item *Item, open OpenAsset, at mgl32.Vec3) ([]*linkset.Linkset, error) {
	if !item.IsObject() {
		return nil, fmt.Errorf("item %q is not an object", item.Name)
	}
	_, data, err := open.read(item.AssetID, func(Asset) bool { return true })
	if err != nil {
		return nil, fmt.Errorf("item %q: %w", item.Name, err)
	}
	all, err := new(objectxml.Parser).ParseAll(data)
	if err != nil {
		return nil, fmt.Errorf("item %q: asset %s: %w", item.Name, item.AssetID, err)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("item %q: asset %s holds no object", item.Name, item.AssetID)
	}
	low, high := all[0].Position, all[0].Position
	for _, l := range all {
		for axis, v := range l.Position {
			low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
		}
	}
	foot := mgl32.Vec3{(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]}
	for _, l := range all {
		l.Position = at.Add(l.Position.Sub(foot))
		root := &l.Parts[0]
		details, _ := root.Details() // the parser has just made the record
		if root.Shape.PCode == linkset.PCodePrim && root.Shape.State != 0 {
			details.LastAttachPoint, root.Shape.State = root.Shape.State, 0
		}
		if len(all) == 1 {
			l.Position, root.Name, details.Description = at, item.Name, item.Description
		}
		root.Cold = details.Record()
	}
	return all, nil
}

var takenObjects = Folder("").Child("Objects", uuid.NewSHA1(uuid.Nil, []byte("Objects")))

// takeIntoInventory is the reverse of Rez. Ids are derived, so equal objects give equal items.
func takeIntoInventory(w *oar.InventoryWriter, l *linkset.Linkset) error {
	document, err := objectxml.AppendAsset(nil, l)
	if err != nil {
		return fmt.Errorf("object %s: %w", l.ID, err)
	}
	root, _ := l.Parts[0].Details() // AppendAsset has decoded it
	asset := Asset{ID: uuid.NewSHA1(l.ID, document), Type: objectAsset, Size: int64(len(document))}
	if err := w.Asset(asset, bytes.NewReader(document)); err != nil {
		return err
	}
	return w.Item(&Item{
		Folder: takenObjects, ID: uuid.NewSHA1(asset.ID, nil), AssetID: asset.ID, AssetType: objectAsset, InvType: objectAsset,
		Name: l.Name(), Description: root.Description, Owner: root.OwnerID, GroupID: root.GroupID,
		CreatorUUID: root.CreatorID.String(), CreatorData: root.CreatorData, CreationDate: int64(root.CreationDate),
		BasePermissions: root.BaseMask, CurrentPermissions: root.OwnerMask,
		EveryOnePermissions: root.EveryoneMask, NextPermissions: root.NextOwnerMask,
	})
}
