package host_test

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/dirty"
)

type (
	purseState struct {
		Coins int
		Payee property.Ref
	}
	fuseState struct{ BurntAt time.Duration }
)

var (
	purse = &region.Namespace[purseState]{Name: "purse"}
	fuse  = &region.Behaviour[fuseState]{
		Name:   "fuse",
		Create: func(self region.Self, _ *fuseState) { self.After("burn", time.Minute) },
		Timer:  func(self region.Self, state *fuseState, _ string) { state.BurntAt = self.Scene().Now() },
	}
)

// warehouse is a host under test, with a region "Home".
type warehouse struct {
	*host.Host
	t      *testing.T
	config host.Config
}

func openWarehouse(t *testing.T, definitions ...region.Definition) *warehouse {
	w := &warehouse{t: t, config: host.Config{
		Data: t.TempDir(), Definitions: append(definitions, purse, fuse),
		Region: region.Config{Workers: 1, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))},
	}}
	w.restart()
	t.Cleanup(func() { w.must(w.Close()) })
	_, err := w.Create(t.Context(), host.NewRegion{Name: "Home"})
	w.must(err)
	return w
}

func (w *warehouse) must(all ...error) {
	w.t.Helper()
	if err := errors.Join(all...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *warehouse) restart() {
	if w.Host != nil {
		w.must(w.Close())
	}
	var err error
	w.Host, err = host.Open(w.t.Context(), w.config)
	w.must(err)
}

func (w *warehouse) in(name string, command func(*region.Scene) error) {
	w.t.Helper()
	r, err := w.Region(w.t.Context(), name)
	w.must(err)
	w.must(r.Commit(w.t.Context(), command))
}

func (w *warehouse) give(name string, request host.ExportRequest) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), name)
	_, err := w.ExportFile(w.t.Context(), path, request)
	w.must(err)
	return path
}

func (w *warehouse) take(path string, request host.ImportRequest) region.ImportReport {
	w.t.Helper()
	result, err := w.Import(w.t.Context(), path, request)
	w.must(err)
	return result.Regions[0]
}

// stock makes a persistent object. It panics on a fault, which fails the command.
func stock(s *region.Scene, template, name string, parent region.Object) region.Object {
	o, err := s.Generate(region.Spec{
		Template: template, Persistent: true, Spawn: true, Parent: parent,
		Overrides: region.Values{"world": {"name": name, "position": mgl32.Vec3{200, 200, 22}}},
	})
	if err != nil {
		panic(err)
	}
	return o
}

func namesIn(s *region.Scene) (names []string) {
	for o := range s.Objects(0) {
		names = append(names, o.Name())
	}
	return slices.Sorted(slices.Values(names))
}

var stallItems = []string{"item 0", "item 1", "item 2", "item 3", "item 4", "item 5"}

func buildStall(s *region.Scene) (err error) {
	var none region.Object
	stall, till, cellar := stock(s, "box", "stall", none), stock(s, "box", "till", none), stock(s, "box", "cellar", none)
	stock(s, "box", "barrel", cellar)
	for i, name := range stallItems {
		err = errors.Join(err, stall.Hold(stock(s, "box", name, none), i == 0))
	}
	_, unset := stall.Set(region.Values{"purse": {"coins": 7, "payee": till.Ref()}, "behaviours": {"fuse": true}})
	_, unsetBelow := cellar.Set(region.Values{"purse": {"coins": 99, "payee": stall.Ref()}})
	return errors.Join(err, unset, unsetBelow, stall.Relate("rents", cellar), till.Despawn(), cellar.Unload(), s.SetData("market", "best", stall.Ref()))
}

