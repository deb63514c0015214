package region

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/heartland-sim/heartland/formats/property"
)

// The functions here move the structs of namespaces and behaviours to and from properties.

// checkState makes sure that a default can be saved and read back.
func checkState[T any](value T) error {
	if reflect.TypeFor[T]().Kind() != reflect.Struct {
		return fmt.Errorf("its values must be a struct, not a %T", value)
	}
	values, err := property.Marshal(value)
	if err != nil {
		return err
	}
	return property.Unmarshal(values, &value)
}

// freshState copies a default so that no object shares its slices or maps.
func freshState[T any](value T) T {
	values, _ := property.Marshal(value) // checkState has passed it
	_ = property.Unmarshal(values, &value)
	return value
}

func setState[T any](value *T, values property.Map, check func(*T) error) error {
	if err := property.Unmarshal(values, value); err != nil {
		return err
	}
	if check != nil {
		if err := guarded(func() error { return check(value) }); err != nil {
			return err
		}
	}
	all, err := marshalMap(property.Marshal, value)
	return cmp.Or(err, checkSize(all))
}

// restoreState reads the keys that fit, and returns the rest to be saved again. A value
// whose field has changed its type moves to the key with "~old" added.
func restoreState[T any](o Object, owner string, value *T, values property.Map) (leftovers property.Map) {
	leftovers = property.Map{}
	fields := property.Fields(reflect.TypeFor[T]())
	// Backwards, so that a value which has just stopped fitting replaces an older "~old".
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(values))) {
		stored := values[key]
		if !slices.ContainsFunc(fields, func(f property.Field) bool { return f.Key == key }) {
			leftovers[key] = stored
			continue
		}
		trial := *value
		if err := property.UnmarshalLenient(property.Map{key: stored}, &trial); err != nil {
			o.region.warn("a stored value no longer fits its field, so the default stands in", "object", o.id, "in", owner, "error", err)
			leftovers[key+"~old"] = stored
		} else {
			*value = trial
		}
	}
	return leftovers
}

func savedState(value any, leftovers property.Map) (property.Map, error) {
	fields, err := marshalMap(property.MarshalLasting, value)
	values := property.Map{}
	maps.Copy(values, leftovers)
	maps.Copy(values, fields)
	return values, err
}
