package region_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

func TestLinkAndUnlinkKeepWorldTransformsAndRenumber(t *testing.T) {
	g := newRig(t, t.TempDir())
	positions, rotations, ids := map[uuid.UUID]vector{}, map[uuid.UUID]mgl32.Quat{}, []uuid.UUID{}
	expect := func(want string) {
		t.Helper()
		g.restart()
		g.do(func(s *region.Scene) {
			var linksets []map[string]int32
			for o := range s.Objects(0) {
				l, numbers := o.Linkset(), map[string]int32{}
				for i, part := range l.Parts {
					position, rotation := l.WorldTransform(i)
					if position.Sub(positions[part.ID]).Len() > 1e-4 || !rotation.OrientationEqualThreshold(rotations[part.ID], 1e-5) {
						t.Errorf("%s has moved to %v, %v", part.Name, position, rotation)
					}
					numbers[part.Name] = part.LinkNum
				}
				g.same(o.State(), "spawned")
				linksets = append(linksets, numbers)
			}
			g.same(linksets, want)
		})
	}
	g.do(func(s *region.Scene) {
		for i, name := range []string{"a", "b", "c", "d"} {
			n := float32(i + 1)
			o := g.box(s, name, region.Values{"world": {"label": name, "position": vector{10 * n, 50 - n, 30 + n}, "rotation": mgl32.QuatRotate(n, vector{1, n, -2}.Normalize())}})
			positions[o.ID()], rotations[o.ID()], ids = o.Position(), o.Rotation(), append(ids, o.ID())
		}
		a, b, c := s.Named("a"), s.Named("b"), s.Named("c")
		g.refused(a.Link(b, b), region.ErrConflict)
		g.refused(a.Link(a), region.ErrConflict)
		g.ok(c.Link(s.Named("d")))
		g.ok(a.Link(c, b))
	})
	expect("[map[a:1 b:4 c:2 d:3]]")
	g.do(func(s *region.Scene) {
		_, err := s.Named("a").Unlink(uuid.Max)
		g.mentions(err, "has no part")
		g.same(rigMust(s.Named("a").Unlink(ids[2]))[0].ID(), ids[2])
	})
	expect("[map[a:1 b:3 d:2] map[c:0]]")
	g.do(func(s *region.Scene) { rigMust(s.Named("a").Unlink(ids[0])) })
	expect("[map[a:0] map[c:0] map[b:2 d:1]]")
	g.do(func(s *region.Scene) { rigMust(rigMust(s.Find(ids[3])).Unlink()) })
	expect("[map[a:0] map[c:0] map[d:0] map[b:0]]")
}