// checkStall looks at the copy whose names end in a suffix.
func (w *warehouse) checkStall(regionName, suffix string) {
	w.t.Helper()
	var cellarID, stallID uuid.UUID
	w.in(regionName, func(s *region.Scene) error {
		stall, till, cellar, barrel := s.Named("stall"+suffix), s.Named("till"+suffix), s.Named("cellar"+suffix), s.Named("barrel"+suffix)
		cellarID, stallID = cellar.ID(), stall.ID()
		var items, want []string
		for i, item := range stall.Items() {
			o := s.Resolve(item.ID)
			items, want = append(items, fmt.Sprint(o.Name(), item.Equipped, o.Spawned())), append(want, fmt.Sprint(stallItems[i]+suffix, i == 0, i == 0))
		}
		switch {
		case !stall.Spawned() || !till.Loaded() || till.Spawned() || !cellar.Exists() || cellar.Loaded() || barrel.Loaded() || barrel.Parent() != cellar:
			return fmt.Errorf("the states or the tree differ among %q", namesIn(s))
		case *purse.Get(stall) != purseState{Coins: 7, Payee: till.Ref()} || fuse.State(stall) == nil:
			return fmt.Errorf("the purse is %+v", purse.Get(stall))
		case !slices.Equal(stall.Relationships(), []region.Relationship{{Kind: "rents", Other: cellar.Ref()}}) || len(cellar.Relationships()) != 1:
			return fmt.Errorf("the relationships are %v and %v", stall.Relationships(), cellar.Relationships())
		case len(items) != len(stallItems) || !slices.Equal(items, want):
			return fmt.Errorf("the items are %q", items)
		}
		var best property.Ref
		if err := s.Data("market", "best", &best); err != nil || best != s.Named("stall").Ref() {
			return fmt.Errorf("the keyed value is %v: %w", best, err)
		}
		return nil
	})
	w.must(w.WithObject(w.t.Context(), cellarID, host.Loading, func(cellar region.Object) error {
		if got := *purse.Get(cellar); got.Coins != 99 || got.Payee.ID() != stallID {
			return fmt.Errorf("the unloaded purse is %+v", got)
		}
		return nil
	}))
	w.in(regionName, func(s *region.Scene) error { return s.Named("cellar" + suffix).Unload() })
}

func TestOwnDataRidesInArchives(t *testing.T) {
	from := openWarehouse(t)
	from.in("Home", buildStall)
	for _, name := range []string{"a.oar", "a.hla"} {
		to := openWarehouse(t, &region.Namespace[struct{ N int }]{Name: "abacus"})
		to.in("Home", func(s *region.Scene) error {
			_, err := s.Generate(region.Spec{Template: "box", ID: uuid.UUID{1}, Persistent: true, Overrides: region.Values{"abacus": {"n": 1}, "animation": {}}})
			return err
		})
		if report := to.take(from.give(name, host.ExportRequest{}), host.ImportRequest{}); report.NewIDs != 0 {
			t.Errorf("%s: %+v", name, report)
		}
		to.checkStall("Home", "")
		to.restart()
		to.checkStall("Home", "")
	}
}

func TestTimerKeepsWhatItHadLeft(t *testing.T) {
	run := func(w *warehouse, ticks uint64) {
		w.config.Run = region.RunOptions{Ticks: ticks, Fast: true}
		w.restart()
		w.Begin()
		w.Wait(t.Context())
	}
	from, to := openWarehouse(t), openWarehouse(t)
	from.in("Home", buildStall)
	run(from, 50*region.DefaultHz)
	to.take(from.give("a.oar", host.ExportRequest{}), host.ImportRequest{})
	run(to, 11*region.DefaultHz)
	to.in("Home", func(s *region.Scene) error {
		if got := fuse.State(s.Named("stall")).BurntAt; got.Round(time.Second) != 10*time.Second {
			t.Errorf("the timer ran after %v of simulated time", got)
		}
		return nil
	})
}

func TestClashesGiveNewIDsAndReferencesFollow(t *testing.T) {
	w := openWarehouse(t)
	w.in("Home", buildStall)
	path := w.give("a.oar", host.ExportRequest{})
	allNew := func(request host.ImportRequest) {
		t.Helper()
		if report := w.take(path, request); report.Added != 10 || report.NewIDs != 10 {
			t.Errorf("%+v: %+v", request, report)
		}
	}
	allNew(host.ImportRequest{})
	allNew(host.ImportRequest{Region: "Next door", Create: true})
	w.restart()
	w.checkStall("Home", "")
	w.checkStall("Home", "_2")
	w.checkStall("Next door", "")

	w = openWarehouse(t)
	w.take(path, host.ImportRequest{Region: "Attic", Instance: true, Persistent: true})
	w.must(w.Unload(t.Context(), "Attic"))
	allNew(host.ImportRequest{Region: "Home"})
	w.checkStall("Home", "")
	w.checkStall("Attic", "")
}

