package imprint

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/heartland-sim/heartland/formats/property"
)

type owner struct {
	_      Handle
	secret string
}

type node struct {
	name        string
	next, other *node
	weights     []float32
	none, empty []int
	byName      map[string][]*int
	held        any
	owner       *owner
	outline     *[]string `imprint:"shared"`
	cache       int       `imprint:"-"`
}

func sample(o *owner) *node {
	n := &node{
		name: "n", weights: []float32{1, 2}, none: nil, empty: []int{}, byName: map[string][]*int{"a": {new(1), nil}}, owner: o,
		held: property.Map{"list": []any{int64(1), "two", nil, property.Ref{3}}}, outline: &[]string{"x"},
	}
	n.next = &node{next: n, outline: n.outline}
	n.other = n.next
	return n
}

func encoded(o *owner, pointer any) (data, shared []byte) {
	e := Encoder{Fixed: []any{o}}
	e.Encode(pointer)
	return e.Take().Bytes()
}

func TestValuesComeBackWithTheirPointersShared(t *testing.T) {
	theirs, ours := &owner{secret: "theirs"}, &owner{secret: "ours"}
	original := sample(theirs)
	original.cache = 7
	d := NewDecoder(encoded(theirs, &original))
	d.Fixed = []any{ours}
	var got *node
	if d.Decode(&got); d.Err() != nil || d.Len() > 0 || !reflect.DeepEqual(got, sample(ours)) {
		t.Fatalf("%+v, %v", got, d.Err())
	}
	if got.next.next != got || got.other != got.next || got.next.outline != got.outline || got.owner != ours {
		t.Errorf("pointers that were equal are not: %+v", got)
	}
}

func TestALongSliceWithFewPointersComesBack(t *testing.T) {
	type proxy struct {
		before int16
		body   *string
		after  int32
	}
	original, body := make([]proxy, 1000), new("body")
	for i := range original {
		original[i] = proxy{before: int16(i), after: int32(-i)}
	}
	original[0].body, original[500].body, original[999].body = body, new("other"), body
	data, shared := encoded(nil, &original)
	var got []proxy
	d := NewDecoder(data, shared)
	if d.Decode(&got); d.Err() != nil || d.Len() > 0 || !reflect.DeepEqual(got, original) || got[0].body != got[999].body {
		t.Fatalf("it came back changed: %v", d.Err())
	}
	// What a file has in a pointer's place is never taken for an address.
	for i := 8; i < 20_000; i++ {
		data[i] = 0xff
	}
	if NewDecoder(data, shared).Decode(&got); got[1].body != nil || got[1].after != -1 {
		t.Errorf("%+v", got[1])
	}
}

func TestAnotherTypeIsRefused(t *testing.T) {
	d := NewDecoder(encoded(nil, &struct{ x, y int }{}))
	if d.Decode(&struct{ y, x int }{}); !errors.Is(d.Err(), ErrOtherType) {
		t.Errorf("error = %v", d.Err())
	}
}

func TestCycleThroughAMapEndsAndOtherValuesAreFlattened(t *testing.T) {
	cyclic := property.Map{}
	cyclic["a"], cyclic["b"] = cyclic, cyclic
	d := NewDecoder(encoded(nil, &[]any{[2]float32{1, 2}, func() {}, cyclic}))
	var got []any
	if d.Decode(&got); d.Err() != nil || !reflect.DeepEqual(got[0], []any{float32(1), float32(2)}) || !math.IsNaN(got[1].(float64)) {
		t.Errorf("error = %v, with %v", d.Err(), got[:min(len(got), 2)])
	}
}

func TestDamagedBytesAreAnErrorAndNeverAPanic(t *testing.T) {
	data, shared := encoded(nil, new(sample(nil)))
	for at := range data {
		d := NewDecoder(data[:at], shared)
		if d.Decode(new(*node)); !errors.Is(d.Err(), ErrDamaged) {
			t.Errorf("cut at %d: %v", at, d.Err())
		}
		for range 256 {
			data[at]++
			NewDecoder(data, shared).Decode(new(*node))
		}
	}
}
