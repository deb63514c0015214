package property

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Field is a struct field that is a property.
type Field struct {
	Key string
	// Transient values are read and set like any other, but never stored.
	Transient bool
	index     []int
}

var fieldCache sync.Map // of reflect.Type to []Field

// Fields lists the properties of a struct type. Every exported field is one, named by its
// tag, as in `heartland:"hit_points"`, or else by its name in snake case. The tag "-"
// leaves it out, and the option ",transient" keeps it from being stored. The fields of an
// embedded struct count as the outer one's. Do not change the result.
func Fields(structType reflect.Type) []Field {
	if known, ok := fieldCache.Load(structType); ok {
		return known.([]Field)
	}
	var fields []Field
	for field := range structType.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("heartland"), ",")
		switch {
		case key == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			for _, inner := range Fields(field.Type) {
				fields = append(fields, Field{inner.Key, inner.Transient, slices.Concat(field.Index, inner.index)})
			}
		case key != "-" && field.IsExported():
			if key == "" {
				key = snakeCase(field.Name)
			}
			fields = append(fields, Field{key, slices.Contains(strings.Split(options, ","), "transient"), field.Index})
		}
	}
	fieldCache.Store(structType, fields)
	return fields
}

// snakeCase turns HitPoints into hit_points and OwnerID into owner_id.
func snakeCase(name string) string {
	var out strings.Builder
	letters := []rune(name)
	for i, letter := range letters {
		lowerAt := func(at int) bool { return at < len(letters) && unicode.IsLower(letters[at]) }
		if i > 0 && unicode.IsUpper(letter) && (lowerAt(i-1) || lowerAt(i+1)) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(letter))
	}
	return out.String()
}
