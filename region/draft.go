package region

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// The limits on the objects that one call generates, through inventories.
const (
	maxGenerated       = 1024
	maxGenerationDepth = 8
)

type budget struct{ generated, depth int }

// draft is a change to one object that has been checked and not yet made.
type draft struct {
	*definitions
	// object is the zero Object while it is yet to be created.
	object   Object
	template Template
	budget   *budget

	// body is the object's parts and pose as they will be, from when either is first touched.
	body     *linkset.Linkset
	reshaped bool
	traits   traits

	// guards refuse what only the region can know to be wrong, before anything changes.
	guards []func(Object) error
	// steps may fail, and are then taken back by undos, last first.
	steps []func(Object) error
	undos []func(Object)
	// effects cannot be taken back, so they wait until every step has passed.
	effects []func(Object)
}

func (d *definitions) draftNew(spec Spec, spent *budget) (*draft, error) {
	template, err := d.template(spec.Template)
	if err != nil {
		return nil, err
	}
	if template.Values[InstanceSection] != nil {
		return nil, property.Errorf("template", "%q is a template of regions, not of objects", spec.Template)
	}
	if spent.generated++; spent.generated > maxGenerated || spent.depth > maxGenerationDepth {
		return nil, property.Errorf("", "one call generates at most %d objects, %d inventories deep", maxGenerated, maxGenerationDepth)
	}
	overrides, err := spec.Overrides.normalised()
	if err != nil {
		return nil, err
	}
	change := &draft{definitions: d, template: template, budget: spent}
	return change, change.prepare(template.Values.overriddenBy(overrides))
}

func (d *draft) isNew() bool { return d.object.region == nil }

func (d *draft) then(step func(Object) error) { d.steps = append(d.steps, step) }

func (d *draft) ifUndone(undo func(Object)) { d.undos = append(d.undos, undo) }

func (d *draft) finally(effect func(Object)) { d.effects = append(d.effects, effect) }

func (d *draft) prepare(values Values) error {
	names := slices.Sorted(maps.Keys(values))
	for i := 0; i < len(names); i++ {
		ns := d.namespaces[names[i]]
		if ns == nil {
			return property.Errorf(names[i], "there is no such namespace: choose from %s", choices(d.namespaces))
		}
		for _, needed := range ns.needs() {
			if !slices.Contains(names, needed) && (d.isNew() || !d.object.region.bind(needed).has(d.object)) {
				names = append(names, needed)
			}
		}
	}
	slices.SortFunc(names, d.compare)
	for _, name := range names {
		if err := d.namespaces[name].prepare(d, values[name]); err != nil {
			return property.At(name, err)
		}
	}
	return nil
}

func (d *draft) admit(o Object) error {
	for _, guard := range d.guards {
		if err := guard(o); err != nil {
			return err
		}
	}
	return nil
}

// apply makes an admitted change. If it fails, the caller restores the body.
func (d *draft) apply(o Object) error {
	for _, step := range d.steps {
		// A hook may have deleted or unloaded it.
		if err := cmp.Or(step(o), o.usable()); err != nil {
			runWhileLoaded(o, slices.Backward(d.undos))
			return err
		}
	}
	runWhileLoaded(o, slices.All(d.effects))
	return nil
}

func runWhileLoaded(o Object, actions iter.Seq2[int, func(Object)]) {
	for _, action := range actions {
		if o.Loaded() {
			action(o)
		}
	}
}

// editBody returns the linkset to edit. Its Parts are shared until editParts is called.
func (d *draft) editBody() *linkset.Linkset {
	if d.body != nil {
		return d.body
	}
	if !d.isNew() && d.object.HasBody() {
		d.body, d.traits = d.object.simulated(), d.object.traits()
	} else {
		d.body, d.traits = linkset.New(uuid.Nil, mgl32.Vec3{}, linkset.Box(mgl32.Vec3{0.5, 0.5, 0.5})), defaultTraits
		if d.reshaped = true; !d.isNew() {
			d.finally(Object.refitEquipment)
		}
	}
	d.then(func(o Object) error {
		if d.body.ID == uuid.Nil {
			d.body.ID, d.body.Parts[0].ID = o.id, o.id
		}
		o.reembody(d.body, d.traits, d.reshaped)
		return nil
	})
	return d.body
}

func (d *draft) editParts() []linkset.Part {
	if body := d.editBody(); !d.reshaped {
		body.Parts, d.reshaped = slices.Clone(body.Parts), true
	}
	return d.body.Parts
}
