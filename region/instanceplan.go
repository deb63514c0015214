package region

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/heartland-sim/heartland/formats/property"
)

// InstanceSection stands in a template, in place of namespaces, to make it a template of
// regions. Its keys are those of [InstancePlan].
const InstanceSection = "instance"

// InstancePlan is what a template of regions holds.
type InstancePlan struct {
	// Size is the length of each side, in metres.
	Size int
	// Ground is the height of the level terrain.
	Ground  float32
	Objects []PlannedObject
}

// PlannedObject is generated in each new instance, and spawned if it has a place in the world.
type PlannedObject struct {
	Template  string
	Overrides Values
}

// InstancePlan returns the plan in a template. One with no values plans an empty region.
func (c *Catalog) InstancePlan(name string) (InstancePlan, error) {
	d := c.current.Load()
	template, err := d.template(name)
	if err != nil {
		return InstancePlan{}, err
	}
	if len(template.Values) > 0 && template.Values[InstanceSection] == nil {
		return InstancePlan{}, property.Errorf("template", "%q is a template of objects, not of regions", name)
	}
	return d.instancePlan(template)
}

func (d *definitions) template(name string) (Template, error) {
	template, known := d.templates[name]
	if !known {
		return template, property.Errorf("template", "there is no template %.80q", name)
	}
	return template, nil
}

func (d *definitions) instancePlan(template Template) (InstancePlan, error) {
	plan := InstancePlan{Size: CellSize, Ground: levelGround}
	for _, name := range slices.Sorted(maps.Keys(template.Values)) {
		if name != InstanceSection {
			return plan, property.Errorf(name, "a template of regions has only the section %q", InstanceSection)
		}
	}
	err := property.Unmarshal(template.Values[InstanceSection], &plan)
	err = cmp.Or(err, property.At("size", checkSide(plan.Size)))
	if !usableHeight(plan.Ground) {
		err = cmp.Or(err, property.Errorf("ground", "%v is out of range", plan.Ground))
	}
	for i := 0; i < len(plan.Objects) && err == nil; i++ {
		_, err = d.draftNew(Spec{Template: plan.Objects[i].Template, Overrides: plan.Objects[i].Overrides}, &budget{})
		err = property.At(fmt.Sprintf("objects[%d]", i), err)
	}
	return plan, property.At(InstanceSection, err)
}
