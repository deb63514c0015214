package perception

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func TestTheKernelsAgreeWithTheirTwinsOnTheVeryRim(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	point := func(size float32) vec.V3 {
		return vec.V3{X: size * random.Float32(), Y: size * random.Float32(), Z: size * random.Float32()}
	}
	// Each pair is absent, or within a rounding error of going out of view.
	rim := func(o *outline, at vec.V3) viewpoint {
		v := viewpoint{at, float32(math.Sqrt(float64(o.bounds.DistanceSq(at)))) - 3, 3}
		return []viewpoint{v, v, v, noViewpoint}[random.IntN(4)]
	}
	place := func() outline {
		o := outline{vec.Around(point(200), point(9)), float32(random.IntN(2)) * 90}
		return []outline{o, o, o, noOutline}[random.IntN(4)]
	}
	seen, all := 0, 0
	for range 3000 {
		var objects [16]object
		var eyes [16]eye
		was, now, count := place(), place(), 1+random.IntN(16)
		for j := range objects {
			objects[j].outline, eyes[j].was, eyes[j].now = place(), rim(&was, point(200)), rim(&now, point(200))
		}
		from, to := rim(&objects[0].outline, point(200)), rim(&objects[count-1].outline, point(200))
		got := [2]sightings{siftObjects(objects[:count], &from, &to), siftEyes(eyes[:count], &was, &now)}
		if want := [2]sightings{siftObjectsPlainly(objects[:count], &from, &to), siftEyesPlainly(eyes[:count], &was, &now)}; got != want {
			t.Fatalf("of %d the kernels give %b, and their twins %b", count, got, want)
		}
		seen, all = seen+bits.OnesCount32(got[1].now), all+count
	}
	if seen < all/5 || seen > 4*all/5 {
		t.Errorf("%d of %d pairs were in view, which does not try the rim", seen, all)
	}
}
