package region_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

func TestIndexesCopiedLaterAreOfTheSnapshotsMoment(t *testing.T) {
	r, random := newRegion(t, region.Config{Workers: 1}), rand.New(rand.NewPCG(5, 5))
	var objects []region.Object
	churn := func(added, moved, deleted int) {
		somewhere := func() vector {
			return vector{256 * random.Float32(), 256 * random.Float32(), 30 + 2000*random.Float32()}
		}
		edit(t, r, func(s *region.Scene) {
			for range deleted {
				at := random.IntN(len(objects))
				rigMust(objects[at].Delete())
				objects[at], objects = objects[len(objects)-1], objects[:len(objects)-1]
			}
			for range added {
				objects = append(objects, rigMust(s.Add(linkset.New(s.NewID(), somewhere(), linkset.Box(vector{1, 1, 1})), false)))
			}
			for i := range moved {
				o := objects[random.IntN(len(objects))]
				check(t, o.SetPosition([]vector{somewhere(), o.Position().Add(vector{0, 0, 7})}[i%2]))
			}
			s.InSphere(somewhere(), 5, nil)
		})
		r.Step()
	}
	churn(8000, 0, 0)
	// A single change touches few pages, so that one touch cannot hide the lack of another.
	rounds := [][3]int{{0, 0, 2000}, {600, 0, 0}, {0, 300, 0}, {5000, 0, 0}, {0, 0, 7000}}
	for range 12 {
		rounds = append([][3]int{{1, 0, 0}, {0, 2, 0}, {0, 0, 1}}, append(rounds, [3]int{1, 0, 0})...)
	}
	for _, round := range rounds {
		now, later := region.DraftIndexes(r, false), region.DraftIndexes(r, true)
		churn(round[0], round[1], round[2])
		slices := 1
		for !later.Fill(64 << 10) {
			slices++
		}
		want, _ := now.Bytes()
		if got, _ := later.Bytes(); !bytes.Equal(got, want) || slices < 3 {
			t.Fatalf("after adding, moving and deleting %v, the copy in %d slices is of another moment", round, slices)
		}
	}
}
