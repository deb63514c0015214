package hosting

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const templateSpace = "template"

// MaxTemplates is how many templates may be registered at run time.
const MaxTemplates = 4096

func (h *Host) loadTemplateFiles() error {
	paths := h.config.Templates
	if own := filepath.Join(h.config.Data, "templates"); h.config.Data != "" {
		if _, err := os.Stat(own); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			paths = append(slices.Clone(paths), own)
		}
	}
	var files []*region.TemplateFile
	for _, path := range paths {
		names, err := templateFiles(path)
		for i := 0; i < len(names) && err == nil; i++ {
			var file *region.TemplateFile
			file, err = readTemplateFile(names[i])
			files = append(files, file)
		}
		if err != nil {
			return err
		}
	}
	err := h.catalog.AddFiles(files, h.config.Definitions...)
	h.startup = h.catalog.Clone()
	return err
}

// templateFiles passes over hidden files, such as those that editors and macOS leave.
func templateFiles(path string) (names []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".toml") && !strings.HasPrefix(name, ".") {
			names = append(names, filepath.Join(path, name))
		}
	}
	return names, err
}

func readTemplateFile(path string) (*region.TemplateFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, region.MaxTemplateFileSize+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return region.ParseTemplates(path, content)
}

// restoreTemplates adds the registered templates in whatever order works. One whose plug-in
// is absent stays stored, and out of the catalog.
func (h *Host) restoreTemplates() {
	waiting := slices.DeleteFunc(slices.Clone(h.values), func(v store.Value) bool { return v.Space != templateSpace })
	for before := 0; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(v store.Value) bool { return h.restoreTemplate(v) == nil })
	}
	for _, v := range waiting {
		h.logger.Warn("a stored template cannot be used", "error", h.restoreTemplate(v))
	}
}

func (h *Host) restoreTemplate(v store.Value) error {
	h.registered[v.Key] = true
	var template region.Template
	values, err := property.Decode(v.Data)
	if err == nil {
		err = property.UnmarshalLenient(values, &template)
	}
	if err != nil {
		return fmt.Errorf("template %q: %w", v.Key, err)
	}
	return h.catalog.Add(template)
}

// PutTemplate registers a template and stores it. It takes the place of any of its name,
// also after a restart.
func (h *Host) PutTemplate(template region.Template) error {
	h.templateMutex.Lock()
	defer h.templateMutex.Unlock()
	if len(h.registered) >= MaxTemplates && !h.registered[template.Name] {
		return failure(region.ErrConflict, "at most %d templates can be registered", MaxTemplates)
	}
	if err := h.catalog.Clone().Add(template); err != nil {
		return err
	}
	values, err := property.Marshal(template)
	if err == nil {
		err = h.keepValue(templateSpace, template.Name, property.Encode(values.(property.Map)))
	}
	if err != nil {
		return err
	}
	h.registered[template.Name] = true
	return h.catalog.Add(template)
}

// DeleteTemplate undoes PutTemplate. A template of that name from Go or a file comes back.
func (h *Host) DeleteTemplate(name string) error {
	h.templateMutex.Lock()
	defer h.templateMutex.Unlock()
	original, hidden := h.startup.Template(name)
	if hidden && !h.registered[name] {
		return failure(region.ErrConflict, "the template %q comes from Go code or a file: remove it there", name)
	}
	undo := func(c *region.Catalog) error {
		if hidden {
			return c.Add(original)
		} else if _, usable := c.Template(name); !usable && h.registered[name] {
			return nil
		}
		return c.RemoveTemplate(name)
	}
	if err := undo(h.catalog.Clone()); err != nil {
		return err
	}
	if err := h.keepValue(templateSpace, name, ""); err != nil {
		return err
	}
	delete(h.registered, name)
	return undo(h.catalog)
}
