package stage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// mostListed is how many people, and how many things, a look names.
const mostListed = 10

func (s *Stage) sightCommands() []play.Command {
	return []play.Command{{
		Verb: "look", Summary: "See what is near, or one thing.",
		Fields: []play.Field{thingField, {Name: "all", Kind: play.Flag, Option: true, Help: "every property of a thing of your own"}},
		Syntaxes: []play.Syntax{
			{Summary: "around you", Run: lookAround},
			{Pattern: "<thing...>", Run: onThing(lookAt)}, {Pattern: "at <thing...>", Run: onThing(lookAt)},
		},
	}, {
		Verb: "where", Summary: "Say where you are.",
		Syntaxes: []play.Syntax{{Run: func(call *play.Call) error { call.Reply("%s", whereabouts(call)); return nil }}},
	}, {
		Verb: "stats", Summary: "Show how this region is running.", Syntaxes: []play.Syntax{{Run: s.stats}},
	}}
}

func see(call *play.Call, lines ...string) error {
	call.Send(play.Message{Topic: play.TopicReply, Context: play.Sight, Text: strings.Join(lines, "\n")})
	return nil
}

func whereabouts(call *play.Call) string {
	s, at := call.Avatar.Scene(), call.Avatar.Position()
	name := s.Region().Name()
	place := Title(name, call.Actor.User)
	if name == Workroom(call.Actor.User) {
		place = "your workroom"
	} else if parcel := permit.ParcelAt(s, at); parcel != nil && len(s.Parcels()) > 1 {
		place += fmt.Sprintf(", on the parcel %.80q,", parcel.Name)
	}
	return fmt.Sprintf("You are in %s at %s.", place, point(at))
}

func lookAround(call *play.Call) error {
	s, at := call.Avatar.Scene(), call.Avatar.Position()
	var people, things [][]string
	for _, o := range s.InSphere(at, sightRange, nil) {
		list := &things
		if kind := o.Type(); kind == region.TypePlayer || kind == region.TypeMob {
			list = &people
		}
		if len(*list) < mostListed && o != call.Avatar && permit.Standing(o) {
			*list = append(*list, []string{tag(o), bearing(o.Position().Sub(at))})
		}
	}
	lines := []string{whereabouts(call)}
	if len(people) > 0 {
		lines = append(lines, "People:", console.Table(people))
	}
	if len(things) > 0 {
		lines = append(lines, "Things:", console.Table(things))
	} else if s.Region().Name() == Workroom(call.Actor.User) {
		lines = append(lines, "It is empty, and yours alone. Try 'rez box' to build, or 'regions' and 'teleport' to go out.")
	} else if len(people) == 0 {
		lines = append(lines, "There is nothing near.")
	}
	return see(call, lines...)
}

// lookAt shows of what is not the person's only what anyone can see.
func lookAt(call *play.Call, o region.Object) error {
	l, own := o.Linkset(), o == call.Avatar || permit.Edit(permit.Of(call.Actor), o) == nil
	lines := []string{fmt.Sprintf("%s, %s, at %s.", tag(o), bearing(o.Position().Sub(call.Avatar.Position())), point(o.Position()))}
	if !permit.IsAvatar(o) {
		lines = append(lines, fmt.Sprintf("A %s of %s m; parts: %d.", l.Parts[0].Shape.Kind(), point(l.Parts[0].Scale), len(l.Parts)))
	}
	if details, err := l.Parts[0].Details(); err == nil && strings.TrimSpace(details.Description) != "" {
		lines = append(lines, terminal.Text(details.Description))
	}
	for _, item := range o.Items() {
		if item.Equipped {
			lines = append(lines, "Wearing "+label(o.Scene().Resolve(item.ID))+".")
		}
	}
	if !call.Has("all") {
		return see(call, lines...)
	} else if !own {
		return fmt.Errorf("%s: %w: it is not yours", tag(o), permit.ErrDenied)
	}
	values, err := o.Values()
	if err != nil {
		return err
	}
	return see(call, append(lines, "Its id is "+o.ID().String()+".", console.Table(propertyRows(values)))...)
}

func propertyRows(values region.Values) (rows [][]string) {
	const longest = 200
	for _, namespace := range slices.Sorted(maps.Keys(values)) {
		for _, key := range slices.Sorted(maps.Keys(values[namespace])) {
			text, _ := json.Marshal(values[namespace][key]) // property values always encode
			rows = append(rows, []string{terminal.Text(namespace + "." + key), fmt.Sprintf("%.*s", longest, text)})
		}
	}
	return rows
}

func (s *Stage) stats(call *play.Call) error {
	scene := call.Avatar.Scene()
	r, counts := scene.Region(), scene.Counts()
	s.mutex.Lock()
	v := *s.regions[r]
	s.mutex.Unlock()
	call.Reply("%s\n%s", Title(r.Name(), call.Actor.User), console.Table([][]string{
		{"tick", fmt.Sprint(scene.Tick())},
		{"last beat", fmt.Sprintf("%v of %v", v.busy.Round(time.Microsecond), r.Period().Round(100*time.Microsecond))},
		{"dilation", fmt.Sprintf("%.2f", v.dilation)},
		{"players", fmt.Sprint(v.players)}, {"linksets", fmt.Sprint(counts.Linksets)},
		{"parts", fmt.Sprint(counts.Parts)}, {"awake", fmt.Sprint(counts.AwakeBodies)},
	}))
	return nil
}
