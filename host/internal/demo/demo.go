// Package demo builds a region by code: hills, buildings, falling bodies, movers and bots.
package demo

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

// Bots is how many bots suit the demo.
const Bots = 40

type vector = mgl32.Vec3

const side = region.CellSize

var up = vector{0, 0, 1}

// Name is the demo region's.
const Name = "Demo"

// Build fills an empty region of 256 m.
func Build(s *region.Scene) error {
	if err := s.SetHeights(0, 0, side, hills()); err != nil {
		return err
	}
	for _, group := range []struct {
		build func(*region.Scene) []*linkset.Linkset
		// shuttle is a stretch to travel back and forth, along the object's own axes.
		shuttle region.Frame
	}{
		{build: town}, {build: machines}, {build: bodies},
		{lifts, region.Frame{Move: vector{0, 0, 12}, Seconds: 10}},
		{clouds, region.Frame{Move: vector{-160, 40, 0}, Turn: mgl32.QuatRotate(2, up), Seconds: 80}},
	} {
		for _, l := range group.build(s) {
			o, err := s.Add(l, true)
			if frame := group.shuttle; err == nil && frame.Seconds > 0 {
				frame.Move = l.Rotation.Rotate(frame.Move)
				err = o.Play(region.PingPong, frame)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// AddBots spawns bots, which are not persistent, at random places on the ground.
func AddBots(s *region.Scene, count int) error {
	sizeX, sizeY := s.Region().Size()
	for range count {
		at := above(s, 1+s.Random().Float32()*float32(sizeX-2), 1+s.Random().Float32()*float32(sizeY-2), 1.5)
		if _, err := s.Generate(region.Spec{Template: region.BotTemplate, Overrides: region.Values{"world": {"position": at}}, Spawn: true}); err != nil {
			return err
		}
	}
	return nil
}

// hills are level in the town at the centre, and rise towards the edges.
func hills() []float32 {
	heights := make([]float32, side*side)
	for i := range heights {
		x, y := float64(i%side), float64(i/side)
		wild := min(max((math.Hypot(x-128, y-128)-60)/50, 0), 1)
		heights[i] = float32(24 + wild*wild*(3-2*wild)*(6+5*math.Sin(x/13)*math.Cos(y/17)))
	}
	return heights
}

func above(s *region.Scene, x, y, height float32) vector {
	return vector{x, y, s.GroundHeight(x, y) + height}
}

// onRing returns the place and the angle of one of count things around the centre.
func onRing(i, count int, radius float64) (x, y, angle float32) {
	turn := 2 * math.Pi * float64(i) / float64(count)
	return float32(128 + radius*math.Cos(turn)), float32(128 + radius*math.Sin(turn)), float32(turn)
}

func town(s *region.Scene) (all []*linkset.Linkset) {
	for i := range 16 {
		x, y, angle := onRing(i, 16, 48)
		all = append(all, house(s, above(s, x, y, 0), angle, i))
	}
	for i := range 3 {
		all = append(all, house(s, vector{128, 128, 1000 * float32(i+1)}, 0, i))
	}
	for i := range 60 {
		x, y, _ := onRing(i, 60, 70+45*s.Random().Float64())
		all = append(all, linkset.New(s.NewID(), above(s, x, y, 2), painted("Tree", bark, linkset.Cylinder(0.6, 5)),
			painted("Crown", leaves[i%len(leaves)], linkset.Sphere(4)).At(vector{0, 0, 4})))
	}
	return all
}

// house has its doorway on the side that faces away from its angle.
func house(s *region.Scene, at vector, angle float32, number int) *linkset.Linkset {
	wall := func(x, y, lengthX, lengthY float32) linkset.Part {
		return painted("Wall", plasters[number%len(plasters)], linkset.Box(vector{lengthX, lengthY, 4})).At(vector{x, y, 2})
	}
	l := linkset.New(s.NewID(), at, painted("House", timber, linkset.Box(vector{10, 10, 0.1})),
		wall(4.85, 0, 0.3, 10), wall(0, 4.85, 9.4, 0.3), wall(0, -4.85, 9.4, 0.3), wall(-4.85, 3, 0.3, 4), wall(-4.85, -3, 0.3, 4),
		painted("Roof", roofs[number%len(roofs)], linkset.Box(vector{11, 11, 0.4})).At(vector{0, 0, 4.2}))
	l.Rotation = mgl32.QuatRotate(angle, up)
	return l
}

func machines(s *region.Scene) []*linkset.Linkset {
	sweeper := linkset.New(s.NewID(), above(s, 128, 128, 0.6), painted("Sweeper", steel, linkset.Cylinder(1, 1)),
		painted("Arm", coral, linkset.Box(vector{14, 0.4, 1})))
	sweeper.AngularVelocity = vector{0, 0, 0.4}
	hoop := linkset.NewPart(linkset.NewShape(linkset.KindTorus), vector{1, 8, 8})
	return []*linkset.Linkset{sweeper, linkset.New(s.NewID(), above(s, 150, 128, 3), painted("Hoop", gold, hoop))}
}

func lifts(s *region.Scene) []*linkset.Linkset {
	return []*linkset.Linkset{linkset.New(s.NewID(), above(s, 108, 128, 0), painted("Lift", steel, linkset.Box(vector{6, 6, 0.3})))}
}

func clouds(s *region.Scene) (all []*linkset.Linkset) {
	for i := range 24 {
		x, y, angle := onRing(i, 24, 100)
		cloud := linkset.New(s.NewID(), vector{x, y, 90 + float32(i)}, painted("Cloud", white, linkset.Sphere(8)),
			linkset.Sphere(6).At(vector{5, 0, -1}), linkset.Sphere(5).At(vector{-4, 1, -1}))
		cloud.Flags |= linkset.FlagPhantom
		cloud.Rotation = mgl32.QuatRotate(angle, up)
		all = append(all, cloud)
	}
	return all
}

func bodies(s *region.Scene) (all []*linkset.Linkset) {
	random := s.Random()
	for i := range 300 {
		x, y, angle := onRing(i*7, 300, 3+30*random.Float64())
		size := 0.5 + random.Float32()
		bright := toys[i/3%len(toys)]
		weight := painted("Weight", bright, linkset.Sphere(0.8))
		parts := [][]linkset.Part{
			{painted("Crate", timber, linkset.Box(vector{size, size, size}))},
			{painted("Ball", bright, linkset.Sphere(size))},
			{painted("Dumbbell", steel, linkset.Box(vector{2, 0.3, 0.3})), weight.At(vector{1}), weight.At(vector{-1})},
		}[i%3]
		body := linkset.New(s.NewID(), above(s, x, y, 5+float32(i)/4), parts[0], parts[1:]...)
		body.Rotation = mgl32.QuatRotate(angle, vector{1, 2, 3}.Normalize())
		body.Flags |= linkset.FlagPhysical
		all = append(all, body)
	}
	return all
}
