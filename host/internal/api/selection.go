package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// scanBudget is how many objects one page of a listing looks at, so that it fits in a beat.
const scanBudget = 10_000

func (c *call) selection() (selection region.Selection, err error) {
	if selection.IDs, err = c.ids("id"); err == nil && c.query.Has("owner") {
		selection.Owner = new(uuid.UUID)
		*selection.Owner, err = parseID("owner", c.query.Get("owner"))
	}
	if selection.Parcel = c.query.Get("parcel"); err == nil && c.query.Has("parcel") && selection.Parcel == "" {
		err = property.Errorf("parcel", "is empty")
	}
	if err == nil && c.query.Has("box") {
		var corners []float32
		if corners, err = c.numbers("box", 6); err == nil {
			selection.Box = &[2]mgl32.Vec3{mgl32.Vec3(corners[:3]), mgl32.Vec3(corners[3:])}
		}
	}
	return selection, err
}

// ObjectPage is one page of a listing. A page may be short, or empty, and still have a Next.
type ObjectPage struct {
	Objects []ObjectView `json:"objects"`
	Next    *string      `json:"next"`
}

func listObjects(c *call) (any, error) {
	selection, badSelection := c.selection()
	after, badCursor := c.whole("after", 0, 0, math.MaxInt64-1)
	limit, badLimit := c.limit()
	if err := cmp.Or(badSelection, badCursor, badLimit); err != nil {
		return nil, err
	}
	return c.inScene(0, func(s *region.Scene) (any, error) {
		defer c.chargeSince(time.Now()) // it may scan much to find little of theirs
		matches, err := s.Matcher(selection)
		if err != nil {
			return nil, err
		}
		page, scanned := ObjectPage{Objects: []ObjectView{}}, 0
		for o := range s.Objects(after) {
			if scanned++; len(page.Objects) == limit || scanned > scanBudget {
				page.Next = new(strconv.FormatInt(o.Number()-1, 10))
				break
			}
			if matches(o) && c.caller.sees(o) {
				page.Objects = append(page.Objects, brief(o))
			}
		}
		return page, nil
	})
}

// SelectionResult counts what a change to a selection did.
type SelectionResult struct {
	Matched int `json:"matched"`
	Changed int `json:"changed"`
	// InTransit counts those that were passed over, being on their way to another region.
	InTransit int `json:"in_transit,omitempty"`
}

// changeSelection changes all the objects of a selection in one command, so in one transaction.
// It passes over people and what they carry, unless they are picked by id.
func (c *call) changeSelection(change func([]region.Object) (changed int, err error)) (any, error) {
	selection, badSelection := c.selection()
	all, badFlag := c.flag("all", false)
	if err := cmp.Or(badSelection, badFlag); err != nil {
		return nil, err
	}
	if selection.All() != all {
		return nil, property.Errorf("all", "select by id, owner, parcel or box, or else say all=true")
	}
	var players map[uuid.UUID]bool
	if all { // no other selection finds an unloaded avatar unasked
		var err error
		if players, err = c.playerIDs(); err != nil {
			return nil, err
		}
	}
	return c.inScene(hosting.Writing, func(s *region.Scene) (any, error) {
		matches, err := s.Matcher(selection)
		if err != nil {
			return nil, err
		}
		var picked []region.Object
		for o := range s.Objects(0) {
			if matches(o) && (len(selection.IDs) > 0 || !personal(o, players)) {
				picked = append(picked, o)
			}
		}
		// Those named by id are loaded on demand, and the command is run again.
		if unloaded := slices.DeleteFunc(slices.Clone(picked), region.Object.Loaded); len(unloaded) > 0 && !all {
			if c.loads++; c.loads > 2 {
				return nil, fmt.Errorf("%s: %w", unloaded[0], region.ErrUnloaded)
			}
			for _, o := range unloaded {
				_ = o.Load() // it exists
			}
			return nil, region.ErrNotReady
		}
		staying := slices.DeleteFunc(picked, region.Object.InTransit)
		changed, err := change(staying)
		return SelectionResult{len(picked), changed, len(picked) - len(staying)}, err
	})
}

