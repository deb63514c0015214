package region

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// The limits of world's values.
const (
	maxSight      = 8192 // m
	maxLabelBytes = 255
	maxMaterials  = 8
)

// traits is what world holds beyond what a linkset does. The type's meaning is kept with
// its name, so an object behaves the same where the type is not defined.
type traits struct {
	Type                string
	Perceives, Collides bool
	Sight, Visibility   float32
	Materials           []string
}

var defaultTraits = traits{Type: TypeStructure, Collides: true, Sight: 64}

func (o Object) traits() traits {
	if t := o.region.traits.Get(o.entity); t != nil {
		return *t
	}
	return defaultTraits
}

// worldValues is the keys of world. Those of appearance are the root part's.
type worldValues struct {
	Name, Label, Type string
	Position          mgl32.Vec3
	Rotation          mgl32.Quat
	Scale             mgl32.Vec3
	Shape             string
	Prim              linkset.Shape
	Mesh              string
	Materials         []string
	Sight, Visibility float32
	Owner             uuid.UUID
	// These cannot be set.
	Instance string
	Parts    int
}

type worldNamespace struct{ plain }

func (worldNamespace) column(r *Region) ecs.Kind { return r.traits }
func (worldNamespace) has(o Object) bool         { return o.HasBody() }

func readWorld(o Object, body *linkset.Linkset, t traits) (worldValues, error) {
	root := &body.Parts[0]
	details, err := root.Details()
	v := worldValues{
		Label: root.Name, Type: t.Type, Position: body.Position, Rotation: body.Rotation, Scale: root.Scale,
		Shape: root.Shape.Kind().String(), Prim: root.Shape, Materials: t.Materials,
		Sight: t.Sight, Visibility: t.Visibility, Owner: details.OwnerID, Parts: len(body.Parts),
	}
	if root.Shape.Kind() == linkset.KindMesh {
		v.Mesh = details.SculptTexture.String()
	}
	if !o.IsZero() {
		v.Name, v.Instance = o.Name(), o.region.config.Name
	}
	return v, err
}

func (worldNamespace) values(o Object) (property.Map, error) {
	v, err := readWorld(o, o.simulated(), o.traits())
	if err != nil {
		return nil, err
	}
	v.Position = o.Position()
	return marshalMap(property.Marshal, v)
}

func (worldNamespace) prepare(d *draft, values property.Map) error {
	body := d.editBody()
	was, err := readWorld(d.object, body, d.traits)
	if err != nil {
		return err
	}
	now := was
	if err := property.Unmarshal(values, &now); err != nil {
		return err
	}
	if _, given := values["instance"]; given {
		d.guards = append(d.guards, func(o Object) error {
			if now.Instance != o.region.config.Name {
				return property.Errorf("world.instance", "cannot be set: move the object to change it")
			}
			return nil
		})
	}
	if _, given := values["name"]; given {
		if err := prepareName(d, now.Name); err != nil {
			return property.At("name", err)
		}
	}
	if err := now.check(&was); err != nil {
		return err
	}
	body.Position, body.Rotation = now.Position, now.Rotation
	return cmp.Or(prepareTraits(d, &was, &now), prepareAppearance(d, &was, &now, values))
}

func prepareName(d *draft, name string) error {
	if err := checkObjectName(name, d.template); err != nil {
		return err
	}
	d.guards = append(d.guards, func(o Object) error { return o.checkNameFree(name) })
	d.then(func(o Object) error {
		was, old := *o.header(), o.Name()
		if name != old {
			o.setName(name, true)
			d.ifUndone(func(o Object) { o.setName(was.name, was.named) })
			d.finally(func(o Object) { o.announceName(old, name) })
		}
		return nil
	})
	return nil
}

