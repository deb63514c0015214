package socket

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/region"
)

var alice, bob = uuid.UUID{1}, uuid.UUID{2}

func TestEachMirrorEqualsItsViewOnceMotionStops(t *testing.T) {
	g := newRig(t, Config{})
	g.do(g.west, demo.Build)
	var avatars []region.Object
	var clients []*client.Client
	for i := range 6 {
		avatars = append(avatars, g.add(g.west, region.AvatarTemplate, mgl32.Vec3{30 + 35*float32(i), 60, 60}))
		clients = append(clients, g.join(token("visitor", alice, avatars[i].ID()), client.Options{}))
		g.ok(clients[i].Steer(g.ctx, client.Steer{Direction: mgl32.Vec2{0, 1}, Gait: "fly"}))
	}
	for i, c := range clients {
		g.ok(c.Await(g.ctx, func(w *client.World) bool {
			me, r := w.Find(avatars[i].ID())
			if me == nil {
				return false
			}
			at, _ := r.Pose(me, time.Now())
			return at[1] > 75
		}))
		g.ok(c.Steer(g.ctx, client.Steer{}))
	}
	g.do(g.west, func(s *region.Scene) error {
		for o := range s.Objects(0) {
			o.Freeze()
		}
		return nil
	})
	for i, c := range clients {
		g.until("a mirror to equal its view", func() bool {
			want, got := map[uuid.UUID]string{}, map[uuid.UUID]string{}
			g.do(g.west, func(s *region.Scene) error {
				for o := range s.Objects(0) {
					if avatars[i].Perceives(o) {
						want[o.ID()] = fmt.Sprint(o.Name(), len(o.Linkset().Parts), o.Position(), o.Rotation(), mgl32.Vec3{})
					}
				}
				return nil
			})
			c.View(func(w *client.World) {
				for r := range w.Regions() {
					for o := range r.Objects() {
						parts, _ := o.Parts()
						got[o.ID] = fmt.Sprint(o.Name, len(parts), o.Motion.Position, o.Motion.Rotation, o.Motion.Velocity)
					}
				}
			})
			return len(want) > 5 && maps.Equal(got, want)
		})
	}
}

func TestPrivateNamespacesReachOnlyTheOwner(t *testing.T) {
	g := newRig(t, Config{})
	avatar, safe := g.add(g.west, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}), g.add(g.west, region.BoxTemplate, mgl32.Vec3{55, 50, 22})
	g.set(avatar, region.Values{"secret": {"word": "swordfish of nobody"}})
	g.set(safe, region.Values{"world": {"owner": alice}, "secret": {"word": "swordfish 1"}})
	owner := g.join(token("visitor", alice, avatar.ID()), client.Options{})
	var others []*websocket.Conn
	for _, who := range []string{token("builder", bob, avatar.ID()), token("visitor", uuid.Nil, avatar.ID())} {
		others = append(others, g.dial(`{"token":"`+who+`"}`))
	}
	admin := g.dial(`{"token":"` + token("admin", bob, uuid.Nil) + `"}`)
	// Every byte is searched, up to the news of a public change.
	readUntil := func(ws *websocket.Conn, marker string) {
		for frame := []byte{}; !bytes.Contains(frame, []byte(marker)); {
			var err error
			_, frame, err = ws.Read(g.ctx)
			if g.ok(err); bytes.Contains(frame, []byte("swordfish")) {
				t.Fatalf("a secret is in %q", frame)
			}
		}
	}
	readUntil(admin, `"state"`)
	g.ok(admin.Write(g.ctx, websocket.MessageText, []byte(`{"camera":{"region":"west"}}`)))
	for _, word := range []string{"2", "3"} {
		g.set(safe, region.Values{"secret": {"word": "swordfish " + word}, "sound": {"playing": "bell " + word}})
		g.sees(owner, safe.ID(), func(o *client.Object, _ *client.Region) bool {
			return o.Private["secret"]["word"] == "swordfish "+word && o.Public["sound"]["playing"] == "bell "+word
		})
		for _, ws := range append(others, admin) {
			readUntil(ws, "bell "+word)
		}
	}
	g.set(safe, region.Values{"world": {"owner": uuid.UUID{3}}})
	g.sees(owner, safe.ID(), func(o *client.Object, _ *client.Region) bool { return o.Owner != alice && len(o.Private) == 0 })
	_, err := owner.Login(g.ctx, token("visitor", uuid.UUID{3}, avatar.ID()))
	g.ok(err)
	g.sees(owner, safe.ID(), func(o *client.Object, _ *client.Region) bool { return len(o.Private) == 1 })
}

