package region_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

// meddler has every hook and listener do something at random to the region, its own object too.
type meddler struct {
	*rig
	random *rand.Rand
	// fuel bounds the meddling that one action sets off.
	fuel int
}

func (m *meddler) meddle(self region.Object) {
	if m.fuel > 0 && m.random.IntN(4) == 0 {
		m.fuel--
		m.act(self.Scene(), self)
	}
}

// act passes over errors: most actions do not fit the moment, and must only be harmless.
func (m *meddler) act(s *region.Scene, self region.Object) {
	all := slices.AppendSeq([]region.Object{{}}, s.Objects(0))
	pick := func() region.Object {
		near := append(self.Children(), self, self, self.Parent(), all[m.random.IntN(len(all))])
		if !self.Exists() {
			near = all
		}
		return near[m.random.IntN(len(near))]
	}
	o, other, coin := pick(), all[m.random.IntN(len(all))], m.random.IntN(4) > 0
	generate := func() {
		_, _ = s.Generate(region.Spec{Template: []string{"imp", "pack", "base"}[m.random.IntN(3)], Persistent: coin, Parent: o})
	}
	actions := []func(){
		generate, generate, generate,
		func() { _, _ = o.Delete() },
		func() { _ = o.Unload() },
		func() { _ = o.Unload() },
		func() { _ = o.Load() },
		func() { _ = o.Spawn() },
		func() { _ = o.Despawn() },
		func() { _ = o.SetPersistent(coin) },
		func() { _ = o.SetParent(other) },
		func() { _ = o.Hold(other, coin) },
		func() { _ = o.Link(other) },
		func() { _, _ = o.Unlink() },
		func() { _ = o.Relate("friend", other) },
		func() { _ = o.Rename(fmt.Sprint("name", m.random.IntN(5))) },
		func() { _, _ = o.Send(region.Message{}) },
		func() { _, _ = o.Set(region.Values{"behaviours": {"meddle": coin}}) },
		func() { _, _ = o.Set(region.Values{"inventory": {"items": []string{"imp"}}}) },
		func() { _, _ = o.Set(region.Values{"meddled": {"count": m.random.IntN(99)}, "world": {"name": "set"}}) },
		func() {
			_, _ = o.Set(region.Values{"inventory": {"items": []string{"imp"}}, "world": {}, "refusing": {}})
		},
	}
	actions[m.random.IntN(len(actions))]()
}

func (m *meddler) plugIn() []region.Definition {
	hook := func(self region.Self, _ *rigState) { m.meddle(self.Object) }
	once := func(name string) func(region.Self, *rigState) {
		return func(self region.Self, state *rigState) {
			if state.Mood += name; strings.Count(state.Mood, name) > 1 {
				m.t.Fatalf("hooks ran as %s", state.Mood)
			}
			m.meddle(self.Object)
		}
	}
	left := func(o region.Object, _ *rigState) { m.meddle(o) }
	return []region.Definition{
		&rigBehaviour{
			Name: "meddle", PreCreate: once("p"), Create: once("c"), AllCreated: once("a"), Destroy: once("d"), Unload: hook,
			PostCreate:   func(self region.Self, state *rigState, _ bool) { once("o")(self, state) },
			ShouldDelete: func(self region.Self, state *rigState) bool { hook(self, state); return true },
			Message:      func(self region.Self, state *rigState, _ region.Message) { state.Count++; hook(self, state) },
			Relationship: func(self region.Self, state *rigState, _ region.RelationshipChange) { hook(self, state) },
		},
		&rigNamespace{
			Name: "meddled", Unload: left, Delete: left,
			Generate: func(o region.Object, _ *rigState) error { m.meddle(o); return nil },
			Load:     func(o region.Object, _ *rigState, _ map[string]any) { m.meddle(o) },
		},
		refusingNamespace,
		region.Template{Name: "imp", Values: region.Values{"world": {}, "meddled": {}, "behaviours": {"meddle": true}}},
		region.Template{Name: "pack", Values: region.Values{"meddled": {}, "behaviours": {"meddle": true}, "inventory": {"items": []string{"imp"}}}},
	}
}

// lasting loads everything, checks that the whole hangs together, and describes what must survive a restart.
func (m *meddler) lasting() (described []string) {
	m.fuel = 0
	m.Step()
	m.do(func(s *region.Scene) {
		for o := range s.Objects(0) {
			m.ok(o.Load())
		}
	})
	m.Step()
	m.do(func(s *region.Scene) {
		for o := range s.Objects(0) {
			m.same(s.Named(o.Name()), o)
			var ties []string
			for _, tie := range o.Relationships() {
				other := s.Resolve(tie.Other)
				m.same(slices.Contains(other.Relationships(), region.Relationship{Kind: tie.Kind, Other: o.Ref()}), true)
				if other.Persistent() {
					ties = append(ties, other.Name())
				}
			}
			for _, item := range o.Items() {
				m.same(s.Resolve(item.ID).Persistent(), o.Persistent())
			}
			values, err := o.Values()
			m.ok(err)
			if state, attached := values["behaviours"]["meddle"].(map[string]any); attached {
				delete(state, "mood")
			}
			if parent := o.Parent(); o.Persistent() {
				if !parent.Persistent() {
					parent = region.Object{}
				}
				described = append(described, fmt.Sprintln(o.Name(), o.State(), parent.Name(), ties, values))
			}
		}
	})
	return described
}

func TestHooksMayDoAnything(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &meddler{random: rand.New(rand.NewPCG(seed, 0))}
			m.rig = newRig(t, t.TempDir(), m.plugIn()...)
			for range 3 {
				m.do(func(s *region.Scene) {
					for kind := region.Created; kind <= region.PropertyChanged; kind++ {
						s.On(kind, func(e region.Event) { m.meddle(e.Object) })
					}
				})
				for i := range 100 {
					m.fuel = 6
					if m.do(func(s *region.Scene) { m.act(s, region.Object{}) }); i%5 == 0 {
						m.Step()
					}
				}
				before := m.lasting()
				m.restart()
				after := m.lasting()
				for i := range min(len(before), len(after)) {
					m.same(after[i], before[i])
				}
				m.same(len(after), len(before))
			}
		})
	}
}
