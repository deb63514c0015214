package stage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// How far, in metres, a person sees and reaches.
const sightRange, reach = 64, 20

var thingField = play.Field{Name: "thing", Help: "A label or a part of one, which means the nearest; or a #number, a unique name or an id."}

// label is safe to show in one line, though it may come from an archive.
func label(o region.Object) string {
	name := ""
	if l := o.Linkset(); l != nil {
		name = strings.TrimSpace(l.Name())
	}
	return terminal.Text(cmp.Or(name, o.Name()))
}

// tag is a label with the number that tells an object from its namesakes.
func tag(o region.Object) string { return fmt.Sprintf("%s (#%d)", label(o), o.Number()) }

func point(at mgl32.Vec3) string { return fmt.Sprintf("%.1f,%.1f,%.1f", at[0], at[1], at[2]) }

// bearing describes an offset, as in "12 m northeast".
func bearing(offset mgl32.Vec3) string {
	direction := compass[int(math.Round(math.Atan2(float64(offset[1]), float64(offset[0]))/(math.Pi/4))+8)%8]
	switch level := offset.Vec2().Len(); {
	case offset.Len() < 1:
		return "right here"
	case offset[2] > 2*level:
		direction = "up"
	case -offset[2] > 2*level:
		direction = "down"
	}
	return fmt.Sprintf("%.0f m %s", offset.Len(), direction)
}

func distance(call *play.Call, o region.Object) float32 {
	return o.Position().Sub(call.Avatar.Position()).Len()
}

func withinReach(call *play.Call, o region.Object) error {
	if far := distance(call, o); far > reach {
		return fmt.Errorf("%s is %.0f m away, and you reach %d m", label(o), far, reach)
	}
	return nil
}

// exactly returns the object that a #number, an id or a unique name stands for.
func exactly(s *region.Scene, words string) region.Object {
	if number, err := strconv.ParseInt(strings.TrimPrefix(words, "#"), 10, 64); err == nil && words[0] == '#' && number > 0 {
		for o := range s.Objects(number - 1) {
			if o.Number() == number {
				return o
			}
			break
		}
	}
	if id, err := uuid.Parse(words); err == nil {
		return s.Resolve(property.Ref(id))
	}
	return s.Named(words)
}

// byLabel returns the first object that has the label, or else the first whose label has the words in it.
func byLabel(objects []region.Object, words string, accept func(region.Object) bool) (found region.Object) {
	words = strings.ToLower(words)
	for _, o := range objects {
		switch name := strings.ToLower(label(o)); {
		case name == words && accept(o):
			return o
		case found.IsZero() && strings.Contains(name, words) && accept(o):
			found = o
		}
	}
	return found
}

// findThing finds what stands in the world: in sight, or anywhere in the region if it is the person's own.
func findThing(call *play.Call, words string) (region.Object, error) {
	s := call.Avatar.Scene()
	if strings.EqualFold(words, "me") {
		return call.Avatar, nil
	}
	o := exactly(s, words)
	if !permit.Standing(o) || distance(call, o) > sightRange && permit.Edit(permit.Of(call.Actor), o) != nil {
		o = byLabel(s.InSphere(call.Avatar.Position(), sightRange, nil), words, permit.Standing)
	}
	if o.IsZero() {
		return o, fmt.Errorf("you see no %.80q here", words)
	}
	return o, nil
}

// findOwn is findThing for what the person may change, which no avatar is.
func findOwn(call *play.Call, words string) (region.Object, error) {
	who, s := permit.Of(call.Actor), call.Avatar.Scene()
	o, err := findThing(call, words)
	if err != nil {
		return o, err
	}
	if permit.Edit(who, o) != nil && o != exactly(s, words) && o != call.Avatar {
		own := func(other region.Object) bool { return permit.Standing(other) && permit.Edit(who, other) == nil }
		o = cmp.Or(byLabel(s.InSphere(call.Avatar.Position(), sightRange, nil), words, own), o)
	}
	if players.Get(o) != nil {
		return o, fmt.Errorf("%s is a person", label(o))
	}
	if err := permit.Edit(who, o); err != nil {
		return o, fmt.Errorf("%s: %w", tag(o), err)
	}
	return o, nil
}

func itemsOf(holder region.Object) (items []region.Object) {
	for _, item := range holder.Items() {
		items = append(items, holder.Scene().Resolve(item.ID))
	}
	return items
}

func findItem(call *play.Call, words string) (region.Object, error) {
	items := itemsOf(call.Avatar)
	o := exactly(call.Avatar.Scene(), words)
	if !slices.Contains(items, o) {
		o = byLabel(items, words, region.Object.Loaded)
	}
	if o.IsZero() {
		return o, fmt.Errorf("you carry no %.80q", words)
	}
	return o, nil
}

// on makes a command of an action on what a field names.
func on(field string, find func(*play.Call, string) (region.Object, error), action func(*play.Call, region.Object) error) func(*play.Call) error {
	return func(call *play.Call) error {
		o, err := find(call, call.Args[field])
		if err != nil {
			return err
		}
		return action(call, o)
	}
}

func onThing(action func(*play.Call, region.Object) error) func(*play.Call) error {
	return on("thing", findThing, action)
}

func onOwn(action func(*play.Call, region.Object) error) func(*play.Call) error {
	return on("thing", findOwn, action)
}

func onItem(action func(*play.Call, region.Object) error) func(*play.Call) error {
	return on("item", findItem, action)
}
