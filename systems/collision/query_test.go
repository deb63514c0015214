package collision

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// holds is the brute-force test of a point in a unit part. The only geometry is a half-hollow box.
func holds(kind component.ShapeKind, size, p v3) bool {
	u := vec.From(p).Div(vec.From(size)).Scale(2).Abs()
	switch kind {
	case component.ShapeBox:
		return u.Within(1)
	case component.ShapeSphere:
		return p.Len() <= size[0]/2
	case component.ShapeEllipsoid:
		return u.Len() <= 1
	case component.ShapeCylinder:
		return horizontal(u).Len() <= 1 && u.Z <= 1
	case component.ShapeCapsule:
		return v3{p[0], p[1], max(vec.Abs(p[2])-(size[2]-size[0])/2, 0)}.Len() <= size[0]/2
	case component.ShapeGeometry:
		return u.Within(1) && max(u.X, u.Y) >= 0.5
	}
	return false
}

// jumble is a scene that is edited at random between queries.
type jumble struct {
	*scene
	random *rand.Rand
	kinds  []prim
	all    []ecs.Entity
}

func newJumble(t *testing.T) *jumble {
	j := &jumble{scene: newScene(t, options{ground: crags}), random: rand.New(rand.NewPCG(7, 8))}
	j.kinds = append(j.assortment()[:5], j.primOf(linkset.KindBox, 0.5), cube(1).as(component.ShapeNone))
	for number, g := range j.catalogue {
		j.system.Provide(uint32(number), g)
	}
	for range 12 {
		j.add()
	}
	return j
}

func (j *jumble) point() v3 {
	x, y := 100+8*j.random.Float32(), 100+8*j.random.Float32()
	return v3{x, y, j.system.GroundHeight(x, y) - 1 + 7*j.random.Float32()}
}

func (j *jumble) prim(kinds int) prim {
	width := 0.4 + j.random.Float32()
	p := j.kinds[j.random.IntN(kinds)].sized(width, 0.4+j.random.Float32(), width+j.random.Float32())
	if p.Kind == component.ShapeSphere || p.Kind == component.ShapeCapsule {
		p.Size[1] = width
	}
	p.Rotation = randomRotation(j.random)
	return p
}

func (j *jumble) add() {
	prims := []prim{j.prim(6), j.prim(7).at(1.5, 0, 0)}
	switch j.random.IntN(3) {
	case 0:
		j.all = append(j.all, j.static(j.point(), prims...))
	case 1:
		j.all = append(j.all, j.mover(j.point(), v3{0.5}, prims...))
	default:
		j.all = append(j.all, j.body(j.point(), prims...))
	}
}

func (j *jumble) edit() {
	switch i := j.random.IntN(len(j.all)); j.random.IntN(4) {
	case 0:
		j.World.Destroy(j.all[i])
		j.all = slices.Delete(j.all, i, i+1)
		j.add()
	case 1:
		j.Position.Set(j.all[i], j.point())
	case 2:
		j.Rotation.Set(j.all[i], randomRotation(j.random))
	default:
		j.step()
	}
}

// inPart reports whether a point is in one part of a linkset, or in any for -1.
func (j *jumble) inPart(e ecs.Entity, part int, p v3) bool {
	if e.IsZero() {
		return p[2] <= j.system.GroundHeight(p[0], p[1])
	}
	if p = p.Sub(j.at(e)); p.Len() > 3.5 {
		return false
	}
	p = vec.FromQuat(*j.Rotation.Get(e)).Inverse().Rotate(vec.From(p)).Public()
	number := 0
	for child := range j.PartOf.Children(e) {
		local, form := j.Local.Get(child), j.Shape.Get(child)
		own := vec.FromQuat(local.Rotation).Inverse().Rotate(vec.From(p.Sub(local.Position))).Public()
		if (part < 0 || part == number) && holds(form.Kind, form.Size, own) {
			return true
		}
		number++
	}
	return false
}

func (j *jumble) inAnything(p v3, ignored ecs.Entity) bool {
	return j.inPart(terrain, 0, p) || slices.ContainsFunc(j.all, func(e ecs.Entity) bool { return e != ignored && j.inPart(e, -1, p) })
}

