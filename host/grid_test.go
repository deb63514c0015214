package host_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

var quarters = []hosting.Placement{{Name: "SW"}, {Name: "SE", CellX: 1}, {Name: "NW", CellY: 1}, {Name: "NE", CellX: 1, CellY: 1}}

func openGrid(t *testing.T, config host.Config) *warehouse {
	config.Definitions, config.Region.Workers = []region.Definition{purse}, 1
	config.Region.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	w := &warehouse{t: t, config: config}
	w.restart()
	t.Cleanup(func() { w.must(w.Close()) })
	return w
}

func startNATS(t *testing.T) string {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	return s.ClientURL()
}

// twoHosts have the regions SW and SE, and have heard of each other.
func twoHosts(t *testing.T) (west, east *warehouse) {
	joined := grid.Config{URL: startNATS(t), Lease: time.Minute}
	west = openGrid(t, host.Config{Data: t.TempDir(), Grid: joined, Layout: quarters[:1], Region: region.Config{Hz: 50}})
	east = openGrid(t, host.Config{Data: t.TempDir(), Grid: joined, Layout: quarters[1:2], Region: region.Config{Hz: 50}})
	west.until("the hosts have met", func() bool {
		d := hosting.Node(west.Host).Directory()
		r, _ := d.Named("SE")
		return d.Open(r)
	})
	return west, east
}

func (w *warehouse) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("never: %s", what)
		}
	}
}

func (w *warehouse) place(id uuid.UUID) (name string) {
	for _, r := range w.Loaded() {
		if r.Has(id) {
			name += r.Name()
		}
	}
	return name
}

// rollEverywhere sends a ball over each edge and corner of the quarters in each direction, and a
// ridden cart over the middle. It returns the regions' hashes.
func rollEverywhere(t *testing.T, data string) (hashes []uint64) {
	w := openGrid(t, host.Config{Data: data, Layout: quarters, Run: region.RunOptions{Ticks: 22, Fast: true}})
	type roll struct {
		id       uuid.UUID
		to       string
		velocity mgl32.Vec3
	}
	var rolls []roll
	var cart, rider uuid.UUID
	for i, from := range quarters {
		for j, to := range quarters {
			if i == j {
				continue
			}
			way := mgl32.Vec3{float32(to.CellX - from.CellX), float32(to.CellY - from.CellY)}
			ball := linkset.New(uuid.UUID{byte(i + 1), byte(j)}, mgl32.Vec3{100 + 20*float32(i), 100 + 20*float32(i), 21.5}, linkset.Sphere(1))
			for axis, sign := range way[:2] {
				if sign != 0 {
					ball.Position[axis] = 128 + 126*sign
				}
			}
			if way[0] != 0 && way[1] != 0 { // one above another, since all pass through one point
				ball.Position[2], ball.Buoyancy = 30+5*float32(i), 1
			}
			ball.Flags, ball.Velocity = linkset.FlagPhysical, way.Mul(8)
			ball.AngularVelocity = mgl32.Vec3{0, 0, 1}.Cross(ball.Velocity).Mul(2)
			rolls = append(rolls, roll{ball.ID, to.Name, ball.Velocity})
			w.in(from.Name, func(s *region.Scene) error {
				s.OnCrossing(func(c region.Crossing) {
					if c.Kind == region.Arrived && c.Lead {
						left := c.Object.Velocity()
						if want := c.Shift.Mul(-8.0 / 256); c.Object.ID() != cart && (left.Sub(want).Len() > 0.2*want.Len() || left.Normalize().Dot(want.Normalize()) < 0.999) {
							t.Errorf("a ball arrives going %v, want about %v", left, want)
						}
					}
				})
				_, err := s.Add(ball, true)
				return err
			})
		}
	}
	w.in("SW", func(s *region.Scene) error {
		seat, avatar := stock(s, "box", "cart", region.Object{}), stock(s, "avatar", "rider", region.Object{})
		cart, rider = seat.ID(), avatar.ID()
		return errors.Join(seat.SetPosition(mgl32.Vec3{250, 246, 80}), seat.SetVelocity(mgl32.Vec3{11, 11, 0}), avatar.Sit(seat),
			avatar.Hold(stock(s, "box", "hat", region.Object{}), true))
	})
	w.Begin()
	w.Wait(t.Context())
	for _, roll := range rolls {
		w.must(w.WithObject(t.Context(), roll.id, 0, func(o region.Object) error {
			if place := w.place(roll.id); place != roll.to || o.Ownership() != 1 || o.Velocity().Normalize().Dot(roll.velocity.Normalize()) < 0.999 {
				return fmt.Errorf("a ball for %s is in %q at %v, going %v, after %d crossings", roll.to, place, o.Position(), o.Velocity(), o.Ownership())
			}
			return nil
		}))
	}
	w.in("NE", func(s *region.Scene) error {
		seat, avatar := s.Named("cart"), s.Named("rider")
		if seat.ID() != cart || avatar.ID() != rider || !slices.Equal(seat.Sitters(), []region.Object{avatar}) || s.Named("hat").Position() != avatar.Position() ||
			seat.Position().Sub(mgl32.Vec3{16, 12, 80}).Len() > 0.01 || avatar.Position().Sub(seat.Position()).Len() > 1 || seat.Ownership() != 2 {
			return fmt.Errorf("the cart is at %v with %v, and the rider at %v", seat.Position(), seat.Sitters(), avatar.Position())
		}
		return nil
	})
	for _, quarter := range quarters {
		w.in(quarter.Name, func(s *region.Scene) error { hashes = append(hashes, s.StateHash()); return nil })
	}
	return hashes
}