func TestTheViewFollowsItsAvatarBetweenRegions(t *testing.T) {
	g := newRig(t, Config{})
	avatar, tree := g.add(g.west, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}), g.add(g.east, region.BoxTemplate, mgl32.Vec3{55, 50, 22})
	c := g.join(token("visitor", alice, avatar.ID()), client.Options{})
	holds := func(want string) {
		t.Helper()
		g.ok(c.Await(g.ctx, func(w *client.World) bool {
			var got []string
			for r := range w.Regions() {
				got = append(got, fmt.Sprint(r.Name, r.Cell, r.Len()))
			}
			return strings.Join(got, ", ") == want
		}))
	}
	holds("West[0 0] 1")
	g.do(g.west, func(*region.Scene) error { return avatar.Despawn() })
	holds("")
	g.do(g.west, func(*region.Scene) error { return avatar.Spawn() })
	holds("West[0 0] 1")
	g.ok(g.host.Move(g.ctx, avatar.ID(), region.RestorePoint{Instance: "East", Position: mgl32.Vec3{50, 50, 22}}, false))
	holds("East[4 0] 2")
	g.sees(c, tree.ID(), nil)
	_, err := c.Login(g.ctx, token("visitor", alice, uuid.Nil))
	g.ok(err)
	holds("")
}

func TestOnlyAnAdminHasACamera(t *testing.T) {
	g := newRig(t, Config{})
	avatar, far := g.add(g.west, region.AvatarTemplate, mgl32.Vec3{5, 5, 22}), g.add(g.east, region.BoxTemplate, mgl32.Vec3{250, 250, 3000})
	refusals := make(chan string, 10)
	c := g.join(token("builder", alice, avatar.ID()), client.Options{OnMessage: func(m client.Message) { refusals <- m.Text }})
	refused := func(want string) {
		t.Helper()
		if got := <-refusals; !strings.Contains(got, want) {
			t.Fatalf("the refusal is %q, want %q", got, want)
		}
		g.ok(c.Await(g.ctx, func(w *client.World) bool {
			me, _ := w.Find(avatar.ID())
			return me != nil && len(slices.Collect(w.Regions())) == 1
		}))
	}
	become := func(role string) {
		_, err := c.Login(g.ctx, token(role, alice, avatar.ID()))
		g.ok(err)
	}
	g.ok(c.Aim(g.ctx, &client.Camera{Region: "East"}))
	refused("only an admin")
	become("admin")
	g.ok(c.Aim(g.ctx, &client.Camera{Region: "Nowhere"}))
	refused(`no region "Nowhere"`)
	g.ok(c.Aim(g.ctx, &client.Camera{Region: "East", Radius: -1}))
	refused("radius")
	for _, stop := range []func() string{
		func() string { become("visitor"); become("visitor"); return "only an admin" },
		func() string { g.ok(g.host.Delete(g.ctx, "East")); return "closed" },
	} {
		become("admin")
		g.ok(c.Aim(g.ctx, &client.Camera{Region: "East"}))
		g.sees(c, far.ID(), nil)
		refused(stop())
	}
	if g.stirred.Load() == 0 {
		t.Error("the sessions would take a camera's connection for idle")
	}
}

func TestAPausedRegionCanBeViewedAndEdited(t *testing.T) {
	g := newRig(t, Config{})
	box := g.add(g.west, region.BoxTemplate, mgl32.Vec3{5, 5, 22})
	g.west.Pause()
	c := g.join(token("admin", alice, uuid.Nil), client.Options{})
	g.ok(c.Aim(g.ctx, &client.Camera{Region: "West"}))
	g.sees(c, box.ID(), func(_ *client.Object, r *client.Region) bool { return r.Paused })
	g.set(box, region.Values{"world": {"position": mgl32.Vec3{9, 9, 30}, "label": "Moved"}})
	g.sees(c, box.ID(), func(o *client.Object, _ *client.Region) bool { return o.Label == "Moved" && o.Motion.Position[2] == 30 })
	g.sees(c, g.add(g.west, region.BoxTemplate, mgl32.Vec3{5, 5, 22}).ID(), nil)
}

// churn has boxes in a row jump in every beat until it is stopped.
func (g *rig) churn(count int) (boxes []region.Object, stop func() (lastBeat uint32)) {
	for i := range count {
		boxes = append(boxes, g.add(g.west, region.BoxTemplate, mgl32.Vec3{50 + 60*float32(i)/float32(count), 55, 30}))
	}
	var cancel func()
	var last uint32
	g.do(g.west, func(s *region.Scene) error {
		cancel = s.OnHeartbeat(func(s *region.Scene) {
			last = uint32(s.Tick())
			for _, box := range boxes {
				_ = box.SetPosition(box.Position().Vec2().Vec3(30 + float32(s.Tick()%10)))
			}
		})
		return nil
	})
	return boxes, func() uint32 {
		g.do(g.west, func(*region.Scene) error { cancel(); return nil })
		return last
	}
}

