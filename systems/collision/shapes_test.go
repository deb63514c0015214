package collision

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

func (s *scene) provide() {
	for _, number := range s.system.Wanted() {
		s.system.Provide(number, s.catalogue[number])
	}
}

func (p prim) as(kind component.ShapeKind) prim { p.Kind = kind; return p }

func (p prim) turned(degrees float32, axis v3) prim {
	p.Rotation = mgl32.QuatRotate(mgl32.DegToRad(degrees), axis)
	return p
}

func (p prim) sized(x, y, z float32) prim { p.Size = v3{x, y, z}; return p }

// shared is a unit part with a geometry of its own.
func (s *scene) shared(c *geometry.Collider) prim {
	p := cube(1).as(component.ShapeGeometry)
	p.Geometry, s.catalogue = uint32(len(s.catalogue)), append(s.catalogue, Prepare(c))
	return p
}

// primOf is a unit prim, hollowed by a share of its width.
func (s *scene) primOf(kind linkset.Kind, hollow float32) prim {
	form := linkset.NewShape(kind)
	form.ProfileHollow = uint16(hollow * 50000)
	c, err := geometry.NewCollider(geometry.NewKey(form, uuid.Nil), linkset.PhysicsPrim, nil)
	if err != nil {
		s.tb.Fatal(err)
	}
	return s.shared(c)
}

func cubeHull() geometry.Hull {
	var corners []v3
	for i := range 8 {
		corners = append(corners, v3{float32(i&1) - 0.5, float32(i>>1&1) - 0.5, float32(i>>2) - 0.5})
	}
	return geometry.NewHull(corners)
}

// hullCube is a cube that is not known to be one.
func (s *scene) hullCube() prim {
	return s.shared(&geometry.Collider{Pieces: []geometry.Hull{cubeHull()}, Volume: 1})
}

// sheet is a level square of triangles that share no vertex by number.
func (s *scene) sheet(cells int) prim {
	mesh := &geometry.Mesh{}
	for i := range cells * cells {
		for _, corners := range [][3][2]int{{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}} {
			first := uint32(len(mesh.Vertices))
			for _, c := range corners {
				mesh.Vertices = append(mesh.Vertices, v3{float32(i%cells+c[0])/float32(cells) - 0.5, float32(i/cells+c[1])/float32(cells) - 0.5})
			}
			mesh.Triangles = append(mesh.Triangles, [3]uint32{first, first + 1, first + 2})
		}
	}
	return s.shared(&geometry.Collider{Pieces: []geometry.Hull{cubeHull()}, Mesh: mesh, Volume: 1})
}

// assortment has one part of every kind.
func (s *scene) assortment() []prim {
	return []prim{
		cube(1), ball(1), cube(1).as(component.ShapeEllipsoid), cube(1).as(component.ShapeCylinder), cube(1).as(component.ShapeCapsule),
		s.primOf(linkset.KindPrism, 0), s.primOf(linkset.KindBox, 0.6), s.primOf(linkset.KindTorus, 0),
	}
}

func TestMassComesFromTheTrueShape(t *testing.T) {
	s := newScene(t, options{})
	const pi = math.Pi
	for name, c := range map[string]struct {
		prim
		volume, aboutX, aboutZ float32 // moments for a unit of mass
	}{
		"cylinder":   {box(2, 2, 3).as(component.ShapeCylinder), 3 * pi, 0.25 + 0.75, 0.5},
		"ellipsoid":  {box(2, 4, 6).as(component.ShapeEllipsoid), 8 * pi, 13.0 / 5, 1},
		"capsule":    {box(2, 2, 4).as(component.ShapeCapsule), 10 * pi / 3, 0.6*(0.25+1.0/3) + 0.4*(0.4+1+0.75), 0.6*0.5 + 0.4*0.4},
		"hull":       {s.hullCube().sized(1, 2, 3), 6, 13.0 / 12, 5.0 / 12},
		"hollow box": {s.primOf(linkset.KindBox, 0.5).sized(2, 2, 3), 9, 5.0/12 + 0.75, 10.0 / 12},
	} {
		e := s.body(v3{}, c.at(1, 2, 3))
		got, err := s.system.Mass(e)
		if pending := errors.Is(err, ErrPending); pending != (c.Kind == component.ShapeGeometry) {
			t.Errorf("%s: error %v before any geometry came", name, err)
		}
		s.provide()
		if got, err = s.system.Mass(e); err != nil {
			t.Fatal(err)
		}
		s.near(name+" mass", got.Mass/10, c.volume, c.volume/1000)
		s.near(name+" centre", got.Center.Sub(v3{1, 2, 3}).Len(), 0, 1e-4)
		s.near(name+" moment about X", got.Inertia[0]/got.Mass, c.aboutX, 2e-3)
		s.near(name+" moment about Z", got.Inertia[8]/got.Mass, c.aboutZ, 2e-3)
	}
}

