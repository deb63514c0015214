package region_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// unjournalled is the exported methods that need no entry of their own in a recording.
var unjournalled = slices.Concat(
	// These change nothing that a later beat depends on.
	strings.Fields(`
		Object.Check Object.Children Object.Dump Object.Entity Object.Exists Object.Family Object.Get Object.HasBody Object.ID
		Object.IsZero Object.Items Object.Linkset Object.Loaded Object.Name Object.Number Object.Parent Object.Perceives
		Object.Persistent Object.Position Object.Ref Object.Relationships Object.Rotation Object.Save Object.Scene Object.Sitters
		Object.Spawned Object.State Object.String Object.Template Object.Type Object.Values Object.Velocity
		Scene.Assets Scene.Counts Scene.Data Scene.DataKeys Scene.EstateOwner Scene.Find Scene.GroundHeight Scene.InBox Scene.InSight Scene.Lookouts
		Scene.InSphere Scene.KnowsNamespace Scene.Matcher Scene.Named Scene.Nearest Scene.Now Scene.ObjectAt Scene.Objects Scene.OpenView
		Scene.Parcel Scene.Parcels Scene.Players Scene.Record Scene.Region Scene.Resolve Scene.Settings Scene.StateHash
		Scene.Systems Scene.TableStats Scene.Terrain Scene.Tick Scene.UniqueName
		Object.InTransit Object.Ownership Scene.Accepted Scene.Notices Scene.Outbox Scene.Shelf`),
	// These make their changes through methods that have entries.
	strings.Fields(`Object.Halt Object.Load Object.MoveTo Object.Play Object.Unrelate Scene.Access Scene.AddAssets Scene.Generate Scene.Watch`),
	// The journal watches the random source and the tables, and writes the entries of inputs for them.
	strings.Fields(`Scene.Changes Scene.NewID Scene.Random Scene.Tables inputs.Define inputs.Seed inputs.Write`),
	// These add code, which a replay gets from the plug-ins' Setup.
	strings.Fields(`Scene.AddSystemAfter Scene.AddSystemBefore Scene.On Scene.OnBeat Scene.OnChanges Scene.OnCrossing Scene.OnHandover Scene.OnHeartbeat`),
)

func TestEveryMethodIsJournalledOrKnownNotToNeedIt(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	check(t, err)
	unmet := slices.Clone(unjournalled)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		check(t, err)
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil || !method.Name.IsExported() {
				continue
			}
			receiver := strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*")
			name := receiver + "." + method.Name.Name
			unmet = slices.DeleteFunc(unmet, func(listed string) bool { return listed == name })
			if slices.Contains([]string{"Object", "Scene", "inputs"}, receiver) && notesItself(method) == slices.Contains(unjournalled, name) {
				t.Errorf(`%s: %s must either be listed in unjournalled, or begin with: if x.recorded() { defer x.note(%q, its arguments)() }`,
					path, name, method.Name.Name)
			}
		}
	}
	if len(unmet) > 0 {
		t.Errorf("there are no methods %v", unmet)
	}
}

func notesItself(method *ast.FuncDecl) (found bool) {
	for node := range ast.Preorder(method.Body) {
		if call, ok := node.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), ".note") {
			found = found || types.ExprString(call.Args[0]) == strconv.Quote(method.Name.Name) && len(call.Args)-1 == method.Type.Params.NumFields()
		}
	}
	return found
}
