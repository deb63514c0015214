package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func (c *conversion) finishInventory() error {
	if c.item != "" {
		item, err := archive.FindItem(c.items, c.item)
		if err != nil {
			return err
		}
		c.items, c.folders = []*archive.Item{item}, nil
	}
	before := len(c.items)
	c.items = slices.DeleteFunc(c.items, func(item *archive.Item) bool { return !c.keepsItem(item) })
	c.report.drop("inventory items, as asked", before-len(c.items))
	for _, f := range slices.DeleteFunc(c.folders, c.excludesFolder) {
		if err := c.writer.Folder(c.base.folderFor(f)); err != nil {
			return err
		}
	}
	if c.rezzedInto != nil {
		return c.rezItems()
	}
	return c.writeItems(c.items)
}

func (c *conversion) keepsItem(item *archive.Item) bool {
	c.load.Owners.Item(item)
	needs := archive.References{}
	needs.AddItem(item)
	_, _, err := c.spool.Open(item.AssetID)
	lacksAsset := c.skipBadAssets && len(needs) > 0 && err != nil
	return c.save.Item(item) && !lacksAsset && !namedAmong(c.excludeItems, item.Name, item.ID) && !c.excludesFolder(item.Folder)
}

func (c *conversion) excludesFolder(f archive.Folder) bool {
	return f != "" && (namedAmong(c.excludeFolders, f.Name(), f.ID()) || c.excludesFolder(f.Parent()))
}

func namedAmong(wanted []string, name string, id uuid.UUID) bool {
	return slices.ContainsFunc(wanted, func(w string) bool { return w == name || strings.EqualFold(w, id.String()) })
}

func (c *conversion) writeItems(items []*archive.Item) error {
	for _, item := range items {
		if !c.base.admit(mergeKey{"item", item.ID.String()}, c.load.MergeReplaceObjects) {
			c.report.drop("inventory items that are there already", 1)
			continue
		}
		c.used.AddItem(item)
		c.report.Items++
		item.Folder = c.base.folderFor(item.Folder)
		if err := c.writer.Item(item); err != nil {
			return err
		}
	}
	return nil
}

// rezItems spreads the objects evenly over the region. The writer counts the rest as left out.
func (c *conversion) rezItems() error {
	const height = 25
	objects := slices.DeleteFunc(slices.Clone(c.items), func(item *archive.Item) bool { return !item.IsObject() })
	side, taken := int(math.Ceil(math.Sqrt(float64(len(objects))))), map[uuid.UUID]bool{}
	for i, item := range objects {
		spacing := float32(archive.CellSize) / float32(side)
		linksets, err := archive.Rez(item, c.spool.Open, mgl32.Vec3{(float32(i%side) + 0.5) * spacing, (float32(i/side) + 0.5) * spacing, height})
		if err != nil && !c.load.SkipBad {
			return err
		} else if err != nil {
			c.report.Skipped = append(c.report.Skipped, err.Error())
		}
		keepInside(linksets)
		for _, l := range linksets {
			if err := l.RemapIDs(replacementsForTaken(l, taken, item.ID)); err != nil {
				return err
			}
			if err := c.takeLinkset(c.rezzedInto, l); err != nil {
				return err
			}
		}
	}
	return c.writeItems(slices.DeleteFunc(c.items, (*archive.Item).IsObject))
}

// keepInside moves a wide coalesced object away from the region's edges.
func keepInside(linksets []*linkset.Linkset) {
	var shift mgl32.Vec3
	for _, l := range linksets {
		for axis, v := range l.Position[:2] {
			shift[axis] = min(max(shift[axis], 1-v), archive.CellSize-1-v)
		}
	}
	for _, l := range linksets {
		l.Position = l.Position.Add(shift)
	}
}

// replacementsForTaken derives new ids where copies of an object share theirs, and adds to taken.
func replacementsForTaken(l *linkset.Linkset, taken map[uuid.UUID]bool, seed uuid.UUID) map[uuid.UUID]uuid.UUID {
	ids := map[uuid.UUID]uuid.UUID{}
	for _, part := range l.Parts {
		id := part.ID
		for taken[id] {
			id = uuid.NewSHA1(seed, id[:])
		}
		ids[part.ID], taken[id] = id, true
	}
	return ids
}
