package archive_test

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
)

var usual = archive.Size{X: 256, Y: 256}

func numbers(t *testing.T, row map[string]string, columns ...string) (values []float32) {
	for _, column := range columns {
		value, err := strconv.ParseFloat(row[column], 32)
		check(t, err)
		values = append(values, float32(value))
	}
	return values
}

func TestPlacementMatchesOpenSimulator(t *testing.T) {
	for name, placement := range map[string]archive.Placement{
		"displacement": {Displacement: mgl32.Vec3{32, 16, 5}},
		"rotation90":   {Rotation: 90},
		"bounding":     {BoundingOrigin: &mgl32.Vec3{32, 16, 0}, BoundingSize: &mgl32.Vec3{128, 144, 100}},
	} {
		t.Run(name, func(t *testing.T) {
			table := func(suffix string) []map[string]string {
				return fixture.Table(string(fixture.Read(t, "opensim/options/"+name+suffix)))
			}
			land, linksets := mustRead(t, fixture.Archive(t, "opensim/rich.oar")).first()
			placer := placement.Between(usual, usual)
			maps.DeleteFunc(linksets, func(_ uuid.UUID, l *linkset.Linkset) bool { return !placer.Linkset(l) })
			checkParts(t, linksets, table(".tsv"))

			fresh := &archive.Land{Parcels: []*archive.Parcel{oar.NewParcel(uuid.UUID{1}, uuid.Nil, 256, 256)}}
			land = new(archive.LoadOptions).Land(placer, land, fresh)
			for _, row := range table(".terrain.tsv") {
				if v := numbers(t, row, "x", "y", "height"); mgl32.Abs(land.Terrain.At(int(v[0]), int(v[1]))-v[2]) > 0.001 {
					t.Errorf("got height %v, want %v", land.Terrain.At(int(v[0]), int(v[1])), row)
				}
			}
			var got, want []string
			for _, p := range land.Parcels {
				got = append(got, fmt.Sprint(p.Name, p.BitmapArea()))
			}
			for _, row := range table(".parcels.tsv") {
				want = append(want, row["name"]+row["area"])
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("got parcels %q, want %q", got, want)
			}
		})
	}
}

