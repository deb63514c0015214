package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// ObjectView describes an object. Only one that is asked for alone has Namespaces and Children.
type ObjectView struct {
	ID         uuid.UUID   `json:"id"`
	Name       string      `json:"name"`
	Template   string      `json:"template"`
	Region     string      `json:"region"`
	State      string      `json:"state"`
	Persistent bool        `json:"persistent"`
	Parent     *uuid.UUID  `json:"parent"`
	Label      string      `json:"label,omitempty"`
	Position   *mgl32.Vec3 `json:"position,omitempty"`
	PartCount  int         `json:"part_count"`
	InTransit  bool        `json:"in_transit,omitempty"`

	Parts      []partView    `json:"parts,omitempty"`
	Children   []uuid.UUID   `json:"children,omitempty"`
	Namespaces region.Values `json:"namespaces,omitzero"`
}

type partView struct {
	ID    uuid.UUID `json:"id"`
	Link  int32     `json:"link"`
	Label string    `json:"label"`
}

func brief(o region.Object) ObjectView {
	view := ObjectView{ID: o.ID(), Name: o.Name(), Template: o.Template(), Region: o.Scene().Region().Name(), State: o.State(), Persistent: o.Persistent()}
	view.InTransit = o.InTransit()
	if parent := o.Parent(); !parent.IsZero() {
		view.Parent = new(parent.ID())
	}
	if l := o.Linkset(); l != nil {
		view.Label, view.Position, view.PartCount = l.Name(), new(o.Position()), len(l.Parts)
	}
	return view
}

func briefs(objects []region.Object) []ObjectView {
	views := make([]ObjectView, len(objects))
	for i, o := range objects {
		views[i] = brief(o)
	}
	return views
}

func full(o region.Object) (_ any, err error) {
	view := brief(o)
	for _, child := range o.Children() {
		view.Children = append(view.Children, child.ID())
	}
	if l := o.Linkset(); l != nil {
		for _, part := range l.Parts {
			view.Parts = append(view.Parts, partView{part.ID, part.LinkNum, part.Name})
		}
	}
	if o.Loaded() {
		view.Namespaces, err = o.Values()
	}
	return view, err
}