func (g *rig) tick() (tick uint32) {
	g.do(g.west, func(s *region.Scene) error { tick = uint32(s.Tick()); return nil })
	return tick
}

func TestAByteBudgetStarvesNothing(t *testing.T) {
	const rate = 40_000 // about twenty updates a beat
	g := newRig(t, Config{Rate: rate})
	boxes, _ := g.churn(100)
	avatar, first := g.add(g.west, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}), g.tick()
	c := g.join(token("visitor", alice, avatar.ID()), client.Options{})
	g.sees(c, avatar.ID(), func(_ *client.Object, r *client.Region) bool { return r.Loaded && !r.Settled && r.Len() == 101 })
	for range 3 {
		since := g.tick()
		for _, box := range boxes {
			g.sees(c, box.ID(), func(o *client.Object, _ *client.Region) bool { return o.Motion.Tick > since })
		}
	}
	if sent, allowed := c.Traffic().Bytes, int64(g.tick()-first+2)*rate/50; sent > allowed {
		t.Errorf("%d bytes were sent, and %d allowed", sent, allowed)
	}
}

func TestASlowClientGetsMergedUpdates(t *testing.T) {
	g := newRig(t, Config{Rate: 10 << 20, Patience: time.Hour})
	boxes, stop := g.churn(2000)
	c := g.join(token("visitor", alice, g.add(g.west, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}).ID()), client.Options{})
	peer := (<-g.links).(*connection)
	g.sees(c, boxes[0].ID(), nil)
	var last uint32
	c.View(func(*client.World) { // which stops it reading
		// The socket has room for a few of these frames of 70 KB.
		since := g.tick()
		g.until("a hundred beats", func() bool { return g.tick() > since+100 })
		peer.mutex.Lock()
		if len(peer.outbox) > 1 {
			t.Errorf("%d frames are waiting", len(peer.outbox))
		}
		peer.mutex.Unlock()
		last = stop()
	})
	for _, box := range boxes {
		g.sees(c, box.ID(), func(o *client.Object, _ *client.Region) bool { return o.Motion.Tick == last })
	}
	if frames := c.Traffic().Frames; frames > int64(last)-30 {
		t.Errorf("%d frames came for %d beats", frames, last)
	}
}

func TestAClientThatStaysBehindIsDroppedAndOthersAreNot(t *testing.T) {
	g := newRig(t, Config{Rate: 10 << 20, Patience: 2 * time.Second})
	boxes, _ := g.churn(1000)
	who := token("visitor", alice, g.add(g.west, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}).ID())
	quick, slow := g.join(token("visitor", alice, g.add(g.east, region.AvatarTemplate, mgl32.Vec3{50, 50, 22}).ID()), client.Options{}), g.join(who, client.Options{})
	g.sees(slow, boxes[0].ID(), nil)
	slow.View(func(*client.World) { <-g.ended })
	if <-slow.Done(); !strings.Contains(slow.Err().Error(), "too slow") {
		t.Errorf("it ended with: %v", slow.Err())
	}
	_, err := quick.Command(g.ctx, "still here")
	g.ok(err)
}

// The hardest case for a camera: every prim is an object of its own.
func BenchmarkFirstViewOf100000Prims(b *testing.B) {
	const prims = 100_000
	g := newRigAt(b, Config{}, region.DefaultHz)
	g.do(g.west, func(s *region.Scene) (err error) {
		for i := 0; i < prims && err == nil; i++ {
			_, err = s.Add(linkset.New(s.NewID(), mgl32.Vec3{float32(i % 250), float32(i / 250 % 250), float32(30 + i%7)}, linkset.Sphere(1)), false)
		}
		return err
	})
	settled := g.tick() + 3
	g.until("the region to index them", func() bool { return g.tick() > settled })
	var longest time.Duration
	g.do(g.west, func(s *region.Scene) error {
		s.OnBeat(func(beat *region.Beat) { longest = max(longest, beat.Duration) })
		return nil
	})
	c := g.join(token("admin", alice, uuid.Nil), client.Options{})
	for b.Loop() {
		g.ok(c.Aim(g.ctx, &client.Camera{Region: "West"}))
		g.ok(c.Await(g.ctx, func(w *client.World) bool {
			return slices.ContainsFunc(slices.Collect(w.Regions()), func(r *client.Region) bool { return r.Loaded && r.Len() == prims })
		}))
		b.StopTimer()
		g.ok(c.Aim(g.ctx, nil))
		gone := g.tick() + 3
		g.until("the view to close", func() bool { return g.tick() > gone })
		b.StartTimer()
	}
	g.do(g.west, func(*region.Scene) error { b.ReportMetric(1000*longest.Seconds(), "ms/longest-beat"); return nil })
}
