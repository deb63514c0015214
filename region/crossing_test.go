package region_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

type tickerState struct{ Ticks, Unloads, Ended int }

var ticker = &region.Behaviour[tickerState]{
	Name:   "ticker",
	Create: func(self region.Self, _ *tickerState) { self.SubscribeTick() },
	Tick:   func(_ region.Self, s *tickerState) { s.Ticks++ },
	Unload: func(_ region.Self, s *tickerState) { s.Unloads++ },
	Relationship: func(_ region.Self, s *tickerState, change region.RelationshipChange) {
		if change.OtherDeleted {
			s.Ended++
		}
	},
}

// strip is stored 10 Hz regions in a row from west to east, whose hand-overs a test carries by hand.
type strip struct {
	t       *testing.T
	folder  *store.Folder
	regions []*region.Region
}

func stripID(i int) uuid.UUID { return uuid.UUID{8: byte(i + 1)} }

func newStrip(t *testing.T, count int) *strip {
	s := &strip{t: t, folder: rigMust(store.Open(t.TempDir())), regions: make([]*region.Region, count)}
	t.Cleanup(func() {
		for _, r := range s.regions {
			check(t, r.Close())
		}
		check(t, s.folder.Close())
	})
	for i := range count {
		s.open(i, rigMust(s.folder.CreateRegion(stripID(i))))
	}
	return s
}

func (s *strip) open(i int, db *store.Region) {
	catalog := region.NewCatalog()
	check(s.t, catalog.Add(ticker))
	s.regions[i] = rigMust(region.New(region.Config{
		ID: stripID(i), Name: fmt.Sprint("strip ", i), CellX: i, Hz: 10, Workers: 1, Catalog: catalog, Store: db,
		Logger: slog.New(slog.NewTextHandler(s.t.Output(), nil)),
	}))
	var neighbours []region.Neighbour
	for _, other := range []int{i - 1, i + 1} {
		if other >= 0 && other < len(s.regions) {
			neighbours = append(neighbours, region.Neighbour{ID: stripID(other), CellX: other, SizeX: 256, SizeY: 256})
		}
	}
	s.in(i, func(scene *region.Scene) { scene.SetNeighbours(neighbours) })
}

func (s *strip) restart(i int) {
	check(s.t, s.regions[i].Close())
	s.open(i, rigMust(s.folder.OpenRegion(stripID(i))))
}

func (s *strip) in(i int, change func(*region.Scene)) { s.t.Helper(); edit(s.t, s.regions[i], change) }

func (s *strip) with(i int, id uuid.UUID, use func(region.Object)) {
	s.t.Helper()
	s.in(i, func(scene *region.Scene) {
		o, err := scene.Find(id)
		check(s.t, err)
		use(o)
	})
}

func (s *strip) add(i int, template string, at vector, more region.Values) (id uuid.UUID) {
	s.in(i, func(scene *region.Scene) {
		o := rigMust(scene.Generate(region.Spec{Template: template, Persistent: true, Spawn: true, Overrides: region.Values{
			"world": {"position": at}, "behaviours": {"ticker": true},
		}}))
		rigMust(o.Set(more))
		id = o.ID()
	})
	return id
}

func (s *strip) outbox(from, to int) (d region.Delivery) {
	s.in(from, func(scene *region.Scene) { d = scene.Outbox(stripID(to), 1000) })
	return d
}

func (s *strip) admit(to int, d region.Delivery, capacity int) (verdicts []region.Verdict) {
	s.in(to, func(scene *region.Scene) { verdicts = scene.Admit(d, capacity) })
	return verdicts
}

func (s *strip) settle(from, to int, verdicts []region.Verdict) {
	s.in(from, func(scene *region.Scene) { scene.Settle(stripID(to), verdicts) })
}

func (s *strip) carryAll() {
	for from := range s.regions {
		for to := range s.regions {
			s.settle(from, to, s.admit(to, s.outbox(from, to), 0))
		}
	}
}

func (s *strip) run(beats int) {
	for range beats {
		for _, r := range s.regions {
			r.Step()
		}
		s.carryAll()
	}
}

func (s *strip) send(from int, id uuid.UUID, to int) {
	s.with(from, id, func(o region.Object) {
		rigMust(o.Dispatch(region.Destination{Region: stripID(to), Position: vector{9, 9, 30}}))
	})
}

// places lists the regions where an object runs, and those that hold it.
func (s *strip) places(id uuid.UUID) (running, held []int) {
	for i := range s.regions {
		s.in(i, func(scene *region.Scene) {
			if o, err := scene.Find(id); err == nil && o.InTransit() {
				held = append(held, i)
			} else if err == nil {
				running = append(running, i)
			}
		})
	}
	return running, held
}

func (s *strip) wantIn(id uuid.UUID, want ...int) {
	s.t.Helper()
	if running, held := s.places(id); !slices.Equal(running, want) || len(held) > 0 {
		s.t.Fatalf("it runs in %v and is held in %v, want it to run in %v", running, held, want)
	}
}

