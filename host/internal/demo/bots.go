package demo

import (
	"math"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region"
)

const (
	walkingSpeed = 3.15
	botSight     = 64
)

// stroll is a bot's course, and the beats until it picks another.
type stroll struct {
	x, y  float32
	beats int32
}

// AddBots adds upright bodies that walk at random and perceive.
func AddBots(s *region.Scene, count int) error {
	c, random := s.Tables(), s.Random()
	strolling := ecs.Register[stroll](c.World, "stroll")
	sizeX, sizeY := s.Region().Size()
	for range count {
		part := named("Bot", linkset.Box(vector{0.45, 0.6, 1.9}))
		part.Friction, part.Restitution = 0, 0
		bot := linkset.New(s.NewID(), above(s, 1+random.Float32()*float32(sizeX-2), 1+random.Float32()*float32(sizeY-2), 1.5), part)
		bot.Flags, bot.AxisLocks = linkset.FlagPhysical, linkset.LockX|linkset.LockY|linkset.LockZ
		e, err := s.Add(bot)
		if err != nil {
			return err
		}
		c.Sight.Add(e, botSight)
		strolling.Add(e, stroll{})
	}
	bots := ecs.NewQuery2(ecs.Write(strolling), ecs.Write(c.Velocity))
	s.OnHeartbeat(func(s *region.Scene) {
		bots.Each(func(_ []ecs.Entity, strolls []stroll, velocities []vector) {
			for i := range strolls {
				if strolls[i].beats--; strolls[i].beats < 0 {
					sin, cos := math.Sincos(2 * math.Pi * random.Float64())
					seconds := 2 + 8*random.Float64()
					strolls[i] = stroll{float32(walkingSpeed * cos), float32(walkingSpeed * sin), int32(seconds / s.Region().Period().Seconds())}
				}
				velocities[i][0], velocities[i][1] = strolls[i].x, strolls[i].y
			}
		})
	})
	return nil
}
