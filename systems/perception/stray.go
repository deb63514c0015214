package perception

import (
	"math"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/systems"
	"github.com/heartland-sim/heartland/systems/component"
	"github.com/heartland-sim/heartland/systems/internal/lanes"
	"github.com/heartland-sim/heartland/systems/internal/vec"
)

const strayGrain = 4096

// leash is the poses that keep an object's bounds within objectSlack of its anchor.
// The zero leash allows none.
type leash struct {
	position vec.V3
	lengthSq float32
	rotation vec.Quat
	// leastDotSq bounds the turn; it is 0 for an object too small for any turn to matter.
	leastDotSq float32
}

// leashAt shares the slack between moving and turning. Turning by an angle a moves a point
// at the object's radius by 2 sin(a/2) radius, and a corner of the bounds by √3 times that.
func leashAt(position vec.V3, rotation vec.Quat, radius float32) leash {
	const slack = objectSlack * leashShare
	fullTurn := 2 * float32(math.Sqrt(3)) * radius
	if fullTurn <= slack/2 {
		return leash{position, (slack - fullTurn) * (slack - fullTurn), rotation, 0}
	}
	// The margin covers rounding in the product of two rotations.
	sine := slack / 2 / fullTurn
	return leash{position, slack * slack / 4, rotation, 1 - sine*sine + 1e-6}
}

// strayFinder finds the movers that have left their anchors. It is all that perception
// does for each mover in each tick.
type strayFinder struct {
	system      *System
	tables      *component.Tables
	objectLeash *ecs.Component[leash]
	eyeLeash    *ecs.Component[vec.V3]
	movers      [2]*ecs.Filter
	perceivers  *ecs.Filter

	table    *ecs.Table
	split    lanes.Split
	leashes  []leash
	found    lanes.Lists[objectChange]
	scanLane func(lane, worker int)
}

func newStrayFinder(s *System, placed ecs.Condition) *strayFinder {
	tables, w := s.tables, s.tables.World
	f := &strayFinder{
		system:      s,
		tables:      tables,
		objectLeash: ecs.Register[leash](w, "perception.object_leash"),
		eyeLeash:    ecs.Register[vec.V3](w, "perception.eye_leash"),
		movers: [...]*ecs.Filter{
			ecs.NewFilter(w, placed, ecs.With(tables.Kinematic)),
			ecs.NewFilter(w, placed, ecs.With(tables.Awake)),
		},
		perceivers: ecs.NewFilter(w, placed, ecs.With(tables.Sight)),
	}
	f.scanLane = f.scan
	return f
}

// attachLeashes gives new movers and perceivers their columns, to be set when they are anchored.
func (f *strayFinder) attachLeashes() {
	for _, movers := range f.movers {
		f.objectLeash.AddAll(movers, leash{})
	}
	f.eyeLeash.AddAll(f.perceivers, vec.V3{})
}

func (f *strayFinder) count() int { return f.movers[0].Count() + f.movers[1].Count() }

func (f *strayFinder) objects(workers *systems.Workers) {
	for _, movers := range f.movers {
		for t := range movers.Tables {
			f.table, f.split, f.leashes = t, lanes.Of(t.Len(), strayGrain), f.objectLeash.Write(t)
			workers.Each(f.split.Count(), f.scanLane)
			for _, found := range f.found.Of(f.split) {
				for i := range found {
					f.system.moveObject(&found[i])
				}
			}
		}
	}
}

// scan works in three short loops, in which the cache misses of different rows overlap.
func (f *strayFinder) scan(lane, _ int) {
	c, entities := f.tables, f.table.Entities()
	from, to := f.split.Rows(lane)
	leashes, positions, rotations := f.leashes[:to], vec.View(c.Position.Read(f.table))[:to], vec.ViewQuats(c.Rotation.Read(f.table))[:to]
	found := f.found.Take(lane, to-from)
	for row := from; row < to; row++ {
		tied := &leashes[row]
		strayed := positions[row].Sub(tied.position).LenSq() >= tied.lengthSq
		if tied.leastDotSq > 0 && !strayed {
			dot := rotations[row].Dot(tied.rotation)
			strayed = dot*dot < tied.leastDotSq
		}
		if strayed {
			found = append(found, objectChange{entity: entities[row], row: int32(row)})
		}
	}
	kept := 0
	for i := range found {
		if f.system.recall(&found[i]) {
			found[kept] = found[i]
			kept++
		}
	}
	bounds, visibilities := c.Bounds.Read(f.table), c.Visibility.Read(f.table)
	for i := range found[:kept] {
		var visibility *float32
		row := found[i].row
		if visibilities != nil {
			visibility = &visibilities[row]
		}
		found[i].now, leashes[row] = anchorAt(positions[row], rotations[row], &bounds[row], visibility)
	}
	f.found.Put(lane, found[:kept])
}

func (f *strayFinder) eyes() {
	c := f.tables
	for t := range f.perceivers.Tables {
		if !t.Has(c.Kinematic) && !t.Has(c.Awake) {
			continue
		}
		positions, sights := vec.View(c.Position.Read(t)), c.Sight.Read(t)
		for i, anchor := range f.eyeLeash.Read(t) {
			if length := eyeSlack(max(sights[i], 0)) * leashShare; positions[i].Sub(anchor).LenSq() >= length*length {
				f.system.anchorEye(t.Entities()[i])
			}
		}
	}
}