func TestOverhangHoldsEveryPrim(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(limit int) int { return random.IntN(2) * (random.IntN(2*limit+1) - limit) }
	for i := range 700 {
		form := linkset.NewShape(linkset.KindBox + linkset.Kind(i%7))
		form.PathShearX, form.PathShearY, form.PathTwist, form.PathTwistBegin = int8(some(50)), int8(some(50)), int8(some(100)), int8(some(100))
		form.PathSkew, form.PathRadiusOffset, form.PathTaperX, form.PathTaperY = int8(some(95)), int8(some(100)), int8(some(100)), int8(some(100))
		form.PathScaleX, form.PathScaleY = uint8(100+some(100)), uint8(100+some(100))
		form.PathRevolutions = uint8(max(some(200), 0))
		key := geometry.NewKey(form, uuid.Nil)
		mesh, _ := geometry.Tessellate(key, geometry.Low, nil)
		if limit := 0.501 + float32(Overhang(key))/100; slices.ContainsFunc(mesh.Vertices, func(v v3) bool { return !vec.From(v).Within(limit) }) {
			t.Errorf("%+v reaches beyond %v", form, limit)
		}
	}
}

func TestEveryShapeRestsOnEveryFloor(t *testing.T) {
	skipUnderRace(t)
	for _, name := range []string{"ground", "box", "cylinder", "hull", "mesh"} {
		s := newScene(t, options{})
		top := float32(level + 2)
		switch at := (v3{100, 100, level + 1.5}); name {
		case "ground":
			top = level
		case "box":
			s.static(at, box(90, 90, 1))
		case "cylinder":
			s.static(at, box(90, 70, 1).as(component.ShapeCylinder))
		case "hull":
			s.static(at, s.hullCube().sized(90, 90, 1))
		case "mesh":
			s.static(v3{100, 100, top}, s.sheet(128).sized(60, 60, 1))
		}
		want := map[ecs.Entity]float32{}
		for i, c := range []struct {
			prim
			height float32
		}{
			{box(1, 1, 0.5).as(component.ShapeCylinder), 0.25}, {box(0.6, 0.6, 2).as(component.ShapeCylinder).turned(90, v3{1}), 0.3},
			{box(0.6, 0.6, 2).as(component.ShapeCapsule).turned(90, v3{1}), 0.3}, {box(1, 1.5, 0.4).as(component.ShapeEllipsoid), 0.2},
			{s.hullCube().sized(1, 2, 0.5).turned(10, v3{1}), 0.25}, {s.primOf(linkset.KindBox, 0.7).sized(2, 2, 0.6), 0.3},
			{s.primOf(linkset.KindPrism, 0).sized(2, 2, 1), 0.5}, {cube(1).turned(10, v3{0, 1}), 0.5}, {ball(1), 0.5},
		} {
			want[s.body(v3{80.3 + 5*float32(i), 100.2, top + 1.2}, c.prim)] = c.height
		}
		s.run(6)
		for e, height := range want {
			s.near("height on "+name+" of "+e.String(), s.at(e)[2]-top, height, 0.004)
			s.wantAsleep(true, e)
		}
	}
}

func TestShapesStayOnRoughGround(t *testing.T) {
	skipUnderRace(t)
	s, random := newScene(t, options{ground: crags}), rand.New(rand.NewPCG(3, 4))
	var bodies []ecs.Entity
	for i, p := range slices.Repeat(s.assortment()[2:7], 4) {
		x, y := 60+6*float32(i), float32(100.4)
		e := s.body(v3{x, y, s.system.GroundHeight(x, y) + 8}, p.sized(0.5+random.Float32(), 0.5+random.Float32(), 0.5+2*random.Float32()))
		s.Rotation.Set(e, randomRotation(random))
		bodies = append(bodies, e)
	}
	s.run(8)
	s.wantSane(bodies)
	if got := s.system.Stats(); got.WorstPenetration > 0.02 {
		t.Errorf("a body is in the ground: %+v", got)
	}
	for _, e := range bodies {
		s.near("speed", s.velocity(e).Len(), 0, 6)
	}
}