func generateObject(c *call) (any, error) {
	var body struct {
		Template          string
		Overrides         property.Map
		Persistent, Spawn bool
		Parent            *uuid.UUID
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	overrides, err := valuesOf(body.Overrides)
	if err != nil {
		return nil, err
	}
	spec := region.Spec{ID: uuid.New(), Template: body.Template, Overrides: overrides, Persistent: body.Persistent, Spawn: body.Spawn}
	c.status = http.StatusCreated
	return c.inScene(hosting.Writing, func(s *region.Scene) (_ any, err error) {
		if body.Parent != nil {
			if spec.Parent, err = s.Find(*body.Parent); err != nil {
				return nil, property.At("parent", err)
			}
		}
		o, err := s.Generate(spec)
		if err != nil {
			return nil, err
		}
		c.writer.Header().Set("Location", Prefix+"/objects/"+o.ID().String())
		return brief(o), nil
	})
}

func getObject(c *call) (any, error) { return c.onObject(0, full) }

func dumpObject(c *call) (any, error) {
	return c.onObject(0, func(o region.Object) (any, error) {
		components, parts, err := o.Dump()
		return object{"components": components, "parts": parts}, err
	})
}

func patchObject(c *call) (any, error) {
	keys := property.Map{}
	var body struct {
		Name       *string
		Persistent *bool
		Parent     property.Ref
		Equipped   *bool
	}
	if err := cmp.Or(c.decode(&keys), property.Unmarshal(keys, &body)); err != nil {
		return nil, err
	}
	return c.onObject(changing, func(o region.Object) (_ any, err error) {
		name, parent := o.Name(), o.Parent()
		_, moved := keys["parent"]
		if moved {
			if parent = o.Scene().Resolve(body.Parent); parent.IsZero() && body.Parent != (property.Ref{}) {
				return nil, property.Errorf("parent", "the object's region has no object %s", body.Parent.ID())
			}
		}
		if body.Equipped != nil && parent.IsZero() {
			return nil, property.Errorf("equipped", "needs a parent to hold the object")
		}
		isItem := body.Equipped != nil || !moved && holds(parent, o)
		if isItem && body.Persistent != nil && *body.Persistent != parent.Persistent() {
			return nil, refuse(http.StatusConflict, "%s is an item: it is saved if its holder is", o)
		}
		if body.Name != nil {
			if err := o.Rename(*body.Name); err != nil {
				return nil, err
			}
		}
		if body.Equipped != nil {
			err = parent.Hold(o, *body.Equipped)
		} else if moved {
			err = o.SetParent(parent)
		}
		if err != nil {
			return nil, errors.Join(err, o.Rename(name))
		}
		if body.Persistent != nil {
			err = o.SetPersistent(*body.Persistent)
		}
		return brief(o), err
	})
}

func holds(holder, o region.Object) bool {
	return slices.ContainsFunc(holder.Items(), func(item region.Item) bool { return item.ID.ID() == o.ID() })
}

func deleteObject(c *call) (any, error) {
	force, err := c.flag("force", false)
	if err != nil {
		return nil, err
	}
	return c.onObject(changing, func(o region.Object) (any, error) {
		if err := c.caller.mayDelete(o, force); err != nil {
			return nil, err
		} else if force {
			return nil, o.ForceDelete()
		}
		if deleted, err := o.Delete(); deleted || err != nil {
			return nil, err
		}
		c.status = http.StatusAccepted
		return brief(o), nil
	})
}

func verb(use hosting.Use, action func(region.Object) error) handler {
	return func(c *call) (any, error) {
		return c.onObject(use|hosting.Writing, func(o region.Object) (any, error) {
			err := action(o)
			return brief(o), err
		})
	}
}

// despawn does not load an object only to find it despawned.
func despawn(o region.Object) error {
	if !o.Loaded() {
		return nil
	}
	return o.Despawn()
}

func link(c *call) (any, error) {
	var body struct{ Objects []uuid.UUID }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if len(body.Objects) == 0 || len(body.Objects) > maxPage {
		return nil, property.Errorf("objects", "wants from 1 to %d ids", maxPage)
	}
	return c.onObject(changing, func(o region.Object) (_ any, err error) {
		others := make([]region.Object, len(body.Objects))
		for i, id := range body.Objects {
			if others[i], err = o.Scene().Find(id); err != nil {
				return nil, property.Errorf(fmt.Sprintf("objects[%d]", i), "the object's region has no object %s", id)
			}
		}
		if err := o.Link(others...); err != nil {
			return nil, err
		}
		return full(o)
	})
}

func unlink(c *call) (any, error) {
	var body struct{ Parts []uuid.UUID }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	return c.onObject(changing, func(o region.Object) (any, error) {
		freed, err := o.Unlink(body.Parts...)
		return object{"objects": briefs(freed)}, err
	})
}

func sendMessage(c *call) (any, error) {
	var message region.Message
	if err := c.decode(&message); err != nil {
		return nil, err
	}
	return c.onObject(changing, func(o region.Object) (any, error) {
		receivers, err := o.Send(message)
		return object{"receivers": receivers}, err
	})
}

func moveObject(c *call) (any, error) {
	var body struct {
		Region   *string
		Position *mgl32.Vec3
		Remember bool
	}
	id, err := parseID("id", c.PathValue("id"))
	if err := cmp.Or(err, c.decode(&body)); err != nil {
		return nil, err
	}
	if err := cmp.Or(required("region", body.Region), required("position", body.Position)); err != nil {
		return nil, err
	}
	to := region.RestorePoint{Instance: *body.Region, Position: *body.Position}
	if err := c.host.Move(c.Context(), id, to, body.Remember); err != nil {
		return nil, err
	}
	return c.moved(id, to), nil
}

// moved cannot fail, or the caller would repeat a move that has been made.
func (c *call) moved(id uuid.UUID, to region.RestorePoint) any {
	if view, err := getObject(c); err == nil {
		return view
	}
	if listed, found := hosting.Node(c.host).Directory().Named(to.Instance); found {
		to.Instance = listed.Name
	}
	return object{"id": id, "region": to.Instance, "position": to.Position}
}

func required[T any](field string, value *T) error {
	if value == nil {
		return property.Errorf(field, "is needed")
	}
	return nil
}

func restoreObject(c *call) (any, error) {
	id, err := parseID("id", c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	to, err := hosting.RestoreTo(c.Context(), c.host, id)
	if err != nil {
		return nil, err
	}
	return c.moved(id, to), nil
}

func listRelationships(c *call) (any, error) {
	return c.onObject(0, func(o region.Object) (any, error) {
		return object{"relationships": append([]region.Relationship{}, o.Relationships()...)}, nil
	})
}

func changeRelationship(change func(region.Object, string, region.Object) error) handler {
	return func(c *call) (any, error) {
		id, err := parseID("other", c.PathValue("other"))
		if err != nil {
			return nil, err
		}
		apart := false
		_, err = c.onObject(hosting.Writing, func(o region.Object) (any, error) {
			other, err := o.Scene().Find(id)
			switch {
			case err == nil:
				return nil, change(o, c.PathValue("kind"), other)
			case c.Method == http.MethodDelete:
				return nil, o.EndRelationship(region.Relationship{Kind: c.PathValue("kind"), Other: property.Ref(id)})
			}
			apart = !slices.Contains(o.Relationships(), region.Relationship{Kind: c.PathValue("kind"), Other: property.Ref(id)})
			return nil, nil
		})
		if err != nil || !apart {
			return nil, err
		} else if !c.exists(id) {
			return nil, refuse(http.StatusNotFound, "the object's region has no object %s", id)
		}
		return nil, refuse(http.StatusConflict, "object %s is in another region: relate the two while they are in one, and it lasts when they part", id)
	}
}

// exists reports whether any host that answers has an object.
func (c *call) exists(id uuid.UUID) bool {
	if _, err := c.host.Locate(c.Context(), id); err == nil || c.Finder == nil {
		return err == nil
	}
	host, _ := c.Finder.Object(c.Context(), id)
	return host != uuid.Nil
}
