package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/heartland-sim/heartland/"

// layers may import only those after them. The examples are in docs.
var layers = []string{"docs", "cmd", "benchmarks", "host", "region", "systems", "formats", "internal", "ecs"}

// strangers is what each layer must not know, by the start of an import path. Tests may.
var strangers = map[string][]string{
	"host":    {module + "ecs", module + "systems/component"},
	"region":  {"net/http", "github.com/nats-io"},
	"systems": {"os", "io/fs", "net", "time"},
	"formats": {module + "ecs"},
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	check(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		files++
		name := strings.TrimPrefix(filepath.ToSlash(path), "../../")
		layer, _, _ := strings.Cut(name, "/")
		if !slices.Contains(layers, layer) {
			t.Errorf("%s is in no layer", name)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !allowed(layer, imported, strings.HasSuffix(name, "_test.go")) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
		return nil
	}))
	if files < 50 {
		t.Errorf("only %d files were found", files)
	}
}

func allowed(layer, imported string, inTest bool) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(imported, module), "/")
	if strings.HasPrefix(imported, module) && slices.Index(layers, first) < slices.Index(layers, layer) {
		return false
	}
	stranger := func(path string) bool { return imported == path || strings.HasPrefix(imported, path+"/") }
	thirdParty := strings.Contains(first, ".")
	return inTest || !slices.ContainsFunc(strangers[layer], stranger) && (layer != "ecs" || !thirdParty)
}