func TestCylinderRollsDownASlope(t *testing.T) {
	const slope = 0.2
	s := newScene(t, options{ground: func(x, _ float64) float64 { return 80 - slope*x }})
	e := s.body(v3{50, 100, 70.51}, box(1, 1, 2).as(component.ShapeCylinder).turned(90, v3{1}))
	s.run(3)
	want := float32(2.0/3*gravity*(slope-rollingResistance)*math.Cos(math.Atan(slope))) * 3
	s.near("speed", s.velocity(e).Len(), want, want/50)
}

func TestInnerEdgesOfAMeshDoNotSnag(t *testing.T) {
	skipUnderRace(t)
	s := newScene(t, options{})
	s.static(v3{100, 100, 30}, s.sheet(100).sized(50, 40, 1).made(0, 0))
	var bodies []ecs.Entity
	for i, p := range []prim{cube(1), ball(1), s.hullCube(), cube(1).as(component.ShapeCylinder), box(1, 1, 2).as(component.ShapeCapsule).turned(90, v3{1})} {
		bodies = append(bodies, s.body(v3{80, 85 + 5*float32(i), 30.5}, p))
	}
	s.run(1)
	for _, e := range bodies {
		s.Velocity.Set(e, v3{8, 1, 0})
	}
	for range 44 {
		s.step()
		for _, e := range bodies {
			s.near("change of velocity of "+e.String(), s.velocity(e).Sub(v3{8, 1, 0}).Len(), 0, 0.05)
		}
	}
}

func TestBallFallsThroughAHollowPrim(t *testing.T) {
	s := newScene(t, options{})
	s.static(v3{100, 100, 25}, s.primOf(linkset.KindCylinder, 0.5).sized(8, 8, 1))
	through, caught := s.body(v3{100, 100, 28}, ball(1)), s.body(v3{103, 100, 28}, ball(1))
	s.run(3)
	s.near("height in the hole", s.at(through)[2], level+0.5, 0.01)
	s.near("height on the ring", s.at(caught)[2], 26, 0.01)
}

func TestFastBallPassesNoKindOfWall(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"static", "kinematic", "heavy body", "hull", "mesh"} {
		for trial := range 6 {
			s := newScene(t, options{})
			slab := box(8, 8, 0.05)
			switch name {
			case "hull":
				slab = s.hullCube().sized(8, 8, 0.05)
			case "mesh":
				slab = s.sheet(16).sized(8, 8, 1)
			}
			slab = slab.turned(90, v3{0, 1}).made(0.6, 1)
			// Between two walls, a bounce off one must not carry it through the other.
			var walls [2]ecs.Entity
			for i := range walls {
				switch at := (v3{99 + 2*float32(i), 100, 50}); name {
				case "kinematic":
					walls[i] = s.mover(at, v3{0.5}, slab)
				case "heavy body":
					walls[i] = s.floater(at, v3{}, slab.dense(1e5))
				default:
					walls[i] = s.static(at, slab)
				}
			}
			e := s.floater(v3{99.3 + 1.4*random.Float32(), 99 + random.Float32(), 50}, v3{100, random.Float32(), 0}, ball(0.1).made(0.6, float32(trial)/5))
			for range 11 {
				s.step()
				if x := s.at(e)[0]; x < s.at(walls[0])[0] || x > s.at(walls[1])[0] {
					t.Fatalf("%s, trial %d: the ball got out to %v", name, trial, s.at(e))
				}
			}
		}
	}
}

func TestGeometryIsWantedAheadAndOnlyNearby(t *testing.T) {
	s := newScene(t, options{})
	s.withheld = true
	near := s.hullCube().sized(1, 8, 8)
	s.static(v3{130, 100, 50}, near)
	s.static(v3{130, 200, 50}, s.hullCube())
	s.run(1)
	if wanted := s.system.Wanted(); len(wanted) > 0 {
		t.Fatalf("%v wanted with nothing moving", wanted)
	}
	e := s.floater(v3{50, 100, 50}, v3{20}, ball(1))
	s.run(3)
	if wanted := s.system.Wanted(); !slices.Equal(wanted, []uint32{near.Geometry}) {
		t.Fatalf("%v wanted a second before the wall", wanted)
	}

	s.run(3)
	held := s.at(e)
	s.run(1)
	if s.at(e) != held || held[0] > 129 || held[0] < 128 || s.velocity(e) != (v3{20}) || len(s.system.Wanted()) > 0 {
		t.Fatalf("the ball is at %v, then %v, moving at %v", held, s.at(e), s.velocity(e))
	}
	s.system.Provide(near.Geometry, Prepare(&geometry.Collider{}))
	s.run(1)
	s.near("distance once the wall proved empty", s.at(e)[0]-held[0], 20, 0.01)
}

