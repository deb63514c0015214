package host_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

var picture = bytes.Repeat([]byte("picture "), 200_000)

// furnish gives SW an asset, a hill, a crate with a child, an unloaded box and a player, and returns the crate.
func (w *warehouse) furnish() (crate uuid.UUID) {
	path := filepath.Join(w.t.TempDir(), "a.hla")
	writer, err := archive.Create(path, &archive.Manifest{Regions: []*archive.Region{{Name: "SW", SizeX: 256, SizeY: 256}}}, archive.WriteOptions{})
	w.must(err)
	w.must(writer.Asset(archive.Asset{ID: uuid.UUID{7}, Size: int64(len(picture))}, bytes.NewReader(picture)), writer.Close())
	w.take(path, host.ImportRequest{})
	w.in("SW", func(s *region.Scene) error {
		o := stock(s, "box", "crate", region.Object{})
		crate = o.ID()
		stock(s, "box", "lid", o)
		stock(s, "avatar", "resident", region.Object{})
		w.must(s.SetHeights(5, 5, 1, []float32{33}))
		return stock(s, "box", "stored", region.Object{}).Unload()
	})
	return crate
}

func (w *warehouse) contents(name string) (text string) {
	w.in(name, func(s *region.Scene) error {
		var names []string
		for o := range s.Objects(0) {
			names = append(names, o.Name())
		}
		var asset []byte
		if _, content, err := s.Assets()(uuid.UUID{7}); err == nil {
			asset, _ = io.ReadAll(content)
		}
		text = fmt.Sprint(slices.Sorted(slices.Values(names)), " hill ", s.GroundHeight(5, 5), " asset ", bytes.Equal(asset, picture))
		return nil
	})
	return text
}

func (w *warehouse) id() string { return hosting.Node(w.Host).ID().String() }

const furnished = "[crate lid resident stored] hill 33 asset true"

func TestADrainedRegionRunsAtItsNewHostAndCanComeBack(t *testing.T) {
	west, east := twoHosts(t)
	crate := west.furnish()
	west.Begin()
	east.Begin()
	listed, err := hosting.Drain(t.Context(), west.Host, "sw", east.id())
	west.must(err)
	files, _ := os.ReadDir(filepath.Join(west.config.Data, "regions"))
	if listed.Epoch != 2 || listed.Host.String() != east.id() || len(west.Regions())+len(files) > 0 || east.contents("SW") != furnished {
		t.Fatalf("it is %+v with %s, and the old host has %v", listed, east.contents("SW"), files)
	}
	_, err = east.Set(t.Context(), crate, region.Values{"world": {"position": mgl32.Vec3{250, 9, 30}}, "physics": {"velocity": mgl32.Vec3{20, 0, 0}}})
	east.must(err)
	east.until("the crate has crossed", func() bool { return east.place(crate) == "SE" })
	east.must(east.Move(t.Context(), crate, region.RestorePoint{Instance: "SW", Position: mgl32.Vec3{9, 9, 30}}, false))
	_, err = east.Set(t.Context(), crate, region.Values{"physics": {"velocity": mgl32.Vec3{}}})
	east.must(err)

	west.restart() // its layout still names the region
	east.restart()
	east.until("the hosts have met again", func() bool {
		listed, err = hosting.Drain(t.Context(), east.Host, "SW", west.id())
		return err == nil
	})
	if west.restart(); listed.Epoch < 3 || west.contents("SW") != furnished || len(east.Regions()) != 1 {
		t.Errorf("back again it is %+v with %s", listed, west.contents("SW"))
	}
}

func TestARefusedDrainLeavesTheRegionRunning(t *testing.T) {
	west, east := twoHosts(t)
	west.furnish()
	for to, want := range map[string]string{"nowhere": "0 live hosts", west.id(): "already"} {
		if _, err := hosting.Drain(t.Context(), west.Host, "SW", to); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("to %s: %v", to, err)
		}
	}
	// It takes the assets, and then has nowhere to put the file.
	regions := filepath.Join(east.config.Data, "regions")
	west.must(os.Rename(regions, regions+"-away"))
	_, err := hosting.Drain(t.Context(), west.Host, "SW", east.id())
	west.must(os.Rename(regions+"-away", regions))
	if err == nil || !strings.Contains(err.Error(), "was not drained") || west.contents("SW") != furnished {
		t.Errorf("%v, and it has %s", err, west.contents("SW"))
	}
	west.restart()
	if east.restart(); west.contents("SW") != furnished || len(east.Regions()) != 1 {
		t.Errorf("after a restart it has %s", west.contents("SW"))
	}
}

