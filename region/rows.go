package region

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// savedHeader is the row "object". Only the keys that are not zero are written.
type savedHeader struct {
	Template               string
	Name                   *string
	Parent                 property.Ref
	Held, Equipped, Doomed bool
	Relationships          []Relationship
	News                   []RelationshipChange
}

// headerRow has no Data for an imported linkset that nothing has been done to. A portable row
// spells out a default name, since another region will give the object another number.
func (o Object) headerRow(portable bool) linkset.Namespace {
	h := o.header()
	saved := savedHeader{h.template, nil, o.Parent().Ref(), h.held, h.equipped, h.doomed, h.relationships, h.news}
	if h.named || portable && h.template != "" {
		saved.Name = new(o.Name())
	}
	if saved.Template == "" && saved.Name == nil && saved.Parent == (property.Ref{}) && !saved.Doomed && len(saved.Relationships)+len(saved.News) == 0 {
		return linkset.Namespace{Name: headerName}
	}
	values, _ := marshalMap(property.Marshal, saved) // it has no number that could be NaN
	maps.DeleteFunc(values, func(key string, value any) bool {
		list, isList := value.([]any)
		return isList && len(list) == 0 || value == nil || value == false || value == property.Ref{} || value == "" && key != "name"
	})
	return linkset.Namespace{Name: headerName, Data: property.Encode(values)}
}

// row has no Data if there is nothing to store.
func (o Object) row(b *binding) (linkset.Namespace, error) {
	row := linkset.Namespace{Name: b.name}
	if !b.has(o) {
		return row, nil
	}
	values, err := b.stored(o)
	if values != nil && err == nil {
		row.Data = property.Encode(values)
	}
	return row, property.At(b.name, err)
}

// capture returns a loaded object whole, as a value that another region or an archive can take.
func (o Object) capture() (*linkset.Linkset, error) {
	l := o.current()
	for _, b := range o.region.namespaces {
		row, err := o.row(b)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be saved: %s", o, err.Error())
		}
		setRow(l, row)
	}
	setRow(l, o.headerRow(true))
	return l, nil
}

// setRow adds, replaces or, if it has no Data, removes a row.
func setRow(l *linkset.Linkset, row linkset.Namespace) {
	at, found := slices.BinarySearchFunc(l.Namespaces, row.Name, func(n linkset.Namespace, name string) int { return cmp.Compare(n.Name, name) })
	switch {
	case found && row.Data == "":
		l.Namespaces = slices.Concat(l.Namespaces[:at], l.Namespaces[at+1:])
	case found:
		l.Namespaces = slices.Concat(l.Namespaces[:at], []linkset.Namespace{row}, l.Namespaces[at+1:])
	case row.Data != "":
		l.Namespaces = slices.Insert(slices.Clip(l.Namespaces), at, row)
	}
}

// decodeRows returns an object's namespaces, and its header apart.
func decodeRows(l *linkset.Linkset) (values Values, saved savedHeader, err error) {
	for _, row := range l.Namespaces {
		decoded, err := property.Decode(row.Data)
		if err == nil && row.Name == headerName {
			err = property.UnmarshalLenient(decoded, &saved)
		} else if err == nil {
			if values == nil {
				values = Values{}
			}
			values[row.Name], err = decoded, checkName("namespace", row.Name)
		}
		if err != nil {
			return nil, saved, fmt.Errorf("object %s, namespace %.80q: %w", l.ID, row.Name, err)
		}
	}
	return values, saved, nil
}