// checkParts pairs each part with a row, by name and transform, since OpenSimulator gave new ids.
func checkParts(t *testing.T, linksets map[uuid.UUID]*linkset.Linkset, rows []map[string]string) {
	for _, l := range linksets {
		for i, part := range l.Parts {
			position, rotation := l.WorldTransform(i)
			match := slices.IndexFunc(rows, func(row map[string]string) bool {
				v := numbers(t, row, "px", "py", "pz", "qx", "qy", "qz", "qw")
				placed := position.Sub(mgl32.Vec3(v[:3])).Len() < 0.001 && math.Abs(float64(rotation.Dot(mgl32.Quat{V: mgl32.Vec3(v[3:6]), W: v[6]}))) > 0.99999
				return row["name"] == strings.ReplaceAll(part.Name, `\`, `\\`) && (placed || part.Name == "keyframed moving")
			})
			if match < 0 {
				t.Errorf("%q at %v, %v is in no row", part.Name, position, rotation)
			} else {
				rows = slices.Delete(rows, match, match+1)
			}
		}
	}
	if len(rows) > 0 {
		t.Errorf("no part matches %v", rows)
	}
}

func TestRotationCenterAndStrays(t *testing.T) {
	stray, near := linkset.New(uuid.UUID{1}, mgl32.Vec3{812, -1, 0}, linkset.Sphere(1)), linkset.New(uuid.UUID{2}, mgl32.Vec3{12, 10, 5}, linkset.Sphere(1))
	turn := archive.Placement{Rotation: 90, RotationCenter: &mgl32.Vec3{10, 10}}.Between(usual, usual)
	if !(archive.Placement{}).Between(usual, usual).Linkset(stray) || turn.Linkset(stray) || !turn.Linkset(near) || near.Position != (mgl32.Vec3{10, 12, 5}) {
		t.Errorf("got %v and %v", stray.Position, near.Position)
	}
}

func TestParcelsAlwaysCoverTheRegionOnce(t *testing.T) {
	land, _ := mustRead(t, fixture.Archive(t, "opensim/rich.oar")).first()
	rapid.Check(t, func(t *rapid.T) {
		shift := rapid.Float32Range(-300, 300)
		placement := archive.Placement{Rotation: rapid.Float64Range(-400, 400).Draw(t, "turn"), Displacement: mgl32.Vec3{shift.Draw(t, "x"), shift.Draw(t, "y")}}
		existing := land.Parcels[:rapid.IntRange(0, len(land.Parcels)).Draw(t, "existing")]
		all, area, ids := archive.Parcel{Bitmap: make([]byte, 512)}, 0, map[any]bool{}
		parcels := placement.Between(usual, usual).Parcels(land.Parcels, existing)
		for _, p := range parcels {
			for i, cells := range p.Bitmap {
				all.Bitmap[i] |= cells
			}
			area, ids[p.GlobalID], ids[p.LocalID] = area+p.Area, true, true
		}
		if area != 65536 || all.BitmapArea() != area || len(ids) != 2*len(parcels) {
			t.Fatalf("%d parcels with %d ids claim %d and cover %d", len(parcels), len(ids), area, all.BitmapArea())
		}
	})
}

func TestOwnersChangeAtEveryDepth(t *testing.T) {
	const old = "11111111-1111-4111-8111-111111111111"
	c := mustRead(t, fixture.Archive(t, "opensim/rich.oar"))
	owners := archive.Owners(func(uuid.UUID) uuid.UUID { return uuid.UUID{7} })
	_, linksets := c.first()
	for _, l := range linksets {
		check(t, owners.Linkset(l))
	}
	text, nested := string(c.write(t, "a.xml", archive.WriteOptions{})), ""
	for a, data := range c.assets {
		content, err := owners.Asset(a, strings.NewReader(data))
		check(t, err)
		remapped, _ := io.ReadAll(content)
		if nested += string(remapped); len(remapped) != len(data) {
			t.Errorf("asset %s changed its size", a.ID)
		}
	}
	for _, text := range []string{text, nested} {
		if strings.Contains(text, "OwnerID><UUID>"+old) || !strings.Contains(text, "<OwnerID><UUID>07") || !strings.Contains(text, "<CreatorID><UUID>"+old) {
			t.Error("an owner stayed, or the creator did not")
		}
	}
}

func TestSaveOptions(t *testing.T) {
	estate, other, group := uuid.UUID{1}, uuid.UUID{2}, uuid.UUID{3}
	const both = uint32(archive.Copy | archive.Transfer)
	options := archive.SaveOptions{Require: archive.Copy | archive.Transfer, EstateOwner: estate, Groups: []uuid.UUID{group}, Publish: true, Home: "http://grid"}
	for i, c := range []struct {
		details linkset.Details
		keep    bool
	}{
		{linkset.Details{CreatorID: estate, OwnerID: other}, true},
		{linkset.Details{OwnerID: estate, BaseMask: both}, true},
		{linkset.Details{OwnerID: estate, BaseMask: uint32(archive.Copy), EveryoneMask: both}, false},
		{linkset.Details{OwnerID: other, BaseMask: both, GroupMask: both}, false},
		{linkset.Details{OwnerID: other, GroupID: group, GroupMask: both}, true},
		{linkset.Details{OwnerID: other, EveryoneMask: uint32(archive.Copy)}, true},
	} {
		c.details.Inventory = []linkset.Item{{OwnerID: other, CreatorData: "kept"}}
		l := linkset.New(uuid.UUID{9}, mgl32.Vec3{}, linkset.Part{Cold: (&linkset.Details{CreatorID: estate}).Record()}, linkset.Part{Cold: c.details.Record()})
		keep, err := options.Linkset(l)
		d, _ := l.Parts[1].Details()
		if err != nil || keep != c.keep || d.OwnerID != uuid.Nil || d.GroupID != uuid.Nil || d.Inventory[0].OwnerID != uuid.Nil ||
			d.CreatorID != c.details.CreatorID || d.CreatorData != "http://grid;Unknown User" || d.Inventory[0].CreatorData != "kept" {
			t.Errorf("case %d: %v, %v, %+v", i, keep, err, d)
		}
	}
}

// OpenSimulator saved exactly the assets that it gathered.
func TestReferencesLeadToWhatOpenSimulatorSaved(t *testing.T) {
	for _, name := range []string{"opensim/rich.oar", "opensim/inventory.iar", "public/cubebot.iar", "public/cars.iar", "public/fullnet.oar"} {
		c, references := mustRead(t, fixture.Archive(t, name)), archive.References{}
		for r, land := range c.lands {
			references.AddLand(land)
			for _, l := range c.linksets[r] {
				check(t, references.AddLinkset(l))
			}
		}
		for _, item := range c.items {
			references.AddItem(item)
		}
		closure, err := references.Follow(c.open)
		check(t, err)
		for a := range c.assets {
			if !slices.Contains(closure.Found, a) && a.ID != uuid.Nil {
				t.Errorf("%s: nothing leads to %s", name, a.FileName())
			}
		}
	}
}

func TestReferencesInPackedFields(t *testing.T) {
	id := func(n byte) string { return string(n) + strings.Repeat("\x00", 15) }
	part, details := linkset.Sphere(1), linkset.DefaultDetails()
	part.TextureEntry = id(1) + "\x81\x00" + id(2) + part.TextureEntry[16:47] + id(3)
	details.ExtraParams = "\x02\x40\x00\x1c\x00\x00\x00" + id(4) + strings.Repeat("x", 12) + "\x80\x00\x23\x00\x00\x00\x02\x00" + id(5) + "\x01" + id(6)
	details.Animations = "\x02\x00" + id(7) + "\x01a" + id(8) + "\x00"
	details.ParticleSystem = strings.Repeat("x", 36) + id(9) + strings.Repeat("x", 34)
	details.DynAttrs = "<key>NormMap</key><uuid>" + uuid.UUID{10}.String() + "</uuid>"
	part.Cold = details.Record()
	got, want := archive.References{}, archive.References{}
	for n := range byte(10) {
		want[uuid.UUID{n + 1}] = true
	}
	if err := got.AddLinkset(linkset.New(uuid.Nil, mgl32.Vec3{}, part)); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRez(t *testing.T) {
	c := mustRead(t, fixture.Archive(t, "opensim/inventory.iar"))
	item, err := archive.FindItem(c.items, "Oracle/coalesced")
	check(t, err)
	if all, err := archive.Rez(item, c.open, mgl32.Vec3{}); err != nil || len(all) < 2 {
		t.Errorf("%d linksets, %v", len(all), err)
	}
	if note, err := archive.FindItem(c.items, "link to note"); err != nil || !strings.HasPrefix(note.Name, "note") {
		t.Errorf("the link leads to %+v, %v", note, err)
	}
	c.assets, item.AssetID = map[archive.Asset]string{{}: coalesced}, uuid.Nil
	all, err := archive.Rez(item, c.open, mgl32.Vec3{10, 20, 30})
	if err != nil || all[0].Position != (mgl32.Vec3{8.5, 20, 30}) || all[1].Position != (mgl32.Vec3{11.5, 20, 30.5}) {
		t.Errorf("got %+v, %v", all, err)
	}
}