func TestBodyWaitsForItsOwnGeometry(t *testing.T) {
	s := newScene(t, options{})
	s.withheld = true
	e := s.body(v3{100, 100, 50}, s.hullCube())
	s.Velocity.Set(e, v3{3})
	above := s.body(v3{100, 100, 52}, ball(1))
	s.run(2)
	if s.at(e) != (v3{100, 100, 50}) || s.at(above)[2] < 50.99 || s.velocity(above)[2] > -3 {
		t.Fatalf("it is at %v, under a ball at %v moving at %v", s.at(e), s.at(above), s.velocity(above))
	}
	s.World.Destroy(above)
	s.withheld = false
	s.run(1)
	s.near("error of its flight", s.at(e).Sub(v3{103, 100, 50 - gravity/2}).Len(), 0, 0.01)
}

func TestRoundAndFlatBodiesComeToRestOnAMesh(t *testing.T) {
	skipUnderRace(t)
	s, random := newScene(t, options{}), rand.New(rand.NewPCG(1, 2))
	s.static(v3{128, 128, 30}, s.sheet(60).sized(250, 250, 1))
	var bodies []ecs.Entity
	for _, kind := range []component.ShapeKind{component.ShapeEllipsoid, component.ShapeCylinder, component.ShapeCapsule} {
		for _, size := range slices.Repeat([]v3{{3, 0.2, 0.05}, {0.05, 1, 0.5}, {0.5, 0.05, 0.5}, {0.5, 0.5, 1}}, 4) {
			e := s.body(v3{80 + 10*float32(len(bodies)%8), 80 + 10*float32(len(bodies)/8), 33}, box(size.Elem()).as(kind))
			s.Rotation.Set(e, randomRotation(random))
			bodies = append(bodies, e)
		}
	}
	s.run(45)
	s.wantAsleep(true, bodies...)
	for _, e := range bodies {
		s.near("height", s.at(e)[2], 30.27, 0.25)
	}
}

func TestThinBodiesDoNotFallThroughThinFloors(t *testing.T) {
	skipUnderRace(t)
	s, random := newScene(t, options{}), rand.New(rand.NewPCG(1, 2))
	s.static(v3{64, 128, 30}, s.sheet(30).sized(128, 128, 1))
	s.static(v3{192, 128, 30}, box(128, 128, 0.01))
	sizes, kinds := []v3{{1, 0.05, 0.5}, {0.05, 3, 0.05}, {3, 0.2, 0.01}, {1, 0.2, 0.2}, {0.01, 0.5, 0.05}}, s.assortment()[:6]
	var bodies []ecs.Entity
	for i := range 300 {
		e := s.body(v3{68 + 6*float32(i%20), 90 + 6*float32(i/20), 40 + 20*random.Float32()}, kinds[i%6].sized(sizes[i/6%5].Elem()))
		s.Rotation.Set(e, randomRotation(random))
		bodies = append(bodies, e)
	}
	s.run(4)
	for i, e := range bodies {
		if s.at(e)[2] < 30 {
			t.Errorf("a body of kind %d and size %v fell through, to %v", i%6, sizes[i/6%5], s.at(e))
		}
	}
}

func TestLiftPressesNothingThroughAFloor(t *testing.T) {
	for _, hz := range []int{1, 11, 120} {
		s := newScene(t, options{hz: hz})
		var pressed []ecs.Entity
		for i, floor := range []prim{box(20, 20, 0.1).at(0, 0, -0.05), s.sheet(10).sized(20, 20, 1)} {
			x := 100 + 50*float32(i)
			s.static(v3{x, 100, 30}, floor)
			s.mover(v3{x, 100, 33.1}, v3{0, 0, -1}, box(5, 5, 0.2))
			pressed = append(pressed, s.avatar(v3{x, 100, 30}), s.body(v3{x + 1, 101, 30.25}, cube(0.5)), s.body(v3{x - 1, 101, 30.25}, ball(0.5)))
		}
		s.run(7)
		for _, e := range pressed {
			s.near("height", s.at(e)[2], 30.6, 0.4)
		}
	}
}