func TestPartsClashToo(t *testing.T) {
	box, root, child := linkset.Box(mgl32.Vec3{1, 1, 1}), uuid.UUID{1}, uuid.UUID{2}
	holding := func(l *linkset.Linkset) (*warehouse, string) {
		w := openWarehouse(t)
		w.in("Home", func(s *region.Scene) error { _, err := s.Add(l, true); return err })
		return w, w.give("a.hla", host.ExportRequest{})
	}
	part := box
	part.ID = child
	linked, linkedFile := holding(linkset.New(root, mgl32.Vec3{}, box, part))
	apart, apartFile := holding(linkset.New(child, mgl32.Vec3{}, box))
	for w, path := range map[*warehouse]string{linked: apartFile, apart: linkedFile} {
		report, ids := w.take(path, host.ImportRequest{}), map[uuid.UUID]bool{}
		w.in("Home", func(s *region.Scene) error {
			for o := range s.Objects(0) {
				for _, part := range o.Linkset().Parts {
					ids[part.ID] = true
				}
			}
			return nil
		})
		if len(ids) != 3 || !ids[root] || report.NewIDs != 1 {
			t.Errorf("three parts have the ids %v: %+v", ids, report)
		}
	}
}

func (w *warehouse) holds(want ...string) {
	w.t.Helper()
	for range 2 {
		var got []string
		if w.in("Home", func(s *region.Scene) error { got = namesIn(s); return nil }); !slices.Equal(got, want) {
			w.t.Fatalf("the region has %q, want %q", got, want)
		}
		w.restart()
	}
}

func TestReplaceKeepsEachPlayerOnce(t *testing.T) {
	w := openWarehouse(t)
	w.in("Home", func(s *region.Scene) error {
		var none region.Object
		ann := stock(s, "avatar", "ann", stock(s, "box", "house", none))
		return errors.Join(ann.Hold(stock(s, "box", "hat", none), true), stock(s, "avatar", "away", none).Unload(), stock(s, "avatar", "visitor", none).SetPersistent(false))
	})
	path := w.give("a.oar", host.ExportRequest{})
	w.in("Home", func(s *region.Scene) error {
		stock(s, "box", "litter", region.Object{})
		return errors.Join(s.Named("visitor").ForceDelete(), stock(s, "avatar", "late", region.Object{}).Unload())
	})
	if report := w.take(path, host.ImportRequest{Replace: true}); report.Added != 1 || report.Replaced != 2 || report.Skipped != 3 {
		t.Errorf("%+v", report)
	}
	w.holds("ann", "away", "hat", "house", "late")
}

