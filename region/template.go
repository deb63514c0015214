package region

import (
	"fmt"
	"maps"
	"slices"

	"github.com/heartland-sim/heartland/formats/property"
)

// Values holds properties by namespace, and then by key.
type Values map[string]property.Map

// Template is a named set of values from which objects are generated. A namespace that it
// names and no plug-in defines becomes a [MapNamespace].
type Template struct {
	Name string `json:"name"`
	// AllowEmptyName lets its objects have the empty name, which is not unique.
	AllowEmptyName bool   `json:"allow_empty_name,omitempty"`
	Values         Values `json:"values"`
}

// TemplateRef refers to a template by name, and is looked up when it is used.
type TemplateRef string

// In returns the template, if a scene's catalog has it.
func (t TemplateRef) In(s *Scene) (Template, bool) {
	return s.region.config.Catalog.Template(string(t))
}

// The built-in templates.
const (
	// BaseTemplate is empty: its objects are in no namespace.
	BaseTemplate = "base"
	// BoxTemplate is a static 0.5 m cube.
	BoxTemplate = "box"
	// AvatarTemplate is a player who can walk.
	AvatarTemplate = "avatar"
	// BotTemplate is an avatar that wanders the region.
	BotTemplate = "bot"
)

// TemplateError says which template is wrong. Its Err names the key.
type TemplateError struct {
	Template string
	Err      error
}

func (e *TemplateError) Error() string { return fmt.Sprintf("template %q: %v", e.Template, e.Err) }

// Unwrap returns the cause.
func (e *TemplateError) Unwrap() error { return e.Err }

func (t Template) define(d *definitions) (err error) {
	if err = checkName("template", t.Name); err == nil {
		t.Values, err = t.Values.normalised()
	}
	for _, name := range slices.Sorted(maps.Keys(t.Values)) {
		if err == nil && d.namespaces[name] == nil && name != InstanceSection {
			err = property.At(name, MapNamespace{Name: name, implied: true}.define(d))
		}
	}
	if err != nil {
		return &TemplateError{t.Name, err}
	}
	d.templates[t.Name] = t
	return nil
}

func (d *definitions) checkTemplate(name string) (err error) {
	if template := d.templates[name]; template.Values[InstanceSection] != nil {
		_, err = d.instancePlan(template)
	} else {
		_, err = d.draftNew(Spec{Template: name}, &budget{})
	}
	if err != nil {
		return &TemplateError{name, err}
	}
	return nil
}

// normalised returns a copy made of property values alone.
func (v Values) normalised() (Values, error) {
	copied := make(Values, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		plain, err := property.Marshal(v[name])
		if err != nil {
			return nil, property.At(name, err)
		}
		copied[name] = plain.(property.Map)
	}
	return copied, nil
}

// overriddenBy returns v with each key that overrides has taken from there.
func (v Values) overriddenBy(overrides Values) Values {
	merged := Values{}
	for _, layer := range [...]Values{v, overrides} {
		for name, values := range layer {
			if merged[name] == nil {
				merged[name] = property.Map{}
			}
			maps.Copy(merged[name], values)
		}
	}
	return merged
}
