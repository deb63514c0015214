package region_test

import (
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/region"
)

func TestBecomeSwapsOnlyWhatTheTemplatesSay(t *testing.T) {
	catalog := region.NewCatalog()
	check(t, catalog.Add(
		region.Template{Name: "pumpkin", Values: region.Values{"world": {"shape": "sphere", "sight": 5}, "seeds": {"count": 9}, "behaviours": {"wander": true}}},
		region.Template{Name: "coach", Values: region.Values{"world": {"scale": mgl32.Vec3{3, 2, 2}, "position": mgl32.Vec3{}}, "wheels": {"count": 4}, "inventory": {"items": []string{"box"}}}},
	))
	r, err := region.New(region.Config{Catalog: catalog})
	check(t, err)
	defer func() { check(t, r.Close()) }()
	check(t, r.Edit(func(s *region.Scene) error {
		o, err := s.Generate(region.Spec{Template: "pumpkin", Spawn: true, Overrides: region.Values{"world": {"position": mgl32.Vec3{1, 2, 30}}, "animation": {"speed": 2}}})
		check(t, err)
		if o.Become("unicorn") == nil || o.Template() != "pumpkin" {
			t.Error("it became what there is no template for")
		}
		check(t, o.Become("coach"))
		v, err := o.Values()
		got := fmt.Sprint(o.Name(), o.Spawned(), len(o.Items()), o.Position(), v["world"]["shape"], v["world"]["scale"], v["world"]["sight"], v["seeds"], v["wheels"], v["behaviours"], v["animation"]["speed"])
		if want := "coach_1true 0 [1 2 30]box[3 2 2] 64 map[] map[count:4] map[] 2"; got != want {
			t.Errorf("it is %s, want %s", got, want)
		}
		return err
	}))
}
