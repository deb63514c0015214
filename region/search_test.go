package region_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestSearchesAgreeWithBruteForce(t *testing.T) {
	g, random := newMemoryRig(t), rand.New(rand.NewPCG(1, 2))
	// Whole metres keep the arithmetic exact, and some points lie outside the region.
	point := func() vector {
		return vector{float32(random.IntN(400) - 70), float32(random.IntN(400) - 70), float32(random.IntN(100))}
	}
	compare := func(s *region.Scene) {
		centre, radius := point(), float32(random.IntN(120))
		distance := func(o region.Object) float32 { return o.Position().Sub(centre).LenSqr() }
		where := func(keep func(region.Object) bool) []region.Object {
			return slices.DeleteFunc(slices.Collect(s.Objects(0)), func(o region.Object) bool { return !o.Spawned() || !keep(o) })
		}
		nearestFirst := func(all []region.Object) []region.Object {
			slices.SortStableFunc(all, func(a, b region.Object) int { return cmp.Compare(distance(a), distance(b)) })
			return all
		}
		reach := vector{radius, radius, radius}
		g.same(s.InBox(centre.Sub(reach), centre.Add(reach), nil), where(func(o region.Object) bool {
			offset := o.Position().Sub(centre)
			return slices.Max(offset[:]) <= radius && slices.Min(offset[:]) >= -radius
		}))
		g.same(s.InSphere(centre, radius, nil), nearestFirst(where(func(o region.Object) bool { return distance(o) <= radius*radius })))
		even := func(o region.Object) bool { return o.Number()%2 == 0 }
		all := nearestFirst(where(even))
		g.same(s.Nearest(centre, 5, even, nil), all[:min(5, len(all))])
	}
	for range 40 {
		g.do(func(s *region.Scene) {
			for range 6 {
				size := float32(1 + random.IntN(60))
				rigMust(s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{"world": {"position": point(), "scale": vector{size, 1, 1}}}}))
			}
			all := slices.Collect(s.Objects(0))
			pick := func() region.Object { return all[random.IntN(len(all))] }
			g.ok(cmp.Or(pick().SetPosition(point()), pick().SetVelocity(vector{0, 0, 10}), pick().Despawn(), pick().Spawn(), pick().ForceDelete()))
			compare(s)
		})
		g.Step()
		g.do(compare)
	}
}
