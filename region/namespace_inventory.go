package region

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// Item is one entry of an inventory. An item is an object, and a child of its holder: it is
// saved, unloaded, loaded, moved and deleted with it. An equipped item that has a body is
// in the world whenever its holder is, at the holder's pose.
type Item struct {
	// ID is zero for an item that is to be generated from Template.
	ID       property.Ref
	Template string
	Equipped bool
}

// inventoryNamespace has one key, items. In it a plain name stands for an item of that template.
type inventoryNamespace struct{ plain }

func (inventoryNamespace) column(r *Region) ecs.Kind { return r.holder }
func (inventoryNamespace) has(o Object) bool         { return o.region.holder.Has(o.entity) }

// Items lists what the object holds, oldest first.
func (o Object) Items() (items []Item) {
	for _, child := range o.Children() {
		if h := child.header(); h.held {
			items = append(items, Item{child.Ref(), h.template, h.equipped})
		}
	}
	return items
}

func (inventoryNamespace) values(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, property.Map{"items": o.Items()})
}

func decodeItems(values property.Map) (items []Item, err error) {
	var given struct{ Items []any }
	if err := property.Unmarshal(values, &given); err != nil {
		return nil, err
	}
	items = make([]Item, len(given.Items))
	for i, value := range given.Items {
		if name, isName := value.(string); isName {
			items[i].Template = name
		} else if err := property.Unmarshal(value, &items[i]); err != nil {
			return nil, property.At(fmt.Sprintf("items[%d]", i), err)
		}
	}
	return items, nil
}

// prepare makes the inventory equal the list: new entries are generated, and items left out are deleted.
func (inventoryNamespace) prepare(d *draft, values property.Map) error {
	items, err := decodeItems(values)
	if err != nil {
		return err
	}
	held := d.object.Items()
	if _, given := values["items"]; !given {
		items = held
	}
	drafts := make([]*draft, len(items))
	d.budget.depth++
	defer func() { d.budget.depth-- }()
	for i, item := range items {
		if item.ID == (property.Ref{}) {
			drafts[i], err = d.draftNew(Spec{Template: item.Template}, d.budget)
		} else if !slices.ContainsFunc(held, func(h Item) bool { return h.ID == item.ID }) {
			err = property.Errorf("id", "the object does not hold %s", item.ID.ID())
		}
		if err != nil {
			return property.At(fmt.Sprintf("items[%d]", i), err)
		}
	}
	d.then(func(o Object) error { return o.stock(d, items, drafts, held) })
	return nil
}

// stock makes the new items now, for the namespaces that need them, and the rest once nothing can fail.
func (o Object) stock(d *draft, items []Item, drafts []*draft, held []Item) error {
	r := o.region
	if !r.holder.Has(o.entity) {
		r.holder.Add(o.entity)
		d.ifUndone(func(o Object) { r.holder.Remove(o.entity) })
	}
	var made []Object
	for i, change := range drafts {
		if change == nil {
			continue
		}
		item, err := r.create(Spec{Template: items[i].Template, Parent: o}, change)
		if err != nil {
			return err
		}
		item.setHeld(true, items[i].Equipped)
		d.ifUndone(func(Object) { item.destroy() })
		made = append(made, item)
	}
	d.finally(func(o Object) {
		for _, was := range held {
			at := slices.IndexFunc(items, func(item Item) bool { return item.ID == was.ID })
			switch item := r.lookUp(was.ID.ID()); {
			case item.Parent() != o: // a hook has taken it
			case at < 0:
				item.destroy()
			default:
				item.setHeld(true, items[at].Equipped)
			}
		}
		if o.live() {
			r.complete(slices.DeleteFunc(made, func(item Object) bool { return !item.isPending() }), o.Persistent())
		}
	})
	return nil
}

func (inventoryNamespace) stored(Object) (property.Map, error) { return property.Map{}, nil }
func (inventoryNamespace) restore(o Object, _ property.Map)    { o.region.holder.Add(o.entity) }
func (inventoryNamespace) leave(o Object, _ bool)              { o.region.holder.Remove(o.entity) }

// Hold puts an object in this one's inventory, or changes whether it is equipped.
// To take it out, give it another parent.
func (o Object) Hold(item Object, equipped bool) error {
	if o.recorded() {
		defer o.note("Hold", item, equipped)()
	}
	if err := cmp.Or(o.changeable(), item.changeable()); err != nil {
		return err
	}
	if item.Parent() != o {
		if err := item.SetParent(o); err != nil {
			return err
		}
	}
	o.region.holder.Add(o.entity)
	if o.live() { // a new holder passes its persistence on as it is added to the world
		item.setPersistent(o.Persistent())
	}
	item.setHeld(true, equipped)
	return nil
}

func (o Object) setHeld(held, equipped bool) {
	h := o.header()
	if h == nil || h.held == held && h.equipped == equipped {
		return
	}
	position := o.Position()
	h = o.editHeader()
	h.held, h.equipped = held, equipped
	o.region.watches.touch(o.Parent())
	if o.HasBody() {
		o.region.tables.Position.Set(o.entity, position)
		o.followHolder()
	}
}

// refitEquipment is for an object that has gained or lost its body, and may be an item or hold some.
func (o Object) refitEquipment() {
	for _, each := range append(o.Children(), o) {
		if h := each.header(); h != nil && h.equipped {
			each.followHolder()
		}
	}
}

// followHolder puts an item in the world, or takes it out, as its holder and its state demand.
func (o Object) followHolder() {
	h, holder := o.header(), o.Parent()
	if !o.HasBody() {
		return
	}
	o.mount(holder, h.equipped && holder.HasBody(), component.Local{Rotation: mgl32.QuatIdent()})
	if h := o.header(); h.held && h.stage == stageLive {
		o.setSpawned(h.equipped && holder.Spawned())
	}
}
