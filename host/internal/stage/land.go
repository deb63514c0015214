package stage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

var parcelFlags = map[string]uint32{"building": permit.FlagBuild, "flying": permit.FlagFly}

func (s *Stage) landCommands() []play.Command {
	edit := func(pattern, summary string, change func(*archive.Parcel, play.Args)) play.Syntax {
		return play.Syntax{Pattern: pattern, Summary: summary, Writes: true, Run: func(call *play.Call) error { return editParcel(call, change) }}
	}
	return []play.Command{{
		Verb: "parcel", Summary: "Show the parcel that you stand on, or change one of your own.",
		Fields: []play.Field{{Name: "activity", Choices: slices.Sorted(maps.Keys(parcelFlags))}, {Name: "name", Check: func(name string) error {
			if len(name) > region.MaxNameBytes {
				return fmt.Errorf("a name is at most %d bytes", region.MaxNameBytes)
			}
			return nil
		}}},
		Syntaxes: []play.Syntax{
			{Run: showParcel},
			edit("name <name...>", "", func(p *archive.Parcel, args play.Args) { p.Name = args["name"] }),
			edit("allow <activity>", "to others", func(p *archive.Parcel, args play.Args) { p.Flags |= parcelFlags[args["activity"]] }),
			edit("forbid <activity>", "", func(p *archive.Parcel, args play.Args) { p.Flags &^= parcelFlags[args["activity"]] }),
		},
	}, {
		Verb: "flavor", Summary: "Show or set this region's avatar template and commands.", Role: play.Admin,
		Fields: []play.Field{
			{Name: "name", Help: "That of a flavor from Go, or with options, a new one."},
			{Name: "avatar", Option: true, Help: "a template"}, {Name: "commands", Option: true, Help: "verbs, with commas between"},
		},
		Syntaxes: []play.Syntax{{Run: s.showFlavor}, {Pattern: "<name>", Writes: true, Run: s.setFlavor}},
	}}
}

var errNoParcel = errors.New("you stand on no parcel")

func showParcel(call *play.Call) error {
	s := call.Avatar.Scene()
	parcel := permit.ParcelAt(s, call.Avatar.Position())
	if parcel == nil {
		return errNoParcel
	}
	yes := map[bool]string{true: "yes", false: "no"}
	call.Reply("%.200q\n%s", parcel.Name, console.Table([][]string{
		{"yours", yes[permit.Of(call.Actor).Owns(parcel.OwnerID)]},
		{"area", fmt.Sprintf("%d square metres", parcel.BitmapArea())},
		{"prims", fmt.Sprintf("%d of %d", permit.Used(s, parcel), permit.Capacity(s, parcel))},
		{"others build", yes[parcel.Flags&permit.FlagBuild != 0]}, {"others fly", yes[parcel.Flags&permit.FlagFly != 0]},
	}))
	return nil
}

func editParcel(call *play.Call, change func(*archive.Parcel, play.Args)) error {
	s := call.Avatar.Scene()
	parcel := permit.ParcelAt(s, call.Avatar.Position())
	if parcel == nil {
		return errNoParcel
	} else if !permit.Of(call.Actor).Rules(parcel) {
		return fmt.Errorf("%w: the parcel %.80q is not yours", permit.ErrDenied, parcel.Name)
	}
	edited := *parcel
	change(&edited, call.Args)
	if err := s.SetParcel(edited); err != nil {
		return err
	}
	return showParcel(call)
}

func (s *Stage) showFlavor(call *play.Call) error {
	scene := call.Avatar.Scene()
	flavor := s.flavors.of(scene)
	call.Reply("%s", console.Table([][]string{
		{"flavor", flavor.Name}, {"avatar", flavor.Avatar}, {"commands", strings.Join(s.place(scene, flavor).Verbs, ", ")},
	}))
	return nil
}

func (s *Stage) setFlavor(call *play.Call) error {
	scene, flavor := call.Avatar.Scene(), play.Flavor{Name: call.Args["name"], Avatar: call.Args["avatar"]}
	if _, known := s.flavors[flavor.Name]; !known && !call.Has("avatar") && !call.Has("commands") {
		return fmt.Errorf("choose from %s, or make a new flavor with --avatar or --commands", strings.Join(slices.Sorted(maps.Keys(s.flavors)), ", "))
	}
	if template, known := region.TemplateRef(flavor.Avatar).In(scene); call.Has("avatar") && (!known || template.Values[region.InstanceSection] != nil) {
		return fmt.Errorf("there is no template of objects %.80q", flavor.Avatar)
	}
	for _, verb := range strings.FieldsFunc(call.Args["commands"], func(r rune) bool { return r == ',' || r == ' ' }) {
		if flavor.Commands = append(flavor.Commands, verb); s.verbs[verb] == nil {
			return fmt.Errorf("there is no world command %.80q", verb)
		}
	}
	if err := scene.SetData(flavorSpace, flavorKey, flavor); err != nil {
		return err
	}
	for _, avatar := range scene.Players() {
		if err := dress(avatar, s.flavors.of(scene)); err != nil {
			return err
		}
	}
	return s.showFlavor(call)
}