func drifting(velocity vector) region.Values { return region.Values{"physics": {"velocity": velocity}} }

func TestAHeldObjectIsInViewStillAndUnchangeable(t *testing.T) {
	s := newStrip(t, 2)
	id := s.add(0, "box", vector{255, 9, 30}, drifting(vector{10, 0, 0}))
	step(s.regions[0], 2)
	for range 2 {
		step(s.regions[0], 5)
		s.with(0, id, func(o region.Object) {
			_, deleteErr := o.Delete()
			_, setErr := o.Set(drifting(vector{}))
			if !o.InTransit() || !o.Spawned() || o.Position() != (vector{257, 9, 30}) || o.Velocity() != (vector{}) ||
				*ticker.State(o) != (tickerState{Ticks: 2, Unloads: 1}) || deleteErr == nil || setErr == nil || o.Unload() == nil {
				t.Fatalf("it is %s at %v, with %+v: %v, %v", o.State(), o.Position(), ticker.State(o), deleteErr, setErr)
			}
		})
		s.restart(0)
	}
	delivery := s.outbox(0, 1)
	delivery.Handovers[0].Elapsed = 250 * time.Millisecond
	s.settle(0, 1, s.admit(1, delivery, 0))
	s.run(1)
	s.wantIn(id, 1)
	s.with(1, id, func(o region.Object) {
		if o.Position() != (vector{4.5, 9, 30}) || o.Velocity() != (vector{10, 0, 0}) || ticker.State(o).Ticks != 3 || o.Ownership() != 1 {
			t.Errorf("it is at %v, going %v, with %+v", o.Position(), o.Velocity(), ticker.State(o))
		}
	})
}

func TestWhatSwaysOnABorderStaysInOneRegion(t *testing.T) {
	s := newStrip(t, 2)
	id := s.add(0, "box", vector{255.7, 9, 30}, nil)
	s.with(0, id, func(o region.Object) {
		check(t, o.Play(region.PingPong, region.Frame{Move: vector{0.9, 0, 0}, Seconds: 0.5}))
	})
	s.run(60)
	s.with(1, id, func(o region.Object) {
		if o.Ownership() != 1 {
			t.Errorf("it crossed %d times", o.Ownership())
		}
	})
}

func TestARefusalStaysARefusal(t *testing.T) {
	s := newStrip(t, 2)
	s.add(1, "box", vector{9, 9, 30}, nil)
	id, parent := s.add(0, "box", vector{255, 9, 30}, drifting(vector{10, 0, 0})), s.add(0, "box", vector{9, 9, 30}, nil)
	s.with(0, id, func(o region.Object) { check(t, o.SetParent(o.Scene().Resolve(property.Ref(parent)))) })
	step(s.regions[0], 2)
	delivery := s.outbox(0, 1)
	first := s.admit(1, delivery, 1)
	s.restart(1)
	if again := s.admit(1, delivery, 0); first[0].Refusal != `"strip 1" refuses it: it is full, at 1 parts` || !slices.Equal(first, again) {
		t.Fatalf("the verdicts were %v and then %v", first, again)
	}
	s.settle(0, 1, first)
	s.run(3)
	s.restart(0)
	s.wantIn(id, 0)
	s.with(0, id, func(o region.Object) {
		if o.Position() != (vector{255.5, 9, 30}) || o.Velocity() != (vector{}) || ticker.State(o).Ticks != 5 || o.Parent().ID() != parent {
			t.Errorf("it is at %v, going %v, with %+v, under %v", o.Position(), o.Velocity(), ticker.State(o), o.Parent())
		}
	})
}

func TestAnAvatarWalksOnWithItsItems(t *testing.T) {
	s := newStrip(t, 3)
	id := s.add(1, "avatar", vector{250, 9, 22}, region.Values{
		"avatar": {"direction": mgl32.Vec2{1, 0}, "gait": "run"}, "inventory": {"items": []any{"box", property.Map{"template": "box", "equipped": true}}},
	})
	var start float32
	s.run(2) // it lands
	s.with(1, id, func(o region.Object) { start = o.Position()[0] })
	s.run(30)
	s.with(2, id, func(o region.Object) {
		if lost := start + 3*5.12 - 256 - o.Position()[0]; lost < -0.01 || lost > 0.01 || len(o.Items()) != 2 || o.Ownership() != 1 {
			t.Errorf("it is at %v with %v", o.Position(), o.Items())
		}
		if worn := o.Scene().Resolve(o.Items()[1].ID); !worn.Spawned() || worn.Position() != o.Position() {
			t.Errorf("what it wears is %s at %v", worn.State(), worn.Position())
		}
		check(t, o.Intend(region.Intent{Direction: mgl32.Vec2{-1, 0}}))
	})
	s.run(30)
	s.wantIn(id, 1)
}

