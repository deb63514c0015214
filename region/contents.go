package region

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// Contents is all that a region held between two beats. It never changes.
type Contents struct {
	// Tick is the last beat before it.
	Tick uint64

	clock  time.Duration
	region archive.Region
	land   archive.Land
	owner  uuid.UUID
	files  *fileSet
	data   map[dataKey]string
	// untouched says that the region had no objects, and the land it was made with.
	untouched bool
	// objects is in order of id.
	objects []captured
}

type captured struct {
	*linkset.Linkset
	number               int64
	unloaded, persistent bool

	parent               uuid.UUID
	held, player, avatar bool
	// person says that it has the PlayerNamespace.
	person bool
}

// portableHeader is the keys that an archive adds to the row "object", for what a region
// otherwise knows from its store.
type portableHeader struct {
	// Order is the place among its parent's children, from 0.
	Order    int
	Unloaded bool
}

// complete does the part of a capture that needs no access to the region.
func (c *Contents) complete() error {
	slices.SortFunc(c.objects, func(a, b captured) int { return cmp.Compare(a.number, b.number) })
	children := map[uuid.UUID]int{}
	for i := range c.objects {
		o := &c.objects[i]
		values, saved, err := decodeRows(o.Linkset)
		if err != nil {
			return err
		}
		o.parent, o.held, o.player, o.avatar = saved.Parent.ID(), saved.Held, values[worldName]["type"] == TypePlayer, values[avatarName] != nil
		_, o.person = values[PlayerNamespace]
		added := property.Map{}
		if o.parent != uuid.Nil {
			added["order"] = int64(children[o.parent])
			children[o.parent]++
		}
		if o.unloaded {
			added["unloaded"] = true
		} else if values[behavioursName] != nil { // its row may be from an earlier slice
			addToRow(o.Linkset, behavioursName, property.Map{"clock": int64(c.clock)})
		}
		addToRow(o.Linkset, headerName, added)
	}
	slices.SortFunc(c.objects, func(a, b captured) int { return compareIDs(a.ID, b.ID) })
	return nil
}

// rowOf is empty for a row that is absent or damaged.
func rowOf(l *linkset.Linkset, name string) property.Map {
	if at := slices.IndexFunc(l.Namespaces, func(row linkset.Namespace) bool { return row.Name == name }); at >= 0 {
		if values, err := property.Decode(l.Namespaces[at].Data); err == nil && values != nil {
			return values
		}
	}
	return property.Map{}
}

func addToRow(l *linkset.Linkset, name string, added property.Map) {
	if len(added) > 0 {
		values := rowOf(l, name)
		maps.Copy(values, added)
		setRow(l, linkset.Namespace{Name: name, Data: property.Encode(values)})
	}
}

// families returns the ids of the objects that match, and of their descendants.
func (c *Contents) families(matches func(captured) bool) map[uuid.UUID]bool {
	children := map[uuid.UUID][]uuid.UUID{}
	var heads []uuid.UUID
	for _, o := range c.objects {
		if o.parent != uuid.Nil {
			children[o.parent] = append(children[o.parent], o.ID)
		}
		if matches(o) {
			heads = append(heads, o.ID)
		}
	}
	return withDescendants(heads, children)
}

func withDescendants(queue []uuid.UUID, children map[uuid.UUID][]uuid.UUID) map[uuid.UUID]bool {
	found := map[uuid.UUID]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !found[id] {
			found[id], queue = true, append(queue, children[id]...)
		}
	}
	return found
}

// pick returns the selected objects and their descendants.
func (c *Contents) pick(selection Selection) (picked []*linkset.Linkset, err error) {
	matches, err := selection.matcher(c.land.Parcels, c.region.SizeX)
	if err != nil {
		return nil, err
	}
	byID := len(selection.IDs) > 0
	// An import would make a visitor stay for ever.
	passing := c.families(func(o captured) bool { return !byID && !o.persistent && (o.player || o.avatar || o.Temporary()) })
	people := c.families(func(o captured) bool { return !byID && o.person })
	// An item's own position means nothing: it goes where its holder does.
	chosen := c.families(func(o captured) bool { return matches(o.Linkset) && (!o.held || byID || selection.All()) })
	for _, o := range c.objects {
		if chosen[o.ID] && !people[o.ID] && (o.persistent || !passing[o.ID]) {
			picked = append(picked, o.Linkset)
		}
	}
	return picked, nil
}

func (c *Contents) has(id uuid.UUID) bool {
	_, found := slices.BinarySearchFunc(c.objects, id, func(o captured, id uuid.UUID) int { return compareIDs(o.ID, id) })
	return found
}