func (v *worldValues) check(was *worldValues) error {
	switch length := v.Rotation.Len(); {
	case v.Parts != was.Parts:
		return property.Errorf("parts", "cannot be set: link or unlink to change it")
	case v.Label != was.Label && (len(v.Label) > maxLabelBytes || !utf8.ValidString(v.Label)):
		return property.Errorf("label", "must be at most %d bytes of UTF-8", maxLabelBytes)
	case len(v.Materials) > maxMaterials || slices.ContainsFunc(v.Materials, func(m string) bool { return len(m) > maxLabelBytes }):
		return property.Errorf("materials", "has at most %d names of at most %d bytes", maxMaterials, maxLabelBytes)
	case !(length > 1e-6 && length < 1e6):
		return property.Errorf("rotation", "wants a quaternion [x, y, z, w] that is not zero")
	case math.Abs(float64(length)-1) > 1e-6:
		v.Rotation = v.Rotation.Scale(1 / length)
	}
	return cmp.Or(
		CheckPosition(v.Position),
		inRange("scale", component.MinSize, component.MaxSize, v.Scale[:]...),
		inRange("sight", 0, maxSight, v.Sight), inRange("visibility", 0, maxSight, v.Visibility),
	)
}

func inRange(key string, low, high float32, numbers ...float32) error {
	for _, n := range numbers {
		if !(n >= low && n <= high) {
			return property.Errorf(key, "%v is not from %v to %v", n, low, high)
		}
	}
	return nil
}

func prepareTraits(d *draft, was, now *worldValues) error {
	if now.Type != was.Type {
		kind, known := d.types[now.Type]
		if !known {
			return property.Errorf("type", "there is no type %.80q: choose from %s", now.Type, choices(d.types))
		}
		d.traits.Type, d.traits.Perceives, d.traits.Collides = kind.Name, kind.Perceives, kind.Collides
	}
	d.traits.Sight, d.traits.Visibility, d.traits.Materials = now.Sight, now.Visibility, now.Materials
	return nil
}

func prepareAppearance(d *draft, was, now *worldValues, values property.Map) error {
	if now.Label != was.Label || now.Scale != was.Scale {
		root := &d.editParts()[0]
		root.Name, root.Scale = now.Label, now.Scale
	}
	if now.Owner != was.Owner {
		if err := editDetails(d.editParts(), func(details *linkset.Details) { details.OwnerID = now.Owner }); err != nil {
			return err
		}
	}
	shape := was.Prim
	switch {
	case now.Mesh != was.Mesh && now.Mesh != "":
		asset, err := uuid.Parse(now.Mesh)
		if err != nil {
			return property.Errorf("mesh", "wants the id of a mesh asset")
		}
		shape = linkset.NewShape(linkset.KindMesh)
		if err := editDetails(d.editParts()[:1], func(details *linkset.Details) { details.SculptTexture = asset }); err != nil {
			return err
		}
	case now.Shape != was.Shape:
		kind, known := primKinds[now.Shape]
		if !known {
			return property.Errorf("shape", "there is no prim shape %.80q: choose from %s, or set mesh", now.Shape, choices(primKinds))
		}
		shape = linkset.NewShape(kind)
	case now.Mesh != was.Mesh:
		shape = linkset.NewShape(linkset.KindBox)
	}
	// Again, so that its keys adjust the new shape.
	if now.Prim != was.Prim {
		if err := property.Unmarshal(values["prim"], &shape); err != nil {
			return property.At("prim", err)
		}
	}
	if shape != was.Prim {
		d.editParts()[0].Shape = shape
	}
	return nil
}

var primKinds = func() map[string]linkset.Kind {
	kinds := map[string]linkset.Kind{}
	for kind := linkset.KindBox; kind <= linkset.KindRing; kind++ {
		kinds[kind.String()] = kind
	}
	return kinds
}()

func editDetails(parts []linkset.Part, edit func(*linkset.Details)) error {
	for i := range parts {
		details, err := parts[i].Details()
		if err != nil {
			return err
		}
		edit(&details)
		parts[i].Cold = details.Record()
	}
	return nil
}

func (worldNamespace) stored(o Object) (property.Map, error) {
	if t := o.region.traits.Get(o.entity); t != nil {
		return marshalMap(property.Marshal, t)
	}
	return nil, nil
}

func (worldNamespace) restore(o Object, values property.Map) {
	t := defaultTraits
	restoreState(o, worldName, &t, values)
	t.Sight, t.Visibility = min(max(t.Sight, 0), maxSight), min(max(t.Visibility, 0), maxSight)
	if o.HasBody() {
		o.reembody(o.simulated(), t, false)
	}
}
