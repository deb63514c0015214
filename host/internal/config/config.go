// Package config reads the file of `heartland run --config`: its flags as TOML keys, and its regions.
package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/heartland-sim/heartland/internal/tomlfile"
)

// MaxFileSize is for a file of either kind.
const MaxFileSize = 1 << 20

// Flag names the file, and so is no key in it.
const Flag = "config"

// File is one that has been read.
type File struct {
	path  string
	lines map[string]int
	// keys is how the file spells each flag that it has set.
	keys map[string]string
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if text, err = tomlfile.Clean(text, MaxFileSize); err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	} else if slices.Contains(text, 0) {
		return nil, fmt.Errorf("%s:1: it is not text in UTF-8, or in UTF-16 with a byte-order mark", path)
	}
	return text, nil
}

// Load sets the flags that are neither given nor overruled, and adds the file's regions to a
// layout. The file may be a Regions.ini.
func Load(path string, flags *pflag.FlagSet, overruled func(flag string) bool, layout *Layout) (*File, error) {
	f := &File{path: path, keys: map[string]string{}}
	text, err := readText(path)
	if err != nil {
		return nil, err
	} else if isINI(text) || strings.EqualFold(filepath.Ext(path), ".ini") {
		return f, layout.addINI(path, text)
	}
	var document map[string]any
	if document, f.lines, err = tomlfile.Parse(text, 2*MaxFileSize); err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	seen := map[string]bool{}
	for _, key := range f.inOrder("", document) {
		name := strings.ReplaceAll(key, "_", "-")
		switch flag := flags.Lookup(name); {
		case key == "region":
			err = f.addRegions(document[key], layout, flags)
		case flag == nil || !isKey(flag):
			err = f.errorf(key, "there is no such key: %s", advice(name, flags))
		case seen[name]:
			err = f.errorf(key, "it is given twice")
		case !flag.Changed && !overruled(name):
			f.keys[name], err = key, f.set(flag, key, document[key])
		}
		if seen[name] = true; err != nil {
			return nil, err
		}
	}
	return f, nil
}

func isKey(flag *pflag.Flag) bool { return flag.Name != Flag && flag.Name != "help" }

func advice(name string, flags *pflag.FlagSet) string {
	if strings.EqualFold(strings.TrimSuffix(name, "s"), "region") {
		return "write [[region]]"
	} else if flag := flags.Lookup(strings.ToLower(name)); flag != nil && isKey(flag) {
		return "write " + flag.Name
	}
	return "the keys are the flags that 'heartland run --help' lists, and [[region]]"
}

func (f *File) inOrder(prefix string, table map[string]any) []string {
	keys := slices.Sorted(maps.Keys(table))
	slices.SortStableFunc(keys, func(a, b string) int { return f.lines[prefix+a] - f.lines[prefix+b] })
	return keys
}

// source is the file and line of a key, or else of the nearest table that holds it.
func (f *File) source(key string) string {
	for f.lines[key] == 0 && strings.ContainsAny(key, ".[") {
		key = key[:strings.LastIndexAny(key, ".[")]
	}
	return fmt.Sprintf("%s:%d", f.path, max(f.lines[key], 1))
}

func (f *File) errorf(key, format string, arguments ...any) error {
	return fmt.Errorf("%s: %.80s: %s", f.source(key), key, fmt.Sprintf(format, arguments...))
}

var flagName = regexp.MustCompile(`--([a-z][a-z0-9-]*)`)

// Locate puts the file and line before an error that names a flag which the file has set.
func (f *File) Locate(err error) error {
	for _, match := range flagName.FindAllStringSubmatch(err.Error(), -1) {
		if key := f.keys[match[1]]; key != "" {
			return fmt.Errorf("%s: %w", f.source(key), err)
		}
	}
	return err
}

// shape is the TOML that a flag takes. A flag of a type of its own is judged by its help.
type shape struct {
	list, table, path bool
	// scalar describes one value, and is empty if any will do.
	scalar string
}