func TestBallsAndRidersCrossEveryEdgeAndRunsRepeat(t *testing.T) {
	for _, folder := range []func() string{t.TempDir, func() string { return "" }} {
		if first, second := rollEverywhere(t, folder()), rollEverywhere(t, folder()); !slices.Equal(first, second) {
			t.Errorf("the hashes were %x and then %x", first, second)
		}
	}
}

func TestALayoutMustAgreeWithWhatIsStored(t *testing.T) {
	w := openGrid(t, host.Config{Data: t.TempDir(), Layout: []hosting.Placement{{Name: "Big", CellX: 4, SizeX: 512, SizeY: 256, Hz: 20}}})
	if r := w.Loaded()[0]; r.Period() != 50*time.Millisecond || w.Regions()[0].Cell != [2]int{4, 0} || w.Regions()[0].Size != [2]int{512, 256} {
		t.Errorf("the region is %+v, with a period of %v", w.Regions(), r.Period())
	}
	w.must(w.Close())
	for want, p := range map[string]hosting.Placement{
		`a.toml:3: the stored region "Big" is at 4,0, not 5,0`:     {Name: "Big", CellX: 5, SizeX: 512},
		`a.toml:3: the stored region "Big" is 512 by 256 m, not 2`: {Name: "big", CellX: 4},
		`a.toml:3: region "New" at 5,0 overlaps "Big" at 4,0`:      {Name: "New", CellX: 5},
	} {
		p.Source = "a.toml:3"
		w.config.Layout = []hosting.Placement{p}
		if _, err := host.Open(t.Context(), w.config); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnArchiveOfManyRegionsBecomesAGrid(t *testing.T) {
	from, to := openGrid(t, host.Config{Layout: quarters}), openGrid(t, host.Config{Run: region.RunOptions{Ticks: 3, Fast: true}})
	var id uuid.UUID
	from.in("SE", func(s *region.Scene) error {
		o := stock(s, "box", "kite", region.Object{})
		id = o.ID()
		return errors.Join(o.SetPosition(mgl32.Vec3{0.5, 255.5, 50}), o.SetVelocity(mgl32.Vec3{-22, 22, 0}))
	})
	to.take(from.give("a.oar", host.ExportRequest{All: true}), host.ImportRequest{})
	to.Begin()
	if to.Wait(t.Context()); to.place(id) != "NW" {
		t.Errorf("it is in %q, among %+v", to.place(id), to.Regions())
	}
}

func TestLargeObjectsAndTheirAssetsCrossBetweenHosts(t *testing.T) {
	west, east := twoHosts(t)
	noise, texture, id := make([]byte, 3<<20), uuid.UUID{7}, uuid.UUID{1}
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	part := linkset.Box(mgl32.Vec3{1, 1, 1})
	details, err := part.Details()
	details.SoundID, details.Description = texture, fmt.Sprintf("%x", noise[:1500<<10])
	part.Cold = details.Record()
	path, from := filepath.Join(t.TempDir(), "a.hla"), &archive.Region{Name: "SW", SizeX: 256, SizeY: 256}
	writer, createErr := archive.Create(path, &archive.Manifest{Regions: []*archive.Region{from}}, archive.WriteOptions{})
	west.must(err, createErr)
	west.must(writer.Linkset(from, linkset.New(id, mgl32.Vec3{250, 9, 30}, part)),
		writer.Asset(archive.Asset{ID: texture, Type: 1, Size: int64(len(noise))}, bytes.NewReader(noise)), writer.Close())
	west.take(path, host.ImportRequest{})

	west.Begin()
	west.until("it has left", func() bool {
		_, err := west.Set(t.Context(), id, region.Values{"physics": {"velocity": mgl32.Vec3{50, 0, 0}}})
		return errors.Is(err, region.ErrNotFound)
	})
	east.restart()
	east.in("SE", func(s *region.Scene) error {
		o, err := s.Find(id)
		if err != nil || o.Linkset().Parts[0].Cold != part.Cold || o.Velocity()[0] != 50 {
			return fmt.Errorf("it has not come whole: %w", err)
		}
		_, content, err := s.Assets()(texture)
		if err != nil {
			return err
		}
		if got, err := io.ReadAll(content); !bytes.Equal(got, noise) {
			return fmt.Errorf("the asset has %d bytes: %w", len(got), err)
		}
		return nil
	})
}

func TestManyTeleportAtOnceToAnUnloadedInstanceOfAnotherHost(t *testing.T) {
	west, east := twoHosts(t)
	_, err := east.Create(t.Context(), host.NewRegion{Name: "Workroom", Instance: true, Persistent: true})
	west.must(err, east.Unload(t.Context(), "Workroom"))
	var players []uuid.UUID
	west.in("SW", func(s *region.Scene) error {
		for i := range 40 {
			players = append(players, stock(s, "avatar", fmt.Sprint("player ", i), region.Object{}).ID())
		}
		return s.Named("player 0").SetPersistent(false)
	})
	var moving sync.WaitGroup
	for _, id := range players {
		moving.Go(func() {
			if err := west.Move(t.Context(), id, region.RestorePoint{Instance: "workroom", Position: mgl32.Vec3{1, 2, 30}}, true); err != nil || east.place(id) != "Workroom" {
				t.Errorf("a player is in %q: %v", west.place(id)+east.place(id), err)
			}
		})
	}
	moving.Wait()
	if regions := hosting.Node(east.Host).Directory().Regions(); len(regions) != 2 {
		t.Errorf("the directory has %v", regions)
	}
	west.must(east.Delete(t.Context(), "Workroom"))
	west.in("SW", func(s *region.Scene) error {
		if guest := s.Named("player 0"); len(s.Players()) != len(players) || guest.Persistent() || guest.Position() != (mgl32.Vec3{200, 200, 22}) {
			return fmt.Errorf("%d players are back, and the guest is at %v", len(s.Players()), guest.Position())
		}
		return nil
	})
}

func TestDeletionIsAnnouncedToAnotherHostOnceItIsBack(t *testing.T) {
	west, east := twoHosts(t)
	var goes, stays uuid.UUID
	west.in("SW", func(s *region.Scene) error {
		a, b := stock(s, "box", "goes", region.Object{}), stock(s, "box", "stays", region.Object{})
		goes, stays = a.ID(), b.ID()
		return a.Relate("owes", b)
	})
	ties := func() (all []region.Relationship) {
		east.must(east.WithObject(t.Context(), goes, 0, func(o region.Object) error { all = o.Relationships(); return nil }))
		return all
	}
	west.must(west.Move(t.Context(), goes, region.RestorePoint{Instance: "SE"}, false))
	if got := ties(); !slices.Equal(got, []region.Relationship{{Kind: "owes", Other: property.Ref(stays)}}) {
		t.Fatalf("it has %v", got)
	}
	west.must(east.Close(), west.WithObject(t.Context(), stays, host.Writing, region.Object.ForceDelete))
	west.restart()
	east.restart()
	east.until("the relationship has ended", func() bool { return len(ties()) == 0 })
}

func TestWhatIsHeldForALostHostReturnsWhenItIsForgotten(t *testing.T) {
	west, east := twoHosts(t)
	lost, to := hosting.Node(east.Host).ID(), east.Regions()[0].ID
	west.must(east.Close())
	var id uuid.UUID
	west.in("SW", func(s *region.Scene) error {
		o := stock(s, "box", "crate", region.Object{})
		_, err := o.Set(region.Values{"purse": {"coins": 7}})
		_, unsent := o.Dispatch(region.Destination{Region: to, Host: lost})
		id = o.ID()
		return errors.Join(err, unsent)
	})
	west.restart()
	status := hosting.Status(t.Context(), west.Host).Regions
	if len(status[0].Held) != 1 || status[0].Held[0].Object != id || status[1].Health != "down" {
		t.Errorf("the regions are %+v", status)
	}
	copied := openGrid(t, host.Config{})
	copied.take(west.give("a.hla", host.ExportRequest{}), host.ImportRequest{})
	west.must(hosting.Node(west.Host).Forget(t.Context(), lost))
	for _, w := range []*warehouse{copied, west} {
		w.until("it takes a write", func() bool {
			was, err := w.Set(t.Context(), id, region.Values{"purse": {"coins": 8}})
			return err == nil && was["purse"]["coins"] == int64(7)
		})
	}
}

func TestADeletedRegionStillAnswersForWhatItAccepted(t *testing.T) {
	w := openGrid(t, host.Config{Data: t.TempDir(), Layout: quarters[:3]})
	ids, node := w.Regions(), hosting.Node(w.Host).ID()
	w.must(w.Close())
	// A sender that cannot take a verdict: its region is run here by hand, with no host.
	var player uuid.UUID
	w.byHand(ids[0].ID, ids[1].ID, func(from, to *region.Scene) error {
		o := stock(from, "avatar", "ann", region.Object{})
		_, err := o.Dispatch(region.Destination{Region: ids[1].ID, Host: node})
		player = o.ID()
		to.Admit(from.Outbox(ids[1].ID, 1), 0)
		return err
	})
	sender := filepath.Join(w.config.Data, "regions", ids[0].ID.String()+".db")
	unsettled, err := os.ReadFile(sender)
	w.must(err)
	w.config.Layout = nil
	w.restart()
	w.until("it is settled", func() bool { return w.place(player) == "SE" })
	w.must(w.Move(t.Context(), player, region.RestorePoint{Instance: "NW"}, false), w.Delete(t.Context(), "SE"), w.Close())
	w.must(os.WriteFile(sender, unsettled, 0o600)) // as if the verdict had never come
	w.restart()
	w.until("it is only where it went", func() bool { return w.place(player) == "NW" })
}

// byHand edits two regions of a closed host.
func (w *warehouse) byHand(a, b uuid.UUID, edit func(a, b *region.Scene) error) {
	folder, err := store.Open(w.config.Data)
	w.must(err)
	open := func(id uuid.UUID) *region.Region {
		db, err := folder.OpenRegion(id)
		w.must(err)
		r, err := region.New(region.Config{ID: id, Store: db, Workers: 1})
		w.must(err)
		return r
	}
	first, second := open(a), open(b)
	w.must(first.Edit(func(a *region.Scene) error {
		return second.Edit(func(b *region.Scene) error { return edit(a, b) })
	}), first.Close(), second.Close(), folder.Close())
}

func TestAnImportDoesNotReplaceWhatIsHeld(t *testing.T) {
	west, east := twoHosts(t)
	to := region.Destination{Region: east.Regions()[0].ID, Host: hosting.Node(east.Host).ID()}
	var id uuid.UUID
	west.in("SW", func(s *region.Scene) error { id = stock(s, "box", "crate", region.Object{}).ID(); return nil })
	backup := west.give("a.hla", host.ExportRequest{})
	west.must(east.Close(), west.WithObject(t.Context(), id, host.Writing, func(o region.Object) error { _, err := o.Dispatch(to); return err }))
	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := west.Import(brief, backup, host.ImportRequest{Replace: true}); err == nil {
		t.Error("the import did not wait for the verdict")
	}
	east.restart()
	west.until("it has gone", func() bool { return west.place(id) == "" })
	west.restart()
	if place := west.place(id) + east.place(id); place != "SE" {
		t.Errorf("it is in %q", place)
	}
}