// onSurface reports whether a hit has its part within a centimetre.
func (j *jumble) onSurface(hit Hit) bool {
	for n := range 2000 {
		if j.inPart(hit.Linkset, hit.Part, hit.Point.Add(randomRotation(j.random).V.Mul(0.01*float32(n%4)/3)).Sub(hit.Normal.Mul(0.001))) {
			return true
		}
	}
	return false
}

func TestRaysAgreeWithBruteForce(t *testing.T) {
	skipUnderRace(t)
	j := newJumble(t)
	var parts, grounds, misses int
	for range 500 {
		j.edit()
		from, to, ignored := j.point(), j.point(), j.all[0]
		if j.inAnything(from, ignored) {
			continue
		}
		hit, found, err := j.system.Ray(from, to, Filter{Ignore: ignored})
		j.must(err)
		along, free := to.Sub(from).Normalize(), to.Sub(from).Len()
		switch {
		case !found:
			misses++
		case hit.Linkset == ignored || !j.onSurface(hit) || hit.Normal.Dot(along) > 0 || from.Add(along.Mul(hit.Distance)).Sub(hit.Point).Len() > 1e-3:
			t.Fatalf("the ray from %v to %v hit %+v", from, to, hit)
		case hit.Linkset.IsZero():
			grounds, free = grounds+1, hit.Distance
		default:
			parts, free = parts+1, hit.Distance
		}
		for d := float32(0); d < free-0.005; d += 0.02 {
			if j.inAnything(from.Add(along.Mul(d)), ignored) {
				t.Fatalf("the ray from %v to %v is inside something at %v, before %+v", from, to, d, hit)
			}
		}
	}
	if min(parts, grounds, misses) < 30 {
		t.Errorf("%d parts, %d grounds and %d misses do not cover all cases", parts, grounds, misses)
	}
}

// probe returns one, and points just inside its surface relative to its centre.
func (j *jumble) probe() (Probe, []v3) {
	p := j.prim(5)
	points := make([]v3, 60)
	for i := range points {
		point := randomRotation(j.random).V.Normalize().Mul(2)
		for !holds(p.Kind, p.Size, point) {
			point = point.Mul(0.98)
		}
		points[i] = p.Rotation.Rotate(point.Mul(0.99))
	}
	return Probe{p.Kind, p.Size, j.point(), p.Rotation}, points
}

// reaches reports whether a point is in a probe, or within a centimetre of it.
func reaches(probe Probe, p v3) bool {
	return holds(probe.Kind, probe.Size.Add(v3{0.02, 0.02, 0.02}), probe.Rotation.Inverse().Rotate(p.Sub(probe.Position)))
}

func TestSweepsAndOverlapsAgreeWithBruteForce(t *testing.T) {
	skipUnderRace(t)
	j := newJumble(t)
	var overlaps, meetings, misses int
	for range 400 {
		j.edit()
		probe, points := j.probe()
		hits, err := j.system.Overlap(probe, Filter{}, nil)
		j.must(err)
		for _, e := range append(j.all, terrain) {
			listed := slices.ContainsFunc(hits, func(h Hit) bool { return h.Linkset == e })
			if !listed && slices.ContainsFunc(points, func(p v3) bool { return j.inPart(e, -1, probe.Position.Add(p)) }) {
				t.Fatalf("%+v overlaps %v, but found %+v", probe, e, hits)
			}
		}
		from, to := probe.Position, j.point()
		hit, found, err := j.system.Sweep(probe, to, Filter{})
		if j.must(err); len(hits) > 0 {
			if overlaps++; !found || hit.Distance != 0 {
				t.Fatalf("%+v overlaps %+v, but met %+v", probe, hits, hit)
			}
			continue
		}
		along, free := to.Sub(from).Normalize(), to.Sub(from).Len()
		if misses++; found {
			misses, meetings, free = misses-1, meetings+1, hit.Distance
			if probe.Position = from.Add(along.Mul(free)); !j.onSurface(hit) || !reaches(probe, hit.Point) {
				t.Fatalf("%+v from %v does not touch at %+v", probe, from, hit)
			}
		}
		probe.Position = from.Add(along.Mul(max(free-0.02, 0)))
		if hits, _ := j.system.Overlap(probe, Filter{}, nil); len(hits) > 0 {
			t.Fatalf("%+v overlaps %+v short of %+v", probe, hits, hit)
		}
		for d := free; d > 0; d -= 0.4 {
			if slices.ContainsFunc(points, func(p v3) bool { return j.inAnything(from.Add(along.Mul(d)).Add(p), terrain) }) {
				t.Fatalf("%+v from %v is inside something at %v, before %+v", probe, from, d, hit)
			}
		}
	}
	if min(overlaps, meetings, misses) < 20 {
		t.Errorf("%d overlaps, %d meetings and %d misses do not cover all cases", overlaps, meetings, misses)
	}
}

