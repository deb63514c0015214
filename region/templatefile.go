package region

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/internal/tomlfile"
)

// MaxTemplateFileSize is in bytes.
const MaxTemplateFileSize = 4 << 20

// TemplateFile is the definitions in one TOML file. docs/objects.md describes the format.
type TemplateFile struct {
	Name        string
	Definitions []Definition
	// lines has the line of each key, by its path with dots.
	lines map[string]int
}

// ParseTemplates reads a file's content. An error names the file, the line and the key.
func ParseTemplates(name string, content []byte) (*TemplateFile, error) {
	document, lines, err := tomlfile.Parse(content, MaxTemplateFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	file := &TemplateFile{Name: name, lines: lines}
	var sections struct {
		Types      map[string]struct{ Perceives, Collides *bool }
		Namespaces map[string]struct {
			Transient []string
			Public    bool
		}
		Templates map[string]property.Map
	}
	plain, err := property.Marshal(document)
	if err == nil {
		err = property.Unmarshal(plain, &sections)
	}
	if err != nil {
		return nil, file.locate(err)
	}
	for _, name := range slices.Sorted(maps.Keys(sections.Types)) {
		kind := sections.Types[name]
		if kind.Perceives == nil || kind.Collides == nil {
			return nil, file.locate(property.Errorf("types."+name, "a type must say both perceives and collides"))
		}
		file.Definitions = append(file.Definitions, Type{name, *kind.Perceives, *kind.Collides})
		err = cmp.Or(err, property.At("types."+name, checkName("type", name)))
	}
	for _, name := range slices.Sorted(maps.Keys(sections.Namespaces)) {
		declared := sections.Namespaces[name]
		file.Definitions = append(file.Definitions, MapNamespace{Name: name, Transient: declared.Transient, Public: declared.Public})
		err = cmp.Or(err, property.At("namespaces."+name, checkNamespaceName(name)))
	}
	for _, name := range slices.Sorted(maps.Keys(sections.Templates)) {
		template, fault := templateFrom(name, sections.Templates[name])
		file.Definitions, err = append(file.Definitions, template), cmp.Or(err, property.At("templates."+name, fault))
	}
	if err != nil {
		return nil, file.locate(err)
	}
	return file, nil
}

const allowEmptyNameKey = "allow_empty_name"

func templateFrom(name string, section property.Map) (Template, error) {
	template := Template{Name: name}
	if allow, given := section[allowEmptyNameKey]; given {
		if err := property.Unmarshal(allow, &template.AllowEmptyName); err != nil {
			return template, property.At(allowEmptyNameKey, err)
		}
		delete(section, allowEmptyNameKey)
	}
	return template, property.Unmarshal(section, &template.Values)
}

// locate adds the file, and the line of the key or of the nearest table around it.
func (f *TemplateFile) locate(err error) error {
	var fault *property.Error
	line := 1
	if errors.As(err, &fault) {
		for path := fault.Path; path != "" && line == 1; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
			line = max(f.lines[path], 1)
		}
	}
	return fmt.Errorf("%s:%d: %w", f.Name, line, err)
}

// AddFiles adds the definitions of template files, which may refer to one another, and
// any others given, all or none. A mistake in a file is named by file, line and key.
func (c *Catalog) AddFiles(files []*TemplateFile, others ...Definition) error {
	var all []Definition
	sources := map[string]*TemplateFile{}
	for _, file := range files {
		for _, definition := range file.Definitions {
			path := ""
			switch definition := definition.(type) {
			case Template:
				path = "templates." + definition.Name
			case Type:
				path = "types." + definition.Name
			case MapNamespace:
				path = "namespaces." + definition.Name
				if err := c.Clone().Add(definition); err != nil {
					return file.locate(property.At(path, err))
				}
			}
			if first := sources[path]; first != nil {
				return file.locate(property.Errorf(path, "is defined in %s too", first.Name))
			}
			sources[path], all = file, append(all, definition)
		}
	}
	err := c.Add(append(all, others...)...)
	var fault *TemplateError
	if errors.As(err, &fault) && sources["templates."+fault.Template] != nil {
		return sources["templates."+fault.Template].locate(property.At("templates."+fault.Template, fault.Err))
	}
	return err
}

// WriteTemplates writes templates, or with no names all, as a file that [ParseTemplates]
// reads, with the declared types and map namespaces that they use.
func (c *Catalog) WriteTemplates(w io.Writer, names ...string) error {
	d := c.current.Load()
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(d.templates))
	}
	types, namespaces, templates := property.Map{}, property.Map{}, property.Map{}
	for _, name := range names {
		template, known := d.templates[name]
		if !known {
			return failure(ErrNotFound, "there is no template %.80q", name)
		}
		section := property.Map{}
		if template.AllowEmptyName {
			section[allowEmptyNameKey] = true
		}
		for namespace, values := range template.Values {
			section[namespace] = values
			if declaration := declarationOf(d.namespaces[namespace]); len(declaration) > 0 {
				namespaces[namespace] = declaration
			}
		}
		if kind, used := d.types[fmt.Sprint(template.Values[worldName]["type"])]; used && !slices.Contains(builtInTypes, kind) {
			types[kind.Name] = property.Map{"perceives": kind.Perceives, "collides": kind.Collides}
		}
		templates[name] = section
	}
	return tomlfile.Write(w, property.Map{"types": types, "namespaces": namespaces, "templates": templates})
}

// declarationOf is empty unless a file has to declare the namespace.
func declarationOf(namespace any) property.Map {
	declared, _ := namespace.(MapNamespace)
	section := property.Map{}
	if len(declared.Transient) > 0 {
		section["transient"] = declared.Transient
	}
	if declared.Public {
		section["public"] = true
	}
	return section
}
