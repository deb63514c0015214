package region

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
)

// Become makes the object one of another template. It leaves the namespaces and behaviours that
// its old template named, and takes the new one's values. It keeps its id, name, place, owner,
// items, relationships and all other namespaces.
func (o Object) Become(template string) error {
	if o.recorded() {
		defer o.note("Become", template)()
	}
	if err := o.changeable(); err != nil {
		return err
	}
	r, d := o.region, o.region.definitions()
	if _, err := d.draftNew(Spec{Template: template}, &budget{}); err != nil {
		return err
	}
	old := d.templates[o.Template()].Values
	values := undoing(old).overriddenBy(d.templates[template].Values)
	delete(values, inventoryName)
	for _, key := range []string{"name", "position", "rotation", "owner", "instance", "parts"} {
		delete(values[worldName], key)
	}
	if err := o.Check(values); err != nil {
		return err
	}
	for _, b := range slices.Backward(r.namespaces) {
		kept := slices.Contains([]string{worldName, physicsName, avatarName, inventoryName, behavioursName}, b.name)
		if old[b.name] != nil && !kept && b.has(o) {
			b.leave(o, true)
		}
	}
	if err := o.changeable(); err != nil { // a hook has been at work
		return err
	}
	if h := o.header(); !h.named && !r.directory.byName[defaultName(template, h.key)].IsZero() {
		o.setName(o.Name(), true)
	}
	o.editHeader().template = template
	_, err := o.Set(values)
	return err
}

// undoing returns the values that take back a template's body and behaviours.
func undoing(template Values) Values {
	blank := linkset.New(uuid.Nil, mgl32.Vec3{}, linkset.Box(mgl32.Vec3{0.5, 0.5, 0.5}))
	world, _ := readWorld(Object{}, blank, defaultTraits) // a new part's record is whole
	undone := Values{}
	for name, defaults := range map[string]any{worldName: world, physicsName: readPhysics(Object{}, blank), behavioursName: property.Map{}} {
		all, _ := marshalMap(property.Marshal, defaults)
		for key := range template[name] {
			if undone[name] == nil {
				undone[name] = property.Map{}
			}
			undone[name][key] = all[key]
		}
	}
	return undone
}
