package region_test

import (
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestNamesAreUniqueAndLabelsAreNot(t *testing.T) {
	g := newRig(t, t.TempDir(), region.Template{Name: "dust", AllowEmptyName: true, Values: region.Values{"world": {"name": ""}}})
	g.do(func(s *region.Scene) {
		labelled := region.Spec{Template: "box", Persistent: true, Overrides: region.Values{"world": {"label": "Chair"}}}
		first := rigMust(s.Generate(labelled))
		g.same(first.Name(), "box_1")
		g.ok(first.Rename("box_2"))
		second := rigMust(s.Generate(labelled))
		g.same([]any{second.Name(), s.Named("box_1").IsZero(), s.Named("box_03").IsZero()}, "[box_3 true true]")
		g.refused(first.Rename("box_3"), region.ErrConflict)
		for _, bad := range []string{"", "a\nb", "\xff", strings.Repeat("x", region.MaxNameBytes+1)} {
			g.mentions(first.Rename(bad), "name")
		}
		for range 2 {
			rigMust(s.Generate(region.Spec{Template: "dust", Persistent: true}))
		}
		for range 15 {
			g.box(s, s.UniqueName("wolf"), nil)
		}
	})
	g.restart()
	g.do(func(s *region.Scene) {
		g.same(rigNames(s.InSphere(vector{}, 1, nil))[:3], "[wolf wolf_2 wolf_3]")
		var names []string
		for o := range s.Objects(0) {
			names = append(names, o.Name())
		}
		g.same([]any{strings.Join(names[:5], ","), s.Named("").IsZero()}, "[box_2,box_3,,,wolf true]")
	})
}
