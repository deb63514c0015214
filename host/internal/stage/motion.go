package stage

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// compass runs anticlockwise from the X axis.
var compass = []string{"east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast"}

var positionField = play.Field{Name: "position", Kind: play.Vector, Min: -region.MaxSize, Max: region.MaxSize, Help: "x,y,z in metres: east, north and up."}

// The speeds to ask of a trip, which the gaits then limit.
const walkingPace, fullPace = 3.15, 13

func (s *Stage) travelCommands() []play.Command {
	return append(teleportCommands(), play.Command{
		Verb: "go", Summary: "Walk, or fly if you are flying.",
		Fields: []play.Field{
			{Name: "direction", Choices: append(slices.Clone(compass), "up", "down")}, positionField,
			{Name: "metres", Kind: play.Number, Min: 0.1, Max: region.MaxSize},
			{Name: "run", Kind: play.Flag, Option: true, Help: "faster"},
		},
		Syntaxes: []play.Syntax{
			{Pattern: "<direction> [metres]", Summary: "so far, or until you stop", Run: goTowards},
			{Pattern: "to <thing...>", Summary: "to a thing or a person", Run: onThing(func(call *play.Call, o region.Object) error {
				return setOut(call, o.Position().Sub(call.Avatar.Position()), 1+o.Linkset().Parts[0].Scale.Vec2().Len()/2)
			})},
			{Pattern: "to <position>", Summary: "to a point", Run: func(call *play.Call) error {
				return setOut(call, call.Vector("position").Sub(call.Avatar.Position()), closeEnough)
			}},
		},
	}, play.Command{
		Verb: "fly", Summary: "Take off, or land if you are flying.", Syntaxes: []play.Syntax{{Run: fly}},
	}, play.Command{
		Verb: "stop", Summary: "Stand still.",
		Syntaxes: []play.Syntax{{Run: func(call *play.Call) error { call.Reply("You stop."); return halt(call.Avatar) }}},
	}, play.Command{
		Verb: "sit", Summary: "Sit on something, and ride along if it moves.",
		Syntaxes: []play.Syntax{{Pattern: "<thing...>", Run: onThing(sit)}, {Pattern: "on <thing...>", Run: onThing(sit)}},
	}, play.Command{
		Verb: "stand", Summary: "Get up.", Syntaxes: []play.Syntax{{Run: stand}},
	})
}

const closeEnough = 0.15

func flying(avatar region.Object) bool {
	gait, _ := avatar.Get("avatar", "gait")
	return gait == string(region.Fly)
}

func goTowards(call *play.Call) error {
	var course mgl32.Vec3
	direction := call.Args["direction"]
	if at := slices.Index(compass, direction); at >= 0 {
		course = mgl32.Rotate2D(mgl32.DegToRad(float32(45 * at))).Mul2x1(mgl32.Vec2{1, 0}).Vec3(0)
	} else if course[2] = 1; !flying(call.Avatar) {
		return errors.New("you must fly to go up or down")
	} else if direction == "down" {
		course[2] = -1
	}
	if call.Has("metres") {
		return setOut(call, course.Mul(float32(call.Number("metres"))), closeEnough)
	}
	intent := region.Intent{Direction: course.Vec2(), Climb: course[2], Gait: region.Walk}
	if flying(call.Avatar) {
		intent.Gait = region.Fly
	} else if call.Has("run") {
		intent.Gait = region.Run
	}
	call.Reply("You head %s, until you stop.", direction)
	return cmp.Or(endTrip(call.Avatar), call.Avatar.Stand(), call.Avatar.Intend(intent))
}

func setOut(call *play.Call, course mgl32.Vec3, near float32) error {
	pace := float32(walkingPace)
	if call.Has("run") || flying(call.Avatar) {
		pace = fullPace
	}
	call.Reply("You set out: %s.", bearing(course))
	return startTrip(call.Avatar, course, pace, near)
}

func fly(call *play.Call) error {
	avatar := call.Avatar
	if flying(avatar) {
		call.Reply("You stop flying.")
		return cmp.Or(endTrip(avatar), avatar.Intend(region.Intent{Gait: region.Walk}))
	}
	if err := permit.Fly(avatar.Scene(), permit.Of(call.Actor), avatar.Position()); err != nil {
		return err
	}
	call.Reply("You are flying: 'go up' to climb, and 'fly' again to land.")
	return cmp.Or(endTrip(avatar), avatar.Stand(), avatar.Intend(region.Intent{Gait: region.Fly}))
}

func sit(call *play.Call, seat region.Object) error {
	if err := withinReach(call, seat); err != nil {
		return err
	}
	if permit.IsAvatar(seat) {
		return errors.New("you cannot sit on someone")
	}
	if err := halt(call.Avatar); err != nil {
		return err
	}
	if call.Avatar.Sit(seat) != nil {
		return errors.New("there is no free seat on " + label(seat))
	}
	call.Reply("You sit on %s.", label(seat))
	return nil
}

func stand(call *play.Call) error {
	if seat, _ := call.Avatar.Get("avatar", "seat"); seat == nil {
		return errors.New("you are not sitting")
	}
	call.Reply("You stand up.")
	return call.Avatar.Stand()
}
