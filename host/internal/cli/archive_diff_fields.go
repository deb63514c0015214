package cli

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// fieldTexts is a thing's values by path. An absent one counts as empty.
type fieldTexts map[string]string

func changedFields(a, b fieldTexts) fieldTexts {
	all := maps.Clone(a)
	maps.Copy(all, b)
	maps.DeleteFunc(all, func(field, _ string) bool { return a[field] == b[field] })
	return all
}

func comparedFields(before, after any) (_, _ fieldTexts) {
	switch a := before.(type) {
	case *linkset.Linkset:
		return linksetFields(a, after.(*linkset.Linkset)), linksetFields(after.(*linkset.Linkset), a)
	case *terrain.Heightmap:
		return terrainFields(a, after.(*terrain.Heightmap))
	}
	return before.(fieldTexts), after.(fieldTexts)
}

// openingTag matches a start tag and the text after it, in XML as this program spells it.
var openingTag = regexp.MustCompile(`<([^\s<>/?]+)([^<>]*?)\s*/?>([^<]*)`)

func documentFields(document []byte) fieldTexts {
	values := map[string][]string{}
	for _, found := range openingTag.FindAllStringSubmatch(string(document), -1) {
		if strings.TrimSpace(found[2]+found[3]) != "" {
			values[found[1]] = append(values[found[1]], html.UnescapeString(found[3]+found[2]))
		}
	}
	fields := fieldTexts{}
	for name, all := range values {
		fields[name] = strings.Join(all, "; ")
	}
	return fields
}

func terrainFields(a, b *terrain.Heightmap) (before, after fieldTexts) {
	size := func(h *terrain.Heightmap) fieldTexts {
		return fieldTexts{"size": fmt.Sprintf("%d,%d", h.Width, h.Height)}
	}
	if before, after = size(a), size(b); before["size"] != after["size"] {
		return before, after
	}
	count, first := 0, 0
	for i, height := range slices.Backward(a.Samples) {
		if height != b.Samples[i] && math.Float32bits(height) != math.Float32bits(b.Samples[i]) {
			count, first = count+1, i
		}
	}
	if count > 0 {
		field := fmt.Sprintf("%s, first at %d,%d", countOf(count, "height"), first%a.Width, first/a.Width)
		before[field], after[field] = fmt.Sprint(a.Samples[first]), fmt.Sprint(b.Samples[first])
	}
	return before, after
}

// linksetFields gives only the name of a part that other lacks.
func linksetFields(l, other *linkset.Linkset) fieldTexts {
	f := fieldTexts{}
	f.add("", reflect.ValueOf(*l))
	group, err := l.Details()
	f.addDecoded("", group, string(l.Cold), err)
	for _, namespace := range l.Namespaces {
		values, err := property.Decode(namespace.Data)
		f["namespace "+namespace.Name] = "present"
		f.addDecoded("namespace "+namespace.Name+".", values, namespace.Data, err)
	}
	inOther := map[string]bool{}
	for _, part := range other.Parts {
		inOther[part.ID.String()] = true
	}
	for i, part := range l.Parts {
		prefix := fmt.Sprintf("part %s.", part.ID)
		if i == 0 {
			prefix = "root."
		} else if !inOther[part.ID.String()] {
			f[strings.TrimSuffix(prefix, ".")] = fmt.Sprintf("%q", part.Name)
			continue
		}
		f.add(prefix, reflect.ValueOf(part))
		details, err := part.Details()
		f.addDecoded(prefix, details, string(part.Cold), err)
	}
	return f
}

func (f fieldTexts) addDecoded(prefix string, value any, encoded string, err error) {
	if err != nil {
		f[prefix+"undecoded"] = hex.EncodeToString([]byte(encoded))
	} else {
		f.add(prefix, reflect.ValueOf(value))
	}
}

// passedOver are the fields that linksetFields opens itself, and the one that only keeps spelling.
var passedOver = []string{"Parts", "Cold", "Namespaces", "Originals"}

var layoutSpace = regexp.MustCompile(`>\s+<`)

// add takes a path that is empty or ends in a dot.
func (f fieldTexts) add(path string, v reflect.Value) {
	name := strings.TrimSuffix(path, ".")
	switch value := v.Interface().(type) {
	case string:
		f[name] = comparableText(value)
	case []linkset.Item:
		for _, item := range value {
			f.add(fmt.Sprintf("%s%s.", path, item.ItemID), reflect.ValueOf(item))
		}
	case property.Map:
		for key, member := range value {
			text, _ := json.Marshal(member) // every property value has a JSON form
			f[path+key] = string(text)
		}
	default:
		if v.Kind() != reflect.Struct {
			f[name] = fmt.Sprint(value)
			return
		}
		for field, member := range v.Fields() {
			if !slices.Contains(passedOver, field.Name) {
				f.add(path+field.Name+".", member)
			}
		}
	}
}

// comparableText spells packed bytes in hexadecimal, and XML without its layout.
func comparableText(text string) string {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return hex.EncodeToString([]byte(text))
	}
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "<") && strings.Contains(trimmed, "</") {
		return layoutSpace.ReplaceAllString(trimmed, "><")
	}
	return text
}
