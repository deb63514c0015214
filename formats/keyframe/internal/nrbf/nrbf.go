// Package nrbf reads the .NET binary format (MS-NRBF) as plain data. Type names are only labels:
// nothing is looked up, loaded or run.
package nrbf

import (
	"errors"
	"fmt"
	"slices"
)

// Limits on a stream.
const (
	MaxDepth   = 32
	MaxValues  = 1 << 21
	MaxMembers = 256
)

// Value is nil, a bool, a float64 (for any number), a string, an *Object, a []Value or a reference
// to one of the last three, which [Document.Resolve] follows.
type Value any

type reference int32

// Object is an instance of a class or a struct.
type Object struct {
	class  *class
	values []Value
}

// Document is a stream's graph of objects. It may have cycles.
type Document struct {
	root    reference
	objects map[reference]Value
}

// Root returns the object that was serialised.
func (d *Document) Root() Value { return d.objects[d.root] }

// Resolve follows a reference, to nil if it dangles. Other values are returned as they are.
func (d *Document) Resolve(v Value) Value {
	if id, ok := v.(reference); ok {
		return d.objects[id]
	}
	return v
}

// Member returns a member of an object, resolved. It is nil if there is no such object or member.
func (d *Document) Member(v Value, name string) Value {
	if object, ok := d.Resolve(v).(*Object); ok {
		if i := slices.Index(object.class.members, name); i >= 0 {
			return d.Resolve(object.values[i])
		}
	}
	return nil
}

// The types of record.
const (
	recordHeader         = 0
	recordKnownClass     = 1
	recordSystemClass    = 4
	recordClass          = 5
	recordString         = 6
	recordArray          = 7
	recordPrimitive      = 8
	recordReference      = 9
	recordNull           = 10
	recordEnd            = 11
	recordLibrary        = 12
	recordFewNulls       = 13
	recordManyNulls      = 14
	recordPrimitiveArray = 15
	recordObjectArray    = 16
	recordStringArray    = 17
)

// Parse reads a whole stream.
func Parse(data string) (*Document, error) {
	p := parser{reader: reader{data: data}, classes: map[reference]*class{}}
	if p.byte() != recordHeader {
		return nil, errors.New("not a .NET binary stream")
	}
	p.Document = Document{root: p.id(), objects: map[reference]Value{}}
	p.take(12) // header id and version
	for p.err == nil {
		kind := p.recordType()
		if kind == recordEnd {
			return &p.Document, nil
		}
		p.record(kind, 0)
	}
	return nil, p.err
}

type parser struct {
	reader
	Document
	classes map[reference]*class
	values  int
}

// class has the layout of its objects.
type class struct {
	members []string
	// primitives has the type of each member that is stored bare, and zero for one that is a record.
	primitives []byte
}

func (p *parser) id() reference { return reference(p.int32()) }

// recordType passes over libraries, which may stand before any record.
func (p *parser) recordType() byte {
	for {
		kind := p.byte()
		if kind != recordLibrary {
			return kind
		}
		p.id()
		p.string()
	}
}

func (p *parser) record(kind byte, depth int) Value {
	if depth > MaxDepth {
		p.fail(fmt.Errorf("objects nest over %d deep", MaxDepth))
		return nil
	}
	switch kind {
	case recordNull:
		return nil
	case recordReference:
		return p.id()
	case recordPrimitive:
		return p.primitive(p.byte())
	}
	id := p.id()
	var value Value
	switch kind {
	case recordString:
		value = p.string()
	case recordClass, recordSystemClass:
		p.classes[id] = p.class(kind == recordClass)
		value = p.object(p.classes[id], depth)
	case recordKnownClass:
		value = p.object(p.classes[p.id()], depth)
	case recordArray:
		if shape, rank := p.byte(), p.int32(); shape > 1 || rank != 1 {
			p.fail(errors.New("an array is not a plain list"))
		}
		value = p.list(p.int32(), p.memberType(p.byte()), depth)
	case recordPrimitiveArray:
		value = p.list(p.int32(), p.byte(), depth)
	case recordObjectArray, recordStringArray:
		value = p.list(p.int32(), 0, depth)
	default:
		p.fail(fmt.Errorf("record type %d is not plain data", kind))
	}
	p.objects[id] = value
	return value
}

func (p *parser) class(inLibrary bool) *class {
	p.string()
	count := p.int32()
	if count < 0 || count > MaxMembers {
		p.fail(fmt.Errorf("a class has %d members, and the limit is %d", count, MaxMembers))
		return nil
	}
	c := &class{members: make([]string, count)}
	for i := range c.members {
		c.members[i] = p.string()
	}
	for _, kind := range []byte(p.take(int(count))) {
		c.primitives = append(c.primitives, p.memberType(kind))
	}
	if inLibrary {
		p.id()
	}
	return c
}

// memberType reads the rest of a type, and returns it if it is a primitive.
func (p *parser) memberType(kind byte) byte {
	const primitive, systemClass, libraryClass, primitiveArray = 0, 3, 4, 7
	switch kind {
	case primitive:
		return p.byte()
	case systemClass:
		p.string()
	case libraryClass:
		p.string()
		p.id()
	case primitiveArray:
		p.byte()
	}
	return 0
}

// reserve counts values against the limit before memory is set aside for them.
func (p *parser) reserve(count int) []Value {
	if count < 0 || count > MaxValues-p.values {
		p.fail(fmt.Errorf("there are over %d values", MaxValues))
		return nil
	}
	p.values += count
	return make([]Value, count)
}

func (p *parser) object(c *class, depth int) Value {
	if c == nil {
		p.fail(errors.New("an object is of a class that was never described"))
		return nil
	}
	values := p.reserve(len(c.members))
	p.fill(values, func(i int) byte { return c.primitives[i] }, depth)
	return &Object{c, values}
}

func (p *parser) list(length int32, primitive byte, depth int) Value {
	values := p.reserve(int(length))
	p.fill(values, func(int) byte { return primitive }, depth)
	return values
}

func (p *parser) fill(values []Value, primitiveAt func(int) byte, depth int) {
	for i := 0; i < len(values) && p.err == nil; i++ {
		if primitive := primitiveAt(i); primitive != 0 {
			values[i] = p.primitive(primitive)
			continue
		}
		nulls := 1
		switch kind := p.recordType(); kind {
		case recordFewNulls:
			nulls = int(p.byte())
		case recordManyNulls:
			nulls = int(p.int32())
		default:
			values[i] = p.record(kind, depth+1)
		}
		if nulls < 1 || nulls > len(values)-i {
			p.fail(fmt.Errorf("a run of %d nulls does not fit", nulls))
			return
		}
		i += nulls - 1
	}
}
