package region_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const (
	yardGround = 21
	// yardStanding is the height of an avatar's centre above its floor.
	yardStanding = 0.95
)

// yard is a stored region for trying physics. Its objects go by name, which outlasts a restart.
type yard struct {
	*region.Region
	t      *testing.T
	config region.Config
	folder *store.Folder
	log    bytes.Buffer
}

func newYard(t *testing.T, config region.Config, definitions ...region.Definition) *yard {
	y := &yard{t: t, config: config}
	var err error
	y.folder, err = store.Open(t.TempDir())
	check(t, err)
	y.config.Catalog, y.config.Blobs, y.config.Logger = region.NewCatalog(), y.folder.Blobs(), slog.New(slog.NewTextHandler(&y.log, nil))
	check(t, y.config.Catalog.Add(definitions...))
	y.open(y.folder.CreateRegion)
	t.Cleanup(func() { check(t, errors.Join(y.Close(), y.folder.Close())) })
	return y
}

func (y *yard) open(open func(uuid.UUID) (*store.Region, error)) {
	var err error
	y.config.Store, err = open(uuid.UUID{1})
	check(y.t, err)
	y.Region, err = region.New(y.config)
	check(y.t, err)
}

func (y *yard) restart() {
	check(y.t, y.Close())
	y.open(y.folder.OpenRegion)
}

func (y *yard) run(seconds float64) { step(y.Region, int(math.Round(seconds*region.DefaultHz))) }

func (y *yard) with(name string, action func(region.Object) error) {
	y.t.Helper()
	check(y.t, y.Edit(func(s *region.Scene) error { return action(s.Named(name)) }))
}

func (y *yard) set(name string, values region.Values) {
	y.t.Helper()
	y.with(name, func(o region.Object) error { _, err := o.Set(values); return err })
}

func (y *yard) generate(template, name string, at vector, values region.Values) {
	y.t.Helper()
	check(y.t, y.Edit(func(s *region.Scene) error {
		_, err := s.Generate(region.Spec{Template: template, Spawn: true, Persistent: true, Overrides: region.Values{"world": {"name": name, "position": at}}})
		return err
	}))
	y.set(name, values)
}

func (y *yard) box(name string, at, size vector, physics property.Map) {
	y.t.Helper()
	y.generate(region.BoxTemplate, name, at, region.Values{"world": {"scale": size}, "physics": physics})
}

func (y *yard) avatar(name string, feet vector) {
	y.t.Helper()
	y.generate(region.AvatarTemplate, name, feet.Add(vector{2: yardStanding}), nil)
}

func (y *yard) intend(name string, intent region.Intent) {
	y.t.Helper()
	y.with(name, func(o region.Object) error { return o.Intend(intent) })
}

func (y *yard) add(name string, at vector, root linkset.Part, children ...linkset.Part) {
	y.t.Helper()
	check(y.t, y.Edit(func(s *region.Scene) error {
		o, err := s.Add(linkset.New(s.NewID(), at, root, children...), true)
		if err != nil {
			return err
		}
		return o.Rename(name)
	}))
}

// state is nil once the object is gone.
func (y *yard) state(name string) (l *linkset.Linkset) {
	y.with(name, func(o region.Object) error { l = o.Linkset(); return nil })
	return l
}

func (y *yard) at(name string) vector { return y.state(name).Position }

func (y *yard) wantAt(name string, want vector, slack float32) {
	y.t.Helper()
	if got := y.at(name); !(got.Sub(want).Len() <= slack) {
		y.t.Errorf("%s is at %v, want %v", name, got, want)
	}
}

// serving runs commands, and no beats, while a job that needs them is done.
func (y *yard) serving(job func(context.Context)) {
	ctx, stop := context.WithCancel(y.t.Context())
	stopped := make(chan struct{})
	y.Pause()
	go func() { y.Run(ctx, region.RunOptions{}); close(stopped) }()
	defer func() { stop(); <-stopped }()
	job(ctx)
}

func (y *yard) load(path string, options archive.LoadOptions) {
	y.serving(func(ctx context.Context) {
		cargo, err := region.ReadCargo(ctx, path, y.config.Blobs, options, nil)
		check(y.t, err)
		plan, err := y.PlanImport(ctx, cargo, region.ImportOptions{Source: cargo.Manifest.Regions[0]})
		check(y.t, err)
		check(y.t, plan.Stage(ctx))
		check(y.t, errors.Join(plan.Apply(nil), cargo.Close()))
	})
}

func (y *yard) export(name string) (path string) {
	path = filepath.Join(y.t.TempDir(), name)
	y.serving(func(ctx context.Context) {
		contents, err := y.Capture(ctx)
		check(y.t, err)
		_, err = region.Export(ctx, []*region.Contents{contents}, region.ExportOptions{}, func(m *archive.Manifest) (*archive.Writer, error) {
			return archive.Create(path, m, archive.WriteOptions{})
		})
		check(y.t, err)
	})
	return path
}

// nameByLabel has imported objects go by their root prims' names.
func (y *yard) nameByLabel(labels ...string) {
	edit(y.t, y.Region, func(s *region.Scene) {
		for o := range s.Objects(0) {
			for _, label := range labels {
				if o.Linkset().Name() == label {
					check(y.t, o.Rename(label))
				}
			}
		}
	})
}

func yardArchive(t *testing.T, name string) string {
	path := filepath.Join("../../shared/archives/opensim", name)
	if _, err := os.Stat(path); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	return path
}

func yardObjects(t *testing.T, path string) map[string]*linkset.Linkset {
	byLabel := map[string]*linkset.Linkset{}
	_, err := archive.Read(t.Context(), path, archive.Handler{Linkset: func(_ *archive.Region, l *linkset.Linkset) error { byLabel[l.Name()] = l; return nil }})
	check(t, err)
	return byLabel
}
