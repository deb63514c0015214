package ecs

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Hasher is a value that digests itself for [World.Hash], in place of being walked: one
// that holds caches or cycles, or is large and knows its digest already.
type Hasher interface {
	// StateHash must be the same for equal values, in every process.
	StateHash() uint64
}

// maxHashDepth turns a cyclic value into a clear panic.
const maxHashDepth = 10000

// hashPlan lists where a type's meaning lies, leaving out padding and following pointers.
type hashPlan struct {
	typ      reflect.Type
	size     uintptr
	steps    []hashStep
	pointers bool
}

// hashStep covers size plain bytes, or else what follow reaches from there.
type hashStep struct {
	offset, size uintptr
	follow       func(hash uint64, at unsafe.Pointer, depth int) uint64
}

var plans sync.Map // of reflect.Type to *hashPlan

func planFor(typ reflect.Type) *hashPlan {
	if known, ok := plans.Load(typ); ok {
		return known.(*hashPlan)
	}
	plan := planner{}.plan(typ)
	plans.Store(typ, plan)
	return plan
}

// hashRun digests count values that lie one after another.
func (p *hashPlan) hashRun(hash uint64, at unsafe.Pointer, count, depth int) uint64 {
	if len(p.steps) == 1 && p.steps[0].size == p.size {
		return hashBytes(hash, unsafe.Slice((*byte)(at), uintptr(count)*p.size))
	}
	if depth > maxHashDepth {
		panic(fmt.Sprintf("ecs: a %v nests too deeply to hash: if it is cyclic, make it an ecs.Hasher", p.typ))
	}
	for i := range uintptr(count) {
		for _, step := range p.steps {
			field := unsafe.Add(at, i*p.size+step.offset)
			if step.follow == nil {
				hash = hashBytes(hash, unsafe.Slice((*byte)(field), step.size))
			} else {
				hash = step.follow(hash, field, depth+1)
			}
		}
	}
	return hashWord(hash, uint64(count))
}

// hashValue digests a value that has no address.
func hashValue(hash uint64, value reflect.Value, depth int) uint64 {
	addressable := reflect.New(value.Type())
	addressable.Elem().Set(value)
	return planFor(value.Type()).hashRun(hash, addressable.UnsafePointer(), 1, depth)
}

// planner holds the plans under construction, so that a type may refer to itself.
type planner map[reflect.Type]*hashPlan

func (known planner) plan(typ reflect.Type) *hashPlan {
	if known[typ] == nil {
		known[typ] = &hashPlan{typ: typ, size: typ.Size(), pointers: holdsPointers(typ)}
		known.addSteps(known[typ], typ, 0)
	}
	return known[typ]
}

func (known planner) addSteps(p *hashPlan, typ reflect.Type, offset uintptr) {
	if follow := known.follower(typ); follow != nil {
		p.steps = append(p.steps, hashStep{offset: offset, follow: follow})
		return
	}
	switch last := len(p.steps) - 1; {
	case typ.Kind() == reflect.Struct:
		for field := range typ.Fields() {
			if field.Name != "_" {
				known.addSteps(p, field.Type, offset+field.Offset)
			}
		}
	case typ.Kind() == reflect.Array:
		for i := range uintptr(typ.Len()) {
			known.addSteps(p, typ.Elem(), offset+i*typ.Elem().Size())
		}
	case last >= 0 && p.steps[last].follow == nil && p.steps[last].offset+p.steps[last].size == offset:
		p.steps[last].size += typ.Size()
	default:
		p.steps = append(p.steps, hashStep{offset: offset, size: typ.Size()})
	}
}

// follower returns nil for a type that is digested where it lies.
func (known planner) follower(typ reflect.Type) func(uint64, unsafe.Pointer, int) uint64 {
	if reflect.PointerTo(typ).Implements(reflect.TypeFor[Hasher]()) {
		return func(hash uint64, at unsafe.Pointer, _ int) uint64 {
			return hashWord(hash, reflect.NewAt(typ, at).Interface().(Hasher).StateHash())
		}
	}
	switch typ.Kind() {
	case reflect.String:
		return func(hash uint64, at unsafe.Pointer, _ int) uint64 { return hashString(hash, *(*string)(at)) }
	case reflect.Pointer:
		target := known.plan(typ.Elem())
		return func(hash uint64, at unsafe.Pointer, depth int) uint64 {
			if pointer := *(*unsafe.Pointer)(at); pointer != nil {
				return target.hashRun(hash, pointer, 1, depth)
			}
			return hashWord(hash, 0)
		}
	case reflect.Slice:
		element := known.plan(typ.Elem())
		return func(hash uint64, at unsafe.Pointer, depth int) uint64 {
			slice := reflect.NewAt(typ, at).Elem()
			return element.hashRun(hash, slice.UnsafePointer(), slice.Len(), depth)
		}
	case reflect.Map:
		known.plan(typ.Key())
		known.plan(typ.Elem())
		return func(hash uint64, at unsafe.Pointer, depth int) uint64 {
			var sum uint64 // a sum has no order, as a map has none
			for entry := reflect.NewAt(typ, at).Elem().MapRange(); entry.Next(); {
				sum += hashValue(hashValue(0, entry.Key(), depth), entry.Value(), depth)
			}
			return hashWord(hash, sum)
		}
	case reflect.Interface:
		return func(hash uint64, at unsafe.Pointer, depth int) uint64 {
			if value := reflect.NewAt(typ, at).Elem().Elem(); value.IsValid() {
				return hashValue(hashString(hash, value.Type().String()), value, depth)
			}
			return hashWord(hash, 0)
		}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		panic(fmt.Sprintf("ecs: cannot hash a %v: keep it out of components, or make its holder an ecs.Hasher", typ))
	}
	return nil
}

func holdsPointers(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Struct:
		for field := range typ.Fields() {
			if holdsPointers(field.Type) {
				return true
			}
		}
		return false
	case reflect.Array:
		return typ.Len() > 0 && holdsPointers(typ.Elem())
	}
	return typ.Kind() > reflect.Complex128
}
