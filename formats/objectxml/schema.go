package objectxml

import "reflect"

// A schema lists the known children of an element in the order that OpenSimulator writes them,
// and binds each to a value in a T. Reader and writer share it. Every field has a value of its own
// that reading replaces whole; prediction relies on that.
type schema[T any] struct {
	fields []field[T]
	blank  T
	byName [2]map[string]fieldID
}

type field[T any] struct {
	name   string
	traits traits
	// value returns a pointer, whose type decides the spelling.
	value func(*T) any
}

// fieldID is an index into a schema's fields, or negative for what is no field.
type fieldID int16

const (
	unknownElement fieldID = -1 - iota
	// markup is what the caller deals with itself: a container's own tags, or a group's parts.
	markup
)

type traits uint8

const (
	// inShape marks the children of a part's Shape, which share the part's schema.
	inShape traits = 1 << iota
	// optional fields are not written while they have their default.
	optional
	// hot fields have no place in the cold record.
	hot
	// derived fields are written from other values, and never read.
	derived
	// byMaterial fields mean the material's value when absent, and are always written.
	byMaterial
)

// scope picks the fields of the element itself, or those of its Shape.
type scope uint8

const (
	ownScope scope = iota
	shapeScope
)

func (f *field[T]) scope() scope { return scope(f.traits & inShape) }

func newSchema[T any](blank T, fields []field[T]) *schema[T] {
	s := &schema[T]{fields: fields, blank: blank, byName: [2]map[string]fieldID{{}, {}}}
	for i := range fields {
		s.byName[fields[i].scope()][fields[i].name] = fieldID(i)
	}
	return s
}

// find looks a name up, trying guess first.
func (s *schema[T]) find(name []byte, in scope, guess fieldID) fieldID {
	if guess >= 0 && int(guess) < len(s.fields) && s.fields[guess].name == string(name) && s.fields[guess].scope() == in {
		return guess
	}
	if id, ok := s.byName[in][string(name)]; ok {
		return id
	}
	return unknownElement
}

func (s *schema[T]) copyField(id fieldID, to, from *T) {
	if s.fields[id].traits&derived != 0 {
		return // its value is another field's
	}
	value := s.fields[id].value
	reflect.ValueOf(value(to)).Elem().Set(reflect.ValueOf(value(from)).Elem())
}

// read consumes the element that open starts, and returns its span, which began at from. A value
// that cannot be read is an error if strict, and otherwise leaves the span irregular.
func (s *schema[T]) read(p *Parser, id fieldID, values *T, open *tag, from int, strict bool) span {
	irregular := false
	if id == unknownElement || s.fields[id].traits&derived != 0 {
		p.skip(open)
	} else {
		p.irregular = false
		err := p.readValue(s.fields[id].value(values), open)
		if err != nil && strict {
			p.failAt(open.start, open, err)
		}
		irregular = p.irregular || err != nil
	}
	return span{length: int32(p.pos - from), lead: int32(open.start - from), field: id, irregular: irregular}
}
