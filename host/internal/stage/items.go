package stage

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// What one avatar may carry. Its items go with it over every border.
const maxItems, maxCarriedParts = 100, 2000

func itemCommands() []play.Command {
	one := func(verb, summary, pattern string, run func(*play.Call) error) play.Command {
		return play.Command{Verb: verb, Summary: summary, Syntaxes: []play.Syntax{{Pattern: pattern, Writes: true, Run: run}}}
	}
	return []play.Command{
		{Verb: "inventory", Summary: "List what you carry.", Syntaxes: []play.Syntax{{Run: inventory}}},
		one("take", "Pick up something of your own.", "<thing...>", onOwn(take)),
		one("drop", "Put down something that you carry.", "<item...>", onItem(drop)),
		one("give", "Hand something to a person near you, who then owns it.", "<item...> to <player>", onItem(give)),
		one("wear", "Put on something that you carry.", "<item...>", onItem(wear(true, "You wear %s.", "you are wearing %s already"))),
		one("remove", "Take off something that you wear.", "<item...>", onItem(wear(false, "You take off %s.", "you are not wearing %s"))),
	}
}

func worn(holder, item region.Object) bool {
	for _, each := range holder.Items() {
		if each.ID == item.Ref() {
			return each.Equipped
		}
	}
	return false
}

func inventory(call *play.Call) error {
	var rows [][]string
	for _, item := range itemsOf(call.Avatar) {
		rows = append(rows, []string{tag(item), map[bool]string{true: "worn"}[worn(call.Avatar, item)]})
	}
	if len(rows) == 0 {
		call.Reply("You carry nothing.")
	} else {
		call.Reply("You carry:\n%s", console.Table(rows))
	}
	return nil
}

func partsIn(o region.Object) (parts int) {
	for _, member := range o.Family() {
		if l := member.Linkset(); l != nil {
			parts += len(l.Parts)
		}
	}
	return parts
}

func checkRoom(holder, item region.Object) error {
	switch {
	case !holder.Persistent():
		return fmt.Errorf("%s is a guest, and would lose it on leaving", label(holder))
	case len(holder.Items()) >= maxItems || partsIn(holder)+partsIn(item) > maxCarriedParts:
		return fmt.Errorf("%s can carry no more: the limit is %d things, of %d parts in all", label(holder), maxItems, maxCarriedParts)
	}
	for _, member := range item.Family() {
		// They would be carried off with it.
		if !member.Loaded() || players.Get(member) != nil || member != item && permit.Standing(member) {
			return fmt.Errorf("%s has other objects that belong to it, and cannot be carried", label(item))
		}
	}
	return nil
}

func take(call *play.Call, o region.Object) error {
	if permit.IsAvatar(o) {
		return errors.New("you cannot pick someone up")
	}
	if err := cmp.Or(withinReach(call, o), checkRoom(call.Avatar, o)); err != nil {
		return err
	}
	call.Reply("You take %s.", tag(o))
	return call.Avatar.Hold(o, false)
}

// inFront is where a thing of a size is put down: clear of the avatar, and level with its feet.
func inFront(avatar region.Object, size mgl32.Vec3) mgl32.Vec3 {
	s := avatar.Scene()
	at := avatar.Position().Add(avatar.Rotation().Rotate(mgl32.Vec3{1.5 + size.Vec2().Len()/2, 0, 0}))
	feet := avatar.Position()[2] - avatar.Linkset().Parts[0].Scale[2]/2
	at[2] = max(feet, s.GroundHeight(at[0], at[1])) + size[2]/2
	return at
}

func drop(call *play.Call, item region.Object) error {
	if !item.HasBody() {
		return fmt.Errorf("%s has no shape, so it cannot be put down", label(item))
	}
	at := inFront(call.Avatar, item.Linkset().Parts[0].Scale)
	if err := permit.Place(item.Scene(), permit.Of(call.Actor), at, 0, item); err != nil {
		return err
	}
	// An item from a template has no owner until now.
	values := region.Values{"world": {"position": at, "owner": cmp.Or(permit.Owner(item), call.Actor.User)}}
	call.Reply("You drop %s.", tag(item))
	if l := item.Linkset(); l.Physical() {
		// To refuse would leave it in the inventory for good.
		if err := permit.Physical(item.Scene(), permit.Of(call.Actor), l.Parts); err != nil {
			values["physics"] = map[string]any{"physical": false}
			call.Reply("It is no longer physical, which is %v.", err)
		}
	}
	if err := item.SetParent(region.Object{}); err != nil {
		return err
	}
	_, err := item.Set(values)
	return cmp.Or(err, item.Spawn())
}

func give(call *play.Call, item region.Object) error {
	s := item.Scene()
	isOther := func(o region.Object) bool { return players.Get(o) != nil && o != call.Avatar }
	receiver := byLabel(s.InSphere(call.Avatar.Position(), reach, nil), call.Args["player"], isOther)
	if receiver.IsZero() {
		return fmt.Errorf("there is nobody called %.80q within %d m", call.Args["player"], reach)
	}
	if err := checkRoom(receiver, item); err != nil {
		return err
	}
	if err := receiver.Hold(item, false); err != nil {
		return err
	}
	for _, member := range item.Family() {
		if member.HasBody() {
			if _, err := member.Set(region.Values{"world": {"owner": players.Get(receiver).User}}); err != nil {
				return err
			}
		}
	}
	call.Reply("You give %s to %s.", label(item), label(receiver))
	call.Send(play.Message{
		To: play.Destination{Players: []uuid.UUID{receiver.ID()}}, Topic: play.TopicNotice, Context: play.Sight,
		Text: fmt.Sprintf("%s gives you %s.", call.Actor.PlayerName, tag(item)),
	})
	return nil
}

func wear(on bool, done, needless string) func(*play.Call, region.Object) error {
	return func(call *play.Call, item region.Object) error {
		if worn(call.Avatar, item) == on {
			return fmt.Errorf(needless, label(item))
		}
		call.Reply(done, label(item))
		return call.Avatar.Hold(item, on)
	}
}