func TestRelationshipsOutlastCrossingsAndRestarts(t *testing.T) {
	s := newStrip(t, 2)
	goes, stays := s.add(0, "box", vector{9, 9, 30}, nil), s.add(0, "box", vector{9, 9, 30}, nil)
	s.with(0, goes, func(o region.Object) { check(t, o.Relate("owes", o.Scene().Resolve(property.Ref(stays)))) })
	s.send(0, goes, 1)
	s.restart(0)
	s.carryAll()
	s.restart(0)
	s.restart(1)
	s.with(0, stays, func(o region.Object) { check(t, o.ForceDelete()) })
	s.restart(0)
	var notices []region.Notice
	s.in(0, func(scene *region.Scene) { notices = scene.Notices() })
	s.with(1, goes, func(o region.Object) {
		if len(o.Relationships()) != 1 || len(notices) != 1 || notices[0].To != goes {
			t.Fatalf("it has %v, and the notices are %v", o.Relationships(), notices)
		}
		check(t, o.Notify(notices[0].Change))
		if check(t, o.Notify(notices[0].Change)); len(o.Relationships()) != 0 || ticker.State(o).Ended != 1 {
			t.Errorf("it has %v, and %+v", o.Relationships(), ticker.State(o))
		}
	})
}

// Deliveries and verdicts are lost, repeated and delayed without limit, while objects move on, come back and are deleted.
func TestNoOrderOfMessagesLosesOrDoubles(t *testing.T) {
	for seed := range uint64(4) {
		s, random := newStrip(t, 3), rand.New(rand.NewPCG(seed, 8))
		var ids []uuid.UUID
		var network []func()
		deleted := map[uuid.UUID]bool{}
		for range 6 {
			ids = append(ids, s.add(0, "box", vector{9, 9, 30}, region.Values{"inventory": {"items": []string{"box"}}}))
		}
		for range 1500 {
			from, id := random.IntN(3), ids[random.IntN(len(ids))]
			to := (from + 1 + random.IntN(2)) % 3
			running, held := s.places(id)
			if len(running) > 1 || deleted[id] && len(running) > 0 || !deleted[id] && len(running)+len(held) == 0 {
				t.Fatalf("seed %d: an object runs in %v and is held in %v; deleted: %v", seed, running, held, deleted[id])
			}
			switch choice, here := random.IntN(200), slices.Contains(running, from); {
			case choice < 60 && here:
				s.send(from, id, to)
			case choice < 62 && here && len(deleted) < 3:
				s.with(from, id, func(o region.Object) { check(t, o.ForceDelete()) })
				deleted[id] = true
			case choice == 199:
				s.restart(from)
			case choice < 120:
				if delivery := s.outbox(from, to); len(delivery.Handovers) > 0 {
					network = append(network, func() {
						verdicts := s.admit(to, delivery, random.IntN(4)/3)
						network = append(network, func() { s.settle(from, to, verdicts) })
					})
				}
			case len(network) > 0:
				network[len(network)-1-min(random.IntN(len(network)), random.IntN(1+choice%2*len(network)+4))]()
			}
		}
		s.carryAll()
		for _, late := range network {
			late()
		}
		objects, moves := 0, uint64(0)
		for i := range s.regions {
			s.restart(i)
			s.in(i, func(scene *region.Scene) {
				for o := range scene.Objects(0) {
					if objects, moves = objects+1, moves+o.Ownership(); o.InTransit() || deleted[o.ID()] {
						t.Errorf("seed %d: %s is held, or back from the dead", seed, o)
					}
				}
			})
		}
		if objects != 2*(len(ids)-len(deleted)) || moves < 20 {
			t.Errorf("seed %d: %d objects are left after %d deletions, and have made %d moves", seed, objects, len(deleted), moves)
		}
	}
}

func TestEdgeCrossingsReplayWithoutAGrid(t *testing.T) {
	s, east := newStudio(t, region.Config{}), stripID(1)
	for i := range 6 { // some are held when the recording begins, and some leave after
		s.box(fmt.Sprint("raft", i), vector{255 - 3*float32(i), float32(9 + 2*i), 40}, vector{1, 1, 1}, property.Map{"velocity": vector{11, 0, 0}})
	}
	edit(t, s.Region, func(scene *region.Scene) {
		scene.SetNeighbours([]region.Neighbour{{ID: east, CellX: 1, SizeX: 256, SizeY: 256}})
	})
	s.beats(6)
	recorder := s.roll()
	s.beats(20)
	edit(t, s.Region, func(scene *region.Scene) {
		d := scene.Outbox(east, 100)
		if len(d.Handovers) != 6 {
			t.Fatalf("%d are held", len(d.Handovers))
		}
		for i, h := range d.Handovers {
			scene.Settle(east, []region.Verdict{{Number: h.Number, Refusal: []string{"", "no"}[i%2]}})
		}
	})
	s.beats(5)
	s.replays(s.cut(recorder))
}