// Both hosts die with a whole copy, just before either claims it.
func TestOfTwoContestedCopiesOnlyTheFirstToStartIsKept(t *testing.T) {
	for _, eastFirst := range []bool{false, true} {
		west, east := twoHosts(t)
		west.must(west.Delete(t.Context(), "SW"))
		west.config.Layout = nil
		info, err := west.Create(t.Context(), host.NewRegion{Name: "Moot"})
		west.must(err, hosting.Node(west.Host).Release(t.Context(), info.ID), west.Close(), east.Close())
		file := filepath.Join("regions", info.ID.String()+".db")
		content, err := os.ReadFile(filepath.Join(west.config.Data, file))
		west.must(err, os.WriteFile(filepath.Join(east.config.Data, file), content, 0o600))
		order := []*warehouse{west, east}
		for _, w := range order {
			folder, err := store.Open(w.config.Data)
			w.must(err)
			w.must(folder.Put([]store.RegionRecord{{ID: info.ID, Name: "Moot", SizeX: 256, SizeY: 256, CellX: info.Cell[0]}},
				store.Value{Space: "epoch", Key: info.ID.String(), Data: "2"}, store.Value{Space: "contested", Key: info.ID.String(), Data: "1"}), folder.Close())
		}
		if _, err := host.Open(t.Context(), host.Config{Data: west.config.Data}); err == nil || !strings.Contains(err.Error(), "start with --nats") {
			t.Errorf("away from its grid: %v", err)
		}
		if eastFirst {
			slices.Reverse(order)
		}
		for i, w := range order {
			w.restart()
			_, err := w.Info("Moot")
			if _, missing := os.Stat(filepath.Join(w.config.Data, file)); (err == nil) != (i == 0) || (missing == nil) != (i == 0) {
				t.Errorf("host %d to start: %v, %v", i+1, err, missing)
			}
		}
	}
}

func TestContentIsCopiedAndMovedToAnotherHost(t *testing.T) {
	west, east := twoHosts(t)
	crate := west.furnish()
	west.Begin()
	east.Begin()
	send := func(request hosting.CopyRequest, want string) {
		t.Helper()
		result, err := hosting.Copy(t.Context(), west.Host, "SW", request)
		west.must(err)
		if got := fmt.Sprint(result.Objects, " ", east.contents(request.To)); got != want {
			t.Errorf("%+v gives %s, want %s", request, got, want)
		}
	}
	if _, err := hosting.Copy(t.Context(), west.Host, "SW", hosting.CopyRequest{To: "Twin"}); err == nil || !strings.Contains(err.Error(), "name its host") {
		t.Errorf("to no region: %v", err)
	}
	send(hosting.CopyRequest{To: "Twin", Host: east.id()}, "4 "+furnished)
	if east.place(crate) != "" || west.contents("SW") != furnished {
		t.Errorf("the copy has the crate's id, or the original has %s", west.contents("SW"))
	}
	send(hosting.CopyRequest{To: "SE", Move: true, Land: true}, "3 [crate lid stored] hill 33 asset true")
	if got := west.contents("SW"); east.place(crate) != "SE" || !strings.HasPrefix(got, "[resident]") {
		t.Errorf("the crate is in %q, and %s is left", east.place(crate), got)
	}
}

func TestARegionThatWasDrainedAndDeletedStillAnswersForWhatItAccepted(t *testing.T) {
	west, east := twoHosts(t)
	fair, err := west.Create(t.Context(), host.NewRegion{Name: "Fair"})
	home, node := west.Regions()[0].ID, hosting.Node(west.Host).ID()
	west.must(err, west.Close())
	var crate uuid.UUID
	west.byHand(home, fair.ID, func(from, to *region.Scene) error {
		o := stock(from, "box", "crate", region.Object{})
		_, err := o.Dispatch(region.Destination{Region: fair.ID, Host: node})
		crate = o.ID()
		to.Admit(from.Outbox(fair.ID, 1), 0)
		return err
	})
	sender := filepath.Join(west.config.Data, "regions", home.String()+".db")
	unsettled, err := os.ReadFile(sender)
	west.must(err)
	west.restart()
	west.until("it is settled", func() bool { return west.place(crate) == "Fair" })
	_, err = hosting.Drain(t.Context(), west.Host, "Fair", east.id())
	west.must(err, east.Move(t.Context(), crate, region.RestorePoint{Instance: "SE"}, false), east.Delete(t.Context(), "Fair"), west.Close())
	west.must(os.WriteFile(sender, unsettled, 0o600)) // as if the verdict had never come
	west.restart()
	west.until("it is only where it went", func() bool { return west.place(crate)+east.place(crate) == "SE" })
}