func TestMergeKeepsTheDescendantsOfWhatItReplaces(t *testing.T) {
	w := openWarehouse(t)
	// Both orders of id, since the replaced objects are visited by id.
	w.in("Home", func(s *region.Scene) (err error) {
		for i, ids := range [][2]uuid.UUID{{{1}, {2}}, {{4}, {3}}} {
			var parent region.Object
			for depth, id := range ids {
				name := region.Values{"world": {"name": fmt.Sprint("old ", i, depth)}}
				if parent, err = s.Generate(region.Spec{Template: "box", ID: id, Parent: parent, Persistent: true, Overrides: name}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	path := w.give("a.hla", host.ExportRequest{})
	w.in("Home", func(s *region.Scene) error {
		stock(s, "box", "new 0", s.Named("old 0 1"))
		stock(s, "box", "new 1", s.Named("old 1 1"))
		return nil
	})
	w.take(path, host.ImportRequest{Merge: true, MergeReplaceObjects: true})
	w.holds("new 0", "new 1", "old 0 0", "old 0 1", "old 1 0", "old 1 1")
}

func TestCroppedHolderTakesItsItemsAlong(t *testing.T) {
	from, to := openWarehouse(t), openWarehouse(t)
	from.in("Home", func(s *region.Scene) error {
		var none region.Object
		return errors.Join(stock(s, "box", "chest", none).Hold(stock(s, "box", "coin", none), false), stock(s, "box", "near", none).SetPosition(mgl32.Vec3{5, 5, 22}))
	})
	to.take(from.give("a.oar", host.ExportRequest{}), host.ImportRequest{Placement: archive.Placement{BoundingSize: &mgl32.Vec3{64, 64, 500}}})
	to.holds("near")
}

func TestLiveExportIsOneTick(t *testing.T) {
	const count, speed = 1500, 0.01
	w := openWarehouse(t)
	w.config.Region.Hz = region.MaxHz
	w.restart()
	// In every beat all move, one passes a coin to another, and one is deleted and made anew.
	// A static one is put level with them by hand.
	w.in("Home", func(s *region.Scene) error {
		all := make([]region.Object, count)
		renew := func(i int, coins int, x float32) (err error) {
			all[i], err = s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{
				"world": {"position": mgl32.Vec3{x, 9, 30}}, "physics": {"velocity": mgl32.Vec3{speed, 0, 0}, "phantom": true}, "purse": {"coins": coins},
			}})
			return err
		}
		for i := range all {
			if err := renew(i, 0, 1); err != nil {
				return err
			}
		}
		static, err := s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{"purse": {}}})
		s.OnChanges(func([]dirty.Change) { _ = static.SetPosition(all[0].Position()) })
		s.OnHeartbeat(func(s *region.Scene) {
			purse.Mut(all[s.Random().IntN(count)]).Coins++
			purse.Mut(all[s.Random().IntN(count)]).Coins--
			i := s.Random().IntN(count)
			coins, x := purse.Get(all[i]).Coins, all[i].Position()[0]
			if err := errors.Join(all[i].ForceDelete(), renew(i, coins, x)); err != nil {
				t.Error(err)
			}
		})
		return errors.Join(err, static.SetPosition(all[0].Position()))
	})
	w.Begin()
	for places := map[float32]bool{}; len(places) < 5; {
		var objects, coins int64
		var x float32
		_, err := archive.Read(t.Context(), w.give("a.hla", host.ExportRequest{}), archive.Handler{Linkset: func(_ *archive.Region, l *linkset.Linkset) error {
			if objects++; objects > 1 && l.Position[0] != x {
				return fmt.Errorf("one object is at %v and another at %v", x, l.Position[0])
			}
			values, err := property.Decode(l.Namespaces[slices.IndexFunc(l.Namespaces, func(n linkset.Namespace) bool { return n.Name == "purse" })].Data)
			x, coins = l.Position[0], coins+values["coins"].(int64)
			return err
		}})
		if places[x] = true; err != nil || objects != count+1 || coins != 0 {
			t.Fatalf("%d objects with %d coins: %v", objects, coins, err)
		}
	}
}

func TestBodyArrivesAfterItsFloor(t *testing.T) {
	from, to := openWarehouse(t), openWarehouse(t)
	from.in("Home", func(s *region.Scene) error {
		ball := linkset.New(uuid.UUID{1}, mgl32.Vec3{9, 9, 51}, linkset.Sphere(1))
		ball.Flags = linkset.FlagPhysical
		_, err := s.Add(ball, true)
		_, floorErr := s.Add(linkset.New(uuid.UUID{2}, mgl32.Vec3{9, 9, 50}, linkset.Box(mgl32.Vec3{4, 4, 1})), true)
		return errors.Join(err, floorErr)
	})
	var order []byte
	to.in("Home", func(s *region.Scene) error {
		s.On(region.Spawned, func(e region.Event) { order = append(order, e.Object.ID()[0]) })
		return nil
	})
	if to.take(from.give("a.hla", host.ExportRequest{}), host.ImportRequest{}); !slices.Equal(order, []byte{2, 1}) {
		t.Errorf("they came in the order %v", order)
	}
}

func TestReplacedMoversAreNotSavedAgainAsTheyLeave(t *testing.T) {
	w := openWarehouse(t)
	w.config.Region.Hz, w.config.Region.SaveInterval = region.MaxHz, time.Millisecond
	w.restart()
	w.in("Home", func(s *region.Scene) error { stock(s, "box", "survivor", region.Object{}); return nil })
	path := w.give("a.hla", host.ExportRequest{})
	w.in("Home", func(s *region.Scene) (err error) {
		for i := 0; i < 4000 && err == nil; i++ {
			err = stock(s, "box", fmt.Sprint("mover ", i), region.Object{}).SetVelocity(mgl32.Vec3{2: 1})
		}
		return err
	})
	w.Begin()
	w.take(path, host.ImportRequest{Replace: true})
	w.holds("survivor")
}
