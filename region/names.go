package region

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heartland-sim/heartland/formats/property"
)

// MaxNameBytes is the length of the longest unique name.
const MaxNameBytes = 128

// importedPrefix starts the default name of an object that came from no template.
const importedPrefix = "linkset"

func defaultName(template string, key int64) string {
	return cmp.Or(template, importedPrefix) + "_" + strconv.FormatInt(key, 10)
}

// Name is unique in the region, and by default the template's name and the object's
// number, as in "box_12". It is not the root prim's label, which may repeat.
func (o Object) Name() string {
	switch h := o.header(); {
	case h == nil:
		return ""
	case h.named:
		return h.name
	default:
		return defaultName(h.template, h.key)
	}
}

// Named returns the object with a unique name, loaded or not, or the zero Object.
func (s *Scene) Named(name string) Object {
	r := s.owner()
	if e, known := r.directory.byName[name]; known {
		return r.object(e)
	}
	// Default names are derived, not indexed.
	key, err := strconv.ParseInt(name[strings.LastIndexByte(name, '_')+1:], 10, 64)
	if o := r.object(r.directory.byKey[key]); err == nil && o.Name() == name {
		return o
	}
	return Object{}
}

// UniqueName returns a name that is not in use: the one given, or that with a number added.
func (s *Scene) UniqueName(name string) string {
	unique := name
	name = strings.ToValidUTF8(name[:min(len(name), MaxNameBytes-20)], "")
	// Counting up from 2 would be quadratic in the number of namesakes.
	for number := 2; !s.Named(unique).IsZero(); number++ {
		if number == 10 {
			number = max(number, len(s.region.directory.byName))
		}
		unique = name + "_" + strconv.Itoa(number)
	}
	return unique
}

func checkObjectName(name string, template Template) error {
	switch {
	case name == "" && !template.AllowEmptyName:
		return property.Errorf("", "the object's template does not allow an empty name")
	case len(name) > MaxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return property.Errorf("", "a name is at most %d bytes of UTF-8 with no control characters", MaxNameBytes)
	}
	return nil
}

// Rename gives the object another unique name.
func (o Object) Rename(name string) error {
	if o.recorded() {
		defer o.note("Rename", name)()
	}
	old := o.Name()
	if err := o.settled(); err != nil || name == old {
		return err
	}
	if err := checkObjectName(name, o.region.definitions().templates[o.Template()]); err != nil {
		return property.At("name", err)
	}
	if err := o.checkNameFree(name); err != nil {
		return err
	}
	o.setName(name, true)
	o.announceName(old, name)
	return nil
}

func (o Object) checkNameFree(name string) error {
	if owner := o.Scene().Named(name); !owner.IsZero() && owner != o {
		return failure(ErrConflict, "the name %q is in use", name)
	}
	return nil
}

func (o Object) announceName(old, name string) {
	if o.live() {
		o.region.emit(Event{Kind: Renamed, Object: o, Old: old, New: name})
	}
}

// setName gives the object its default name again unless named is set.
func (o Object) setName(name string, named bool) {
	h, byName := o.editHeader(), o.region.directory.byName
	if h.named {
		delete(byName, h.name)
	}
	if h.name, h.named = name, named; name != "" {
		byName[name] = o.entity
	}
}

// nextKey passes over a key whose default name someone has taken.
func (r *Region) nextKey(template string) int64 {
	for d := &r.directory; ; {
		if d.lastKey++; len(d.byName) == 0 || d.byName[defaultName(template, d.lastKey)].IsZero() {
			return d.lastKey
		}
	}
}
