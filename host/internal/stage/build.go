package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/permit"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// maxLinkedParts is the most that one who is no admin may link.
const maxLinkedParts = 256

var usualSize = mgl32.Vec3{0.5, 0.5, 0.5}

var shapes = []string{"box", "cylinder", "prism", "sphere", "torus", "tube", "ring"}

func buildCommands() []play.Command {
	writing := func(pattern, summary string, run func(*play.Call) error) play.Syntax {
		return play.Syntax{Pattern: pattern, Summary: summary, Writes: true, Run: run}
	}
	offset := positionField
	offset.Name = "offset"
	return []play.Command{{
		Verb: "rez", Summary: "Make a lasting object.",
		Fields: []play.Field{
			{Name: "kind", Help: "A template, or a shape: " + strings.Join(shapes, ", ") + "."}, positionField,
			{Name: "label", Option: true, Help: "what to call it"},
			{Name: "size", Option: true, Kind: play.Vector, Min: 0.01, Max: 64, Help: "x,y,z in metres"},
			{Name: "physical", Option: true, Kind: play.Flag, Help: "let it fall and roll"},
		},
		Syntaxes: []play.Syntax{writing("<kind>", "in front of you", rez), writing("<kind> at <position>", "", rez)},
	}, {
		Verb: "move", Summary: "Move something of your own.", Fields: []play.Field{thingField, positionField, offset},
		Syntaxes: []play.Syntax{writing("<thing...> to <position>", "", onOwn(move)), writing("<thing...> by <offset>", "", onOwn(move))},
	}, {
		Verb: "set", Summary: "Change something of your own; 'look THING --all' shows its properties.",
		Fields: []play.Field{thingField, {Name: "property", Help: "Such as label, scale, shape, physical or light.intensity."}},
		Syntaxes: []play.Syntax{
			writing("<thing> <property> <value...>", "put a label of several words in double quotes", onOwn(set)),
		},
	}, {
		Verb: "link", Summary: "Join things of your own into one.", Fields: []play.Field{thingField, {Name: "others", Help: "Things, with commas between."}},
		Syntaxes: []play.Syntax{writing("<others...> to <thing...>", "", onOwn(link))},
	}, {
		Verb: "unlink", Summary: "Take something of your own apart.", Fields: []play.Field{thingField},
		Syntaxes: []play.Syntax{writing("<thing...>", "", onOwn(unlink))},
	}, {
		Verb: "delete", Summary: "Delete something of your own, for good.", Fields: []play.Field{thingField},
		Syntaxes: []play.Syntax{writing("<thing...>", "", onOwn(removeOwn)), writing("my <item...>", "something that you carry", onItem(remove))},
	}}
}

// specOf takes a template or a shape. One that makes someone, and not something, is for admins.
func specOf(call *play.Call) (spec region.Spec, err error) {
	kind, world := call.Args["kind"], property.Map{"owner": call.Actor.User}
	spec = region.Spec{Template: kind, Persistent: true, Spawn: true, Overrides: region.Values{"world": world}}
	template, known := region.TemplateRef(kind).In(call.Avatar.Scene())
	if shape := strings.ToLower(kind); !known && slices.Contains(shapes, shape) {
		spec.Template, world["shape"] = region.BoxTemplate, shape
	} else if !known || template.Values["world"] == nil {
		return spec, fmt.Errorf("%.80q is neither a template of things nor one of %s", kind, strings.Join(shapes, ", "))
	}
	values := template.Values
	if kind := values["world"]["type"]; (values["avatar"] != nil || kind == region.TypePlayer || kind == region.TypeMob) && call.Actor.Role != play.Admin {
		return spec, fmt.Errorf("%w: only an admin can rez someone", permit.ErrDenied)
	}
	if call.Has("label") || values["world"]["label"] == nil {
		world["label"] = cmp.Or(call.Args["label"], kind)
	}
	if call.Has("size") {
		world["scale"] = call.Vector("size")
	} else if scale := values["world"]["scale"]; scale != nil {
		world["scale"] = scale
	}
	if call.Has("physical") {
		spec.Overrides["physics"] = property.Map{"physical": true}
	} else if physical := values["physics"]["physical"]; physical != nil {
		spec.Overrides["physics"] = property.Map{"physical": physical}
	}
	return spec, nil
}

func rez(call *play.Call) error {
	s := call.Avatar.Scene()
	spec, err := specOf(call)
	if err != nil {
		return err
	}
	world, at := spec.Overrides["world"], call.Vector("position")
	if size := usualSize; !call.Has("position") {
		if scale, err := property.Marshal(world["scale"]); err == nil && scale != nil {
			_ = property.Unmarshal(scale, &size) // the catalog or the console has checked it
		}
		at = inFront(call.Avatar, size)
	}
	who, plain := permit.Of(call.Actor), linkset.New(uuid.Nil, at, linkset.Box(usualSize))
	if err := cmp.Or(permit.Place(s, who, at, 1, region.Object{}), permit.PhysicalAfter(s, who, plain, spec.Overrides)); err != nil {
		return err
	}
	world["position"] = at
	o, err := s.Generate(spec)
	if err == nil {
		call.Reply("You rez %s at %s.", tag(o), point(at))
	}
	return err
}

