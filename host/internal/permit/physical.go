package permit

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

// What one who is no admin may have physical in a region. A body costs each beat by the ground
// that it covers and the parts that it meets, and one of 256 m can hold up a beat for seconds.
const maxPhysicalMetres, maxPhysicalParts = 10, 32

// Physical refuses to let a person have some parts as one physical body, in place of some objects.
func Physical(s *region.Scene, who Person, parts []linkset.Part, replaced ...region.Object) error {
	if who.Role == play.Admin {
		return nil
	}
	for _, part := range parts {
		if 2*part.Offset.Len()+max(part.Scale[0], part.Scale[1], part.Scale[2]) > maxPhysicalMetres {
			return deny("a physical thing may reach %d m from its root's centre, so a single part may be %d m across", maxPhysicalMetres/2, maxPhysicalMetres)
		}
	}
	others := 0
	count := func(o region.Object) int {
		if l := o.Linkset(); l != nil && l.Physical() && who.Owns(Owner(o)) && !IsAvatar(o) && Standing(o) {
			return len(l.Parts)
		}
		return 0
	}
	for o := range s.Objects(0) {
		others += count(o)
	}
	for _, o := range replaced {
		others -= count(o)
	}
	if others+len(parts) > maxPhysicalParts {
		return deny("you can have %d physical parts in a region, and that would make %d", maxPhysicalParts, others+len(parts))
	}
	return nil
}

// PhysicalAfter is Physical for the object that some values would make of a linkset, if they make it physical or resize it.
func PhysicalAfter(s *region.Scene, who Person, l *linkset.Linkset, values region.Values, replaced ...region.Object) error {
	physical, scale := l.Physical(), l.Parts[0].Scale
	if err := read(values, "physics", "physical", &physical); err != nil {
		return err
	} else if err := read(values, "world", "scale", &scale); err != nil {
		return err
	}
	if !physical || l.Physical() && scale == l.Parts[0].Scale {
		return nil
	}
	parts := append([]linkset.Part{}, l.Parts...)
	parts[0].Scale = scale
	return Physical(s, who, parts, replaced...)
}

// read leaves its target alone if the key is not among the values.
func read[T bool | mgl32.Vec3](values region.Values, namespace, key string, into *T) error {
	given, found := values[namespace][key]
	if !found {
		return nil
	}
	plain, err := property.Marshal(given)
	if err == nil {
		err = property.Unmarshal(plain, into)
	}
	return property.At(namespace+"."+key, err)
}