const (
	aBoolean  = "true or false"
	anInteger = "a whole number"
	aNumber   = "a number"
	aDuration = `a time in quotes, such as "2s"`
	aString   = "text in quotes"
)

func shapeOf(flag *pflag.Flag) (s shape) {
	placeholder, usage := pflag.UnquoteUsage(flag)
	_, s.list = flag.Value.(pflag.SliceValue)
	s.path = slices.Contains([]string{"file", "folder", "path", "dir", "directory"}, strings.ToLower(placeholder))
	switch kind := flag.Value.Type(); {
	case kind == "bool":
		s.scalar = aBoolean
	case kind == "string":
		s.scalar = aString
	case kind == "duration":
		s.scalar = aDuration
	case kind == "float64" || kind == "float32":
		s.scalar = aNumber
	case !s.list && strings.HasPrefix(strings.TrimPrefix(kind, "u"), "int"):
		s.scalar = anInteger
	default:
		s.table = strings.HasPrefix(kind, "stringTo") || strings.Contains(usage, "=")
		s.list = s.list || s.table || strings.Contains(usage, "repeated")
	}
	return s
}

// textOf gives one value as a command line would.
func (s shape) textOf(value any) (text string, fits bool) {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value), s.scalar == "" || s.scalar == aBoolean
	case int64:
		return strconv.FormatInt(value, 10), s.scalar == "" || s.scalar == anInteger || s.scalar == aNumber
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), s.scalar == "" || s.scalar == anInteger || s.scalar == aNumber
	case string:
		return value, true
	}
	return "", false
}

func (f *File) set(flag *pflag.Flag, key string, value any) error {
	s := shapeOf(flag)
	if table, isTable := value.(map[string]any); isTable && s.table {
		return f.setTable(flag, key, "", table)
	}
	items, isList := value.([]any)
	if !isList || !s.list {
		items = []any{value}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var fits bool
		if texts[i], fits = s.textOf(item); !fits {
			return f.errorf(key, "wants %s", s.wanted())
		} else if s.path {
			texts[i] = f.resolve(texts[i])
		}
	}
	// Set would split a list's items at commas.
	if list, isSlice := flag.Value.(pflag.SliceValue); isSlice && (isList || s.path) {
		if err := list.Replace(texts); err != nil {
			return f.errorf(key, "%v", err)
		}
		flag.Changed = true
		return nil
	}
	for _, text := range texts {
		if err := f.setText(flag, key, text); err != nil {
			return err
		}
	}
	return nil
}

func (s shape) wanted() string {
	switch {
	case s.scalar != "":
		return s.scalar
	case s.table:
		return "a table of names and values"
	case s.list:
		return "a value or a list of them"
	}
	return "one value"
}

// setTable joins dotted names again, which TOML has made into tables.
func (f *File) setTable(flag *pflag.Flag, key, prefix string, table map[string]any) (err error) {
	for _, name := range f.inOrder(key+".", table) {
		if inner, isTable := table[name].(map[string]any); isTable {
			err = f.setTable(flag, key+"."+name, prefix+name+".", inner)
		} else if text, fits := (shape{}).textOf(table[name]); fits {
			err = f.setText(flag, key+"."+name, prefix+name+"="+text)
		} else {
			err = f.errorf(key+"."+name, "wants one value")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) setText(flag *pflag.Flag, key, text string) error {
	flag.Changed = true
	switch err, s := flag.Value.Set(text), shapeOf(flag); {
	case err == nil:
		return nil
	case s.scalar == anInteger && strings.Trim(text, "-0123456789") == "":
		return f.errorf(key, "%.80q is out of range", text)
	case s.scalar != "":
		return f.errorf(key, "wants %s, not %.80q", s.scalar, text)
	default:
		return f.errorf(key, "%v", err)
	}
}

// resolve takes a path from the file's folder. No shell has been here to expand ~.
func (f *File) resolve(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	} else if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}
