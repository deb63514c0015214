package objectxml

import (
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

const itemElement = "TaskInventoryItem"

type itemValues struct {
	linkset.Item
	holder uuid.UUID
}

var itemSchema = newSchema(itemValues{Item: linkset.DefaultItem()}, []field[itemValues]{
	{"AssetID", 0, func(v *itemValues) any { return &v.AssetID }},
	{"BasePermissions", 0, func(v *itemValues) any { return &v.BasePermissions }},
	{"CreationDate", 0, func(v *itemValues) any { return &v.CreationDate }},
	{"CreatorID", 0, func(v *itemValues) any { return &v.CreatorID }},
	{"CreatorData", optional, func(v *itemValues) any { return &v.CreatorData }},
	{"Description", 0, func(v *itemValues) any { return &v.Description }},
	{"EveryonePermissions", 0, func(v *itemValues) any { return &v.EveryonePermissions }},
	{"Flags", 0, func(v *itemValues) any { return &v.Flags }},
	{"GroupID", 0, func(v *itemValues) any { return &v.GroupID }},
	{"GroupPermissions", 0, func(v *itemValues) any { return &v.GroupPermissions }},
	{"InvType", 0, func(v *itemValues) any { return &v.InvType }},
	{"ItemID", 0, func(v *itemValues) any { return &v.ItemID }},
	{"OldItemID", 0, func(v *itemValues) any { return &v.OldItemID }},
	{"LastOwnerID", 0, func(v *itemValues) any { return &v.LastOwnerID }},
	{"Name", 0, func(v *itemValues) any { return &v.Name }},
	{"NextPermissions", 0, func(v *itemValues) any { return &v.NextPermissions }},
	{"OwnerID", 0, func(v *itemValues) any { return &v.OwnerID }},
	{"CurrentPermissions", 0, func(v *itemValues) any { return &v.CurrentPermissions }},
	{"ParentID", derived, func(v *itemValues) any { return &v.holder }},
	{"ParentPartID", derived, func(v *itemValues) any { return &v.holder }},
	{"PermsGranter", 0, func(v *itemValues) any { return &v.PermsGranter }},
	{"PermsMask", 0, func(v *itemValues) any { return &v.PermsMask }},
	{"Type", 0, func(v *itemValues) any { return &v.AssetType }},
	{"OwnerChanged", 0, func(v *itemValues) any { return &v.OwnerChanged }},
})

func (p *Parser) readInventory(open *tag) []linkset.Item {
	var items []linkset.Item
	irregular := len(open.attributes) > 0
	for next := (tag{}); p.child(open, &next); {
		if next.is(itemElement) {
			items = append(items, p.readItem(&next))
			p.limit(open, len(items), MaxChildren, "items")
		} else {
			p.skip(&next)
			irregular = true
		}
	}
	p.irregular = irregular
	return items
}

func (p *Parser) readItem(open *tag) linkset.Item {
	values, spans, start := &p.item, p.itemSpans[:0], p.pos
	*values = itemSchema.blank
	id := unknownElement
	for from, next := start, (tag{}); p.child(open, &next); from = p.pos {
		id = itemSchema.find(next.name, ownScope, id+1)
		spans = append(spans, itemSchema.read(p, id, values, &next, from, false))
		p.limit(open, len(spans), MaxChildren, "elements")
	}
	p.itemSpans = spans
	if p.err == nil {
		values.Extra = itemSchema.extra(source{p.src[start:], spans}, ownScope, values, nil)
		values.Extra.Attributes = addAttributes("", open)
	}
	return values.Item
}

func (w *writer) inventory(items []linkset.Item) {
	values := itemValues{holder: w.part}
	for _, values.Item = range items {
		w.open(itemElement, values.Extra.Attributes)
		itemSchema.writeFields(w, 0, len(itemSchema.fields), &values, &values.Extra)
		w.raw(values.Extra.Elements)
		w.close(itemElement)
	}
}
