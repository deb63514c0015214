package stage

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/collision"
)

// standingHeight is how far above its footing an avatar's centre arrives.
const standingHeight = 1

// aboveGround lifts a point out of the terrain, which may have been raised.
func aboveGround(s *region.Scene, at mgl32.Vec3) mgl32.Vec3 {
	if ground := s.GroundHeight(at[0], at[1]); at[2] < ground {
		at[2] = ground + standingHeight
	}
	return at
}

// land returns where a journey would end, or why it may not be made.
func (s *Stage) land(ctx context.Context, actor play.Actor, to play.Journey) (Reply, error) {
	if to.Region == Workroom(actor.User) && !actor.Guest {
		if err := s.openWorkroom(ctx, actor.User); err != nil {
			return Reply{}, err
		}
	} else if info, err := s.host.Info(to.Region); err == nil && actor.Role != play.Admin {
		if _, private := WorkroomOwner(info.Name); private { // before it is loaded for nothing
			return Reply{}, errors.New("that is someone else's workroom")
		}
	}
	var at region.RestorePoint
	err := hosting.WithScene(ctx, s.host, to.Region, 0, func(scene *region.Scene) (err error) {
		if at.Instance = scene.Region().Name(); to.Position != nil {
			at.Position = aboveGround(scene, *to.Position)
		} else if at.Position, err = landing(scene, actor); err != nil {
			return err
		}
		return s.admit(scene, actor, at.Position)
	})
	return Reply{Travel: &play.Journey{Region: at.Instance, Position: &at.Position}}, err
}

// landing is a parcel's landing point, or else open ground near the middle; for a guest, anywhere.
// It passes over the parcels that are closed to the actor.
func landing(s *region.Scene, actor play.Actor) (at mgl32.Vec3, err error) {
	const tries, landsAtPoint, sky = 16, 1, 64
	sizeX, sizeY := s.Region().Size()
	open := func(at mgl32.Vec3) bool {
		return permit.Enter(s, permit.Of(actor), aboveGround(s, at), time.Now().Unix()) == nil
	}
	for _, parcel := range s.Parcels() {
		if p := parcel.UserLocation; !actor.Guest && parcel.LandingType == landsAtPoint && p != (mgl32.Vec3{}) && parcel.Contains(int(p[0]), int(p[1]), sizeX) && open(p) {
			return aboveGround(s, p), nil
		}
	}
	// Not the region's own source, which a recording would have to account for.
	random := rand.New(rand.NewPCG(binary.LittleEndian.Uint64(actor.Player[:]), 0))
	for try := range tries {
		spread := float32(try*try+4) / region.CellSize
		if actor.Guest {
			spread = 0.95
		}
		spot := mgl32.Vec3{float32(sizeX) * (0.5 + spread*(random.Float32()-0.5)), float32(sizeY) * (0.5 + spread*(random.Float32()-0.5))}
		if try > 0 && !open(spot) { // the first stands in if all are closed
			continue
		}
		at = spot
		ground := s.GroundHeight(at[0], at[1])
		at[2] = ground
		hit, covered, err := s.Ray(at.Add(mgl32.Vec3{0, 0, sky}), at, collision.Filter{NoTerrain: true, NoAvatars: true})
		if err != nil {
			return at, err
		} else if covered {
			at[2] = hit.Point[2]
		} else if float64(ground) > s.Settings().WaterHeight && open(at) {
			break
		}
	}
	return at.Add(mgl32.Vec3{0, 0, standingHeight}), nil
}

func (s *Stage) depart(ctx context.Context, actor play.Actor, to play.Journey) error {
	var farewell []play.Message
	err := s.withAvatar(ctx, actor.Player, hosting.Loading, func(avatar region.Object) error {
		if avatar.Spawned() {
			farewell = takeLeave(avatar, actor)
		}
		return cmp.Or(halt(avatar), avatar.Stand())
	})
	if err == nil {
		err = s.host.Move(ctx, actor.Player, region.RestorePoint{Instance: to.Region, Position: *to.Position}, true)
	}
	for i := 0; i < len(farewell) && err == nil; i++ {
		s.office.Send(farewell[i])
	}
	return err
}

func teleportCommands() []play.Command {
	to := func(call *play.Call, name string) error {
		if call.Travel = (&play.Journey{Region: name}); call.Has("position") {
			call.Travel.Position = new(call.Vector("position"))
		}
		return nil
	}
	toRegion := func(call *play.Call) error {
		if strings.EqualFold(call.Args["region"], workroomPrefix) { // as the prompt calls it
			return to(call, Workroom(call.Actor.User))
		}
		return to(call, call.Args["region"])
	}
	return []play.Command{{
		Verb: "teleport", Summary: "Go to another place at once.", Fields: []play.Field{positionField},
		Syntaxes: []play.Syntax{
			{Pattern: "<region...>", Summary: "to a region's landing point; 'regions' lists them", Run: toRegion},
			{Pattern: "<region...> at <position>", Summary: "to a point in a region", Run: toRegion},
			{Pattern: "<position>", Summary: "to a point in this one", Run: func(call *play.Call) error {
				return to(call, call.Avatar.Scene().Region().Name())
			}},
			{Pattern: "back", Summary: "to where you last teleported from", Run: func(call *play.Call) error {
				stack := region.Restore.Get(call.Avatar)
				if stack == nil || len(stack.Points) == 0 {
					return errors.New("you have not teleported yet")
				}
				last := stack.Points[len(stack.Points)-1]
				call.Travel = &play.Journey{Region: last.Instance, Position: &last.Position}
				return nil
			}},
		},
	}, {
		Verb: "home", Summary: "Go to your workroom.",
		Syntaxes: []play.Syntax{{Run: func(call *play.Call) error {
			if call.Actor.Guest {
				return errors.New("a guest has no workroom")
			}
			return to(call, Workroom(call.Actor.User))
		}}},
	}}
}