func (c *call) playerIDs() (map[uuid.UUID]bool, error) {
	if c.Accounts == nil {
		return nil, nil
	}
	users, err := c.Accounts.List(c.Context())
	ids := map[uuid.UUID]bool{}
	for _, user := range users {
		for _, player := range user.Players {
			ids[player.ID] = true
		}
	}
	return ids, err
}

// personal reports whether an object is a person's avatar, or carried by one. An unloaded avatar is known only by its id.
func personal(o region.Object, players map[uuid.UUID]bool) bool {
	for ; !o.IsZero(); o = o.Parent() {
		if players[o.ID()] {
			return true
		} else if o.Type() == region.TypePlayer {
			if _, err := o.Get(region.PlayerNamespace, "user"); err == nil {
				return true
			}
		}
	}
	return false
}

// setAll sets the same values on objects, all or none. Those that are not loaded are passed over.
func setAll(objects []region.Object, values region.Values) (int, error) {
	objects = slices.DeleteFunc(objects, func(o region.Object) bool { return !o.Loaded() })
	if name, renames := values["world"]["name"]; renames && name != "" && len(objects) > 1 {
		return 0, property.Errorf("world.name", "is unique, so it cannot be set on %d objects", len(objects))
	}
	for _, o := range objects {
		if err := o.Check(values); err != nil {
			return 0, fmt.Errorf("%s: %w", o, err)
		}
	}
	for done, o := range objects {
		if _, err := o.Set(values); err != nil && !errors.Is(err, region.ErrGone) {
			return done, fmt.Errorf("%s, after %d others were changed: %w", o, done, err)
		}
	}
	return len(objects), nil
}

func setSelection(c *call) (any, error) {
	values, err := c.decodeValues()
	if err != nil {
		return nil, err
	}
	return c.changeSelection(func(objects []region.Object) (int, error) { return setAll(objects, values) })
}

func freezeSelection(c *call) (any, error) {
	return c.changeSelection(func(objects []region.Object) (changed int, err error) {
		for _, o := range objects {
			if o.Freeze() {
				changed++
			}
		}
		return changed, nil
	})
}

func deleteSelection(c *call) (any, error) {
	force, err := c.flag("force", false)
	if err != nil {
		return nil, err
	}
	return c.changeSelection(func(objects []region.Object) (int, error) {
		// An object that went with its parent is an error to these, and is counted below.
		for _, o := range objects {
			if force {
				_ = o.ForceDelete()
			} else {
				_, _ = o.Delete()
			}
		}
		return len(slices.DeleteFunc(objects, region.Object.Exists)), nil
	})
}

func search(c *call) (any, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	if c.query.Del("limit"); len(c.query) != 1 {
		return nil, property.Errorf("", "search by one of name, sphere, box and nearest")
	}
	way := slices.Collect(maps.Keys(c.query))[0]
	var n []float32
	if way != "name" {
		if n, err = c.numbers(way, map[string]int{"sphere": 4, "box": 6, "nearest": 3}[way]); err != nil {
			return nil, err
		}
	}
	return c.inScene(0, func(s *region.Scene) (any, error) {
		var found []region.Object
		switch way {
		case "sphere":
			found = s.InSphere(mgl32.Vec3(n[:3]), n[3], nil)
		case "box":
			found = s.InBox(mgl32.Vec3{min(n[0], n[3]), min(n[1], n[4]), min(n[2], n[5])}, mgl32.Vec3{max(n[0], n[3]), max(n[1], n[4]), max(n[2], n[5])}, nil)
		case "nearest":
			found = s.Nearest(mgl32.Vec3(n), limit, nil, nil)
		default:
			found = slices.DeleteFunc([]region.Object{s.Named(c.query.Get(way))}, region.Object.IsZero)
		}
		return object{"objects": briefs(found[:min(limit, len(found))]), "total": len(found)}, nil
	})
}