func move(call *play.Call, o region.Object) error {
	to := call.Vector("position")
	if call.Has("offset") {
		to = o.Position().Add(call.Vector("offset"))
	}
	call.Reply("You move %s to %s.", tag(o), point(to))
	return change(call, o, region.Values{"world": {"position": to}})
}

// change is Set as far as the person may.
func change(call *play.Call, o region.Object, values region.Values) error {
	if err := permit.Set(permit.Of(call.Actor), o, values); err != nil {
		return err
	}
	_, err := o.Set(values)
	return err
}

func set(call *play.Call, o region.Object) error {
	namespace, key, dotted := strings.Cut(call.Args["property"], ".")
	if !dotted {
		if namespace, key = "world", strings.ToLower(namespace); hasKey(o, "physics", key) {
			namespace = "physics"
		}
	}
	var value any = call.Args["value"]
	if was, _ := o.Get(namespace, key); !isText(was) {
		value = property.Parse(call.Args["value"])
	}
	if err := change(call, o, region.Values{namespace: {key: value}}); err != nil {
		return err
	}
	call.Reply("You set %s of %s.", terminal.Text(namespace+"."+key), tag(o))
	return nil
}

func isText(value any) bool { _, text := value.(string); return text }

func hasKey(o region.Object, namespace, key string) bool {
	_, err := o.Get(namespace, key)
	return err == nil
}

func link(call *play.Call, root region.Object) error {
	var others []region.Object
	parts, moved := len(root.Linkset().Parts), 0
	for words := range strings.SplitSeq(call.Args["others"], ",") {
		if words = strings.Trim(words, ` "`); words == "" {
			continue
		}
		other, err := findOwn(call, words)
		switch {
		case err != nil:
			return err
		case other == root || slices.Contains(others, other):
			return fmt.Errorf("%s is named twice: use #numbers for things of the same label", tag(other))
		case other.Position().Sub(root.Position()).Len() > sightRange:
			return fmt.Errorf("%s is more than %d m from %s", tag(other), sightRange, tag(root))
		case permit.ParcelAt(root.Scene(), other.Position()) != permit.ParcelAt(root.Scene(), root.Position()):
			moved += len(other.Linkset().Parts)
		}
		if others, parts = append(others, other), parts+len(other.Linkset().Parts); parts > maxLinkedParts && call.Actor.Role != play.Admin {
			return fmt.Errorf("%w: you can link at most %d parts", permit.ErrDenied, maxLinkedParts)
		}
	}
	if err := permit.Place(root.Scene(), permit.Of(call.Actor), root.Position(), moved, root); err != nil {
		return err
	}
	if root.Linkset().Physical() {
		linked := append([]region.Object{root}, others...)
		if err := permit.Physical(root.Scene(), permit.Of(call.Actor), partsAround(root, linked), linked...); err != nil {
			return err
		}
	}
	call.Reply("%s now has %d parts.", tag(root), parts)
	return root.Link(others...)
}

// partsAround returns the parts of some objects, each with its offset from a root.
func partsAround(root region.Object, objects []region.Object) (parts []linkset.Part) {
	for _, o := range objects {
		l := o.Linkset()
		for i, part := range l.Parts {
			at, _ := l.WorldTransform(i)
			part.Offset = at.Sub(root.Position())
			parts = append(parts, part)
		}
	}
	return parts
}

func unlink(call *play.Call, o region.Object) error {
	l := o.Linkset()
	if len(l.Parts) == 1 {
		return errors.New(tag(o) + " has only one part")
	}
	for part := range l.Parts { // each will count where it stands
		at, _ := l.WorldTransform(part)
		added := 0
		if permit.ParcelAt(o.Scene(), at) != permit.ParcelAt(o.Scene(), o.Position()) {
			added = 1
		}
		if err := permit.Place(o.Scene(), permit.Of(call.Actor), at, added, region.Object{}); err != nil {
			return err
		}
	}
	call.Reply("%s comes apart into %d things.", tag(o), len(l.Parts))
	_, err := o.Unlink()
	return err
}

func removeOwn(call *play.Call, o region.Object) error {
	if err := permit.Delete(permit.Of(call.Actor), o); err != nil {
		return fmt.Errorf("%s: %w", tag(o), err)
	}
	return remove(call, o)
}

func remove(call *play.Call, o region.Object) error {
	name := tag(o)
	deleted, err := o.Delete()
	if deleted {
		call.Reply("You delete %s.", name)
	} else {
		call.Reply("%s will go when it is ready.", name)
	}
	return err
}