func TestQueryFiltersAndErrors(t *testing.T) {
	s := newScene(t, options{})
	phantom, walker := s.trigger(v3{100, 100, 40}, cube(1)), s.avatar(v3{100, 100, 30})
	shelf := s.static(v3{100, 100, 25}, cube(1).as(component.ShapeNone), s.hullCube())
	from, to := v3{100, 100, 50}, v3{100, 100, 0}
	if _, _, err := s.system.Ray(from, to, Filter{NoAvatars: true}); !errors.Is(err, ErrPending) {
		t.Fatalf("a ray through missing geometry gave %v", err)
	}
	s.provide()
	for filter, want := range map[Filter]Hit{
		{Phantoms: true}: {Linkset: phantom, Distance: 9.5}, {}: {Linkset: walker, Distance: 18.1},
		{NoAvatars: true}: {Linkset: shelf, Part: 1, Distance: 24.5}, {NoAvatars: true, Ignore: shelf}: {Distance: 30},
		{NoAvatars: true, Ignore: shelf, NoTerrain: true}: {},
	} {
		got, _, err := s.system.Ray(from, to, filter)
		if err != nil || got.Linkset != want.Linkset || got.Part != want.Part || vec.Abs(got.Distance-want.Distance) > 1e-3 {
			t.Errorf("with %+v: %+v, %v; want %+v", filter, got, err, want)
		}
	}
	_, _, rayErr := s.system.Ray(v3{nan}, to, Filter{})
	_, _, sweepErr := s.system.Sweep(Probe{Kind: component.ShapeBox, Size: v3{infinity}}, to, Filter{})
	_, overlapErr := s.system.Overlap(Probe{}, Filter{}, nil)
	for _, err := range []error{rayErr, sweepErr, overlapErr} {
		if !errors.Is(err, ErrOutOfRange) {
			t.Errorf("a bad query gave %v", err)
		}
	}
}

func TestOverlapFindsAProbeInsideAClosedMesh(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, 50}, s.primOf(linkset.KindBox, 0.5).sized(20, 20, 10))
	s.static(v3{150, 100, 50}, s.primOf(linkset.KindTorus, 0).sized(5, 20, 20))
	s.static(v3{200, 100, 50}, s.sheet(4).sized(20, 20, 10))
	for number, geometry := range s.catalogue {
		s.system.Provide(uint32(number), geometry)
	}
	for at, want := range map[v3]int{
		{107.5, 100, 50}: 1, {100, 100, 50}: 0, {150, 107.5, 50}: 1, {150, 100, 50}: 0, {150, 109, 59}: 0, {200, 100, 49}: 0,
	} {
		probe := Probe{Kind: component.ShapeSphere, Size: v3{0.5}, Position: at}
		hits, err := s.system.Overlap(probe, Filter{}, nil)
		s.must(err)
		hit, found, err := s.system.Sweep(probe, at.Add(v3{0.1}), Filter{})
		s.must(err)
		if len(hits) != want || found != (want > 0) || hit.Distance != 0 {
			t.Errorf("a probe at %v overlaps %v and sweeps into %v, want %d hits", at, hits, hit, want)
		}
	}
}
