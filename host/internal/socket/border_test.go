package socket

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/formats/stream"
	"github.com/heartland-sim/heartland/host/client"
	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

const borderHz = 25

var quarters = []hosting.Placement{{Name: "SW"}, {Name: "NE", CellX: 1, CellY: 1}, {Name: "SE", CellX: 1}, {Name: "NW", CellY: 1}}

// square is a 2×2 grid. With two hosts, each side is a border between them. Clients connect to near, which has SW.
type square struct {
	*rig
	far *rig
}

func newSquare(t *testing.T, config Config, hosts int) square {
	if hosts == 1 {
		g := startHost(t, config, borderHz, grid.Config{}, quarters...)
		return square{rig: g, far: g}
	}
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if nats.Start(); !nats.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	joined := grid.Config{URL: nats.ClientURL(), Lease: time.Minute}
	q := square{startHost(t, config, borderHz, joined, quarters[:2]...), startHost(t, config, borderHz, joined, quarters[2:]...)}
	q.until("the hosts to meet", func() bool {
		d := hosting.Node(q.host).Directory()
		r, _ := d.Named("NW")
		return d.Open(r)
	})
	return q
}

func onOneHostAndTwo(t *testing.T, config Config, test func(*testing.T, square)) {
	t.Parallel()
	for hosts := 1; hosts <= 2; hosts++ {
		t.Run(fmt.Sprint(hosts, " hosts"), func(t *testing.T) { t.Parallel(); test(t, newSquare(t, config, hosts)) })
	}
}

// regionAt takes a point on the grid, and returns it in its region.
func (q square) regionAt(at mgl32.Vec3) (*region.Region, mgl32.Vec3) {
	x, y := int(at[0])/256, int(at[1])/256
	name := quarters[slices.IndexFunc(quarters, func(p hosting.Placement) bool { return p.CellX == x && p.CellY == y })].Name
	if at = at.Sub(mgl32.Vec3{256 * float32(x), 256 * float32(y)}); x != y {
		return q.far.region(name), at
	}
	return q.region(name), at
}

func (q square) put(template string, at mgl32.Vec3) uuid.UUID {
	r, at := q.regionAt(at)
	return q.add(r, template, at).ID()
}

// with reaches an object at either host.
func (q square) with(id uuid.UUID, action func(region.Object) error) {
	q.t.Helper()
	q.until("an object to be reached", func() bool {
		return q.host.WithObject(q.ctx, id, hosting.Writing, action) == nil || q.far.host.WithObject(q.ctx, id, hosting.Writing, action) == nil
	})
}

func (q square) push(id uuid.UUID, velocity mgl32.Vec3) {
	q.with(id, func(o region.Object) error { return o.SetVelocity(velocity) })
}

// onlooker mirrors a connection, and checks after every frame.
type onlooker struct {
	q     square
	mutex sync.Mutex
	world client.World
	// resets counts by region.
	resets map[uuid.UUID]int
	bytes  int
	// kept is what must be in the mirror just once, and where it last was.
	kept map[uuid.UUID]*trace
}

type trace struct {
	at      [3]float64
	region  uuid.UUID
	crossed int
	// worst is the longest jump at a change of region, in metres.
	worst float64
}

func (q square) onlooker(avatar uuid.UUID) *onlooker {
	l := &onlooker{q: q, resets: map[uuid.UUID]int{}, kept: map[uuid.UUID]*trace{}}
	ws, done := q.dial(`{"token":"`+token("visitor", alice, avatar)+`"}`), make(chan struct{})
	q.t.Cleanup(func() { l.keep(); _ = ws.CloseNow(); <-done })
	go func() {
		defer close(done)
		for {
			kind, frame, err := ws.Read(q.ctx)
			if err != nil {
				return
			} else if kind == websocket.MessageBinary {
				l.check(frame)
			}
		}
	}()
	return l
}

func (l *onlooker) check(frame []byte) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	for id, was := range l.kept {
		if o, r := l.world.Find(id); o != nil {
			was.at, _ = r.GridPose(o, now)
			was.region = r.ID
		}
	}
	if _, err := l.world.Apply(frame, now); err != nil {
		l.q.t.Error(err)
	}
	header, _, _ := stream.ReadHeader(frame)
	if l.bytes += len(frame); header.Flags&stream.Reset != 0 {
		l.resets[header.Region]++
	}
	listed := map[uuid.UUID]int{}
	for o, r := range l.world.Objects() {
		listed[o.ID]++
		if was := l.kept[o.ID]; was != nil && was.region != r.ID {
			at, _ := r.GridPose(o, now)
			was.crossed, was.worst = was.crossed+1, max(was.worst, math.Hypot(at[0]-was.at[0], at[1]-was.at[1]))
		}
	}
	for id := range l.kept {
		if listed[id] != 1 {
			l.q.t.Errorf("after a frame, the mirror has %s %d times", id, listed[id])
			delete(l.kept, id)
		}
	}
}

// keep waits for some objects, which must stay from then on.
func (l *onlooker) keep(ids ...uuid.UUID) {
	l.until("objects to come into view", func() bool {
		if slices.ContainsFunc(ids, func(id uuid.UUID) bool { return l.copies(id) == 0 }) {
			return false
		}
		clear(l.kept)
		for _, id := range ids {
			l.kept[id] = new(trace)
		}
		return true
	})
}

func (l *onlooker) until(what string, condition func() bool) {
	l.q.t.Helper()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for !condition() {
		l.mutex.Unlock()
		time.Sleep(5 * time.Millisecond)
		if l.mutex.Lock(); l.q.ctx.Err() != nil {
			l.q.t.Fatalf("still waiting for %s, with %q", what, l.regions())
		}
	}
}

func (l *onlooker) copies(id uuid.UUID) (count int) {
	for r := range l.world.Regions() {
		for o := range r.Objects() {
			if o.ID == id {
				count++
			}
		}
	}
	return count
}

func (l *onlooker) regions() string {
	var names []string
	for r := range l.world.Regions() {
		if r.Loaded {
			names = append(names, r.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (l *onlooker) has(regions string) {
	l.q.t.Helper()
	l.until(regions, func() bool { return l.regions() == regions })
}

func (l *onlooker) findsIn(id uuid.UUID, name string) {
	l.q.t.Helper()
	l.until("an object to be only in "+name, func() bool { _, r := l.world.Find(id); return l.copies(id) == 1 && r.Name == name })
}

func TestWhatCrossesIsInTheMirrorOnceAfterEveryFrame(t *testing.T) {
	onOneHostAndTwo(t, Config{}, func(t *testing.T, q square) {
		const speed = 6
		avatar := q.put(region.AvatarTemplate, mgl32.Vec3{250, 250, 22})
		q.with(avatar, func(o region.Object) error { _, err := o.Set(region.Values{"world": {"sight": 200}}); return err })
		l := q.onlooker(avatar)
		l.has("NE NW SE SW")
		// Each goes through the corner or close by it, in a direction and at a height of its own.
		boxes, ways := make([]uuid.UUID, 40), make([]mgl32.Vec3, 40)
		for i := range boxes {
			sine, cosine := math.Sincos(math.Pi/8 + float64(i)*math.Pi/8)
			ways[i] = mgl32.Vec3{float32(cosine), float32(sine)}
			boxes[i] = q.put(region.BoxTemplate, mgl32.Vec3{256.1 + float32(i%3), 256.1, 30 + 2*float32(i)}.Sub(ways[i].Mul(3+float32(i%5))))
		}
		l.keep(boxes...)
		for _, sign := range []float32{1, -1} {
			for i, box := range boxes {
				q.push(box, ways[i].Mul(sign*speed))
			}
			for i, box := range boxes {
				l.until("a box to pass the corner", func() bool {
					o, r := l.world.Find(box)
					if o == nil {
						t.FailNow()
					}
					at, _ := r.GridPose(o, r.Received)
					return sign*ways[i].Dot(mgl32.Vec3{float32(at[0]) - 256, float32(at[1]) - 256}) > 5 && l.copies(box) == 1
				})
				q.push(box, mgl32.Vec3{})
			}
		}
		l.until("the tally", func() bool {
			var crossed int
			var jumps []float64
			for _, trace := range l.kept {
				crossed, jumps = crossed+trace.crossed, append(jumps, trace.worst)
			}
			slices.Sort(jumps)
			t.Logf("%d crossings; each box's longest jump has a median of %.2f m, and is at most %.2f m", crossed, jumps[len(jumps)/2], jumps[len(jumps)-1])
			// A loaded machine adds to a jump, but never as much as a wrong offset.
			if crossed < 2*len(boxes) || jumps[len(jumps)-1] > 100 {
				t.Errorf("%d crossings were seen, with jumps of %v", crossed, jumps)
			}
			return true
		})
	})
}

func TestAnAvatarKeepsItsWorldAsItCrosses(t *testing.T) {
	onOneHostAndTwo(t, Config{}, func(t *testing.T, q square) {
		avatar := q.put(region.AvatarTemplate, mgl32.Vec3{253, 100, 22})
		behind, ahead := q.put(region.BoxTemplate, mgl32.Vec3{230, 110, 22}), q.put(region.BoxTemplate, mgl32.Vec3{290, 110, 22})
		l := q.onlooker(avatar)
		l.keep(avatar, behind, ahead)
		for _, leg := range []struct {
			east float32
			to   string
		}{{1, "SE"}, {-1, "SW"}, {1, "SE"}} {
			q.with(avatar, func(o region.Object) error { return o.Intend(region.Intent{Direction: mgl32.Vec2{leg.east, 0}}) })
			l.findsIn(avatar, leg.to)
		}
		q.with(avatar, func(o region.Object) error { return o.Intend(region.Intent{}) })
		l.until("the tally", func() bool {
			for id, count := range l.resets {
				if count != 1 {
					t.Errorf("region %s was loaded %d times", id, count)
				}
			}
			return true
		})
		l.keep(avatar)
		q.with(avatar, func(o region.Object) error { return o.SetPosition(mgl32.Vec3{128, 128, 22}) })
		l.has("SE")
	})
}

func TestANeighboursViewKeepsThePerceptionContract(t *testing.T) {
	onOneHostAndTwo(t, Config{}, func(_ *testing.T, q square) {
		const sight = 40
		avatar, posts := q.put(region.AvatarTemplate, mgl32.Vec3{128, 128, 22}), map[uuid.UUID]mgl32.Vec3{}
		q.with(avatar, func(o region.Object) error { _, err := o.Set(region.Values{"world": {"sight": sight}}); return err })
		for i := range 400 {
			at := mgl32.Vec3{200 + 7*float32(i%20), 170 + 7*float32(i/20), 25}
			posts[q.put(region.BoxTemplate, at)] = at
		}
		l := q.onlooker(avatar)
		// A neighbour opens within 53 m and closes beyond 66 m.
		for _, stop := range []struct {
			x, y    float32
			regions string
		}{{196, 128, "SW"}, {250, 180, "SE SW"}, {250, 250, "NE NW SE SW"}, {196, 180, "SE SW"}, {185, 180, "SW"}, {196, 180, "SW"}} {
			eye := mgl32.Vec3{stop.x, stop.y, 22}
			q.with(avatar, func(o region.Object) error { return o.SetPosition(eye) })
			l.until(fmt.Sprint("the view from ", stop), func() bool {
				me, _ := l.world.Find(avatar)
				kept := me != nil && me.Motion.Position.Sub(eye).Len() < 1 && l.regions() == stop.regions
				for id, at := range posts {
					o, _ := l.world.Find(id)
					distance := at.Sub(eye).Len()
					kept = kept && (o != nil || distance > sight) && (o == nil || distance < 1.25*sight+16+1)
				}
				return kept
			})
		}
	})
}

func TestWhatCrossesOutOfSightLeaves(t *testing.T) {
	t.Parallel()
	q := newSquare(t, Config{}, 1)
	avatar, box := q.put(region.AvatarTemplate, mgl32.Vec3{250, 100, 22}), q.put(region.BoxTemplate, mgl32.Vec3{255, 105, 30})
	east := q.region("SE")
	q.do(east, func(s *region.Scene) error {
		s.OnCrossing(func(c region.Crossing) { _ = c.Object.SetPosition(mgl32.Vec3{250, 100, 30}) })
		return nil
	})
	l := q.onlooker(avatar)
	l.has("SE SW")
	l.findsIn(box, "SW")
	q.push(box, mgl32.Vec3{3})
	l.until("the box to leave", func() bool { return l.copies(box) == 0 && east.Has(box) })
}

func TestTheViewsShareOneBudget(t *testing.T) {
	const rate = 20_000
	onOneHostAndTwo(t, Config{Rate: rate}, func(t *testing.T, q square) {
		var boxes []uuid.UUID
		for i := range 200 {
			boxes = append(boxes, q.put(region.BoxTemplate, mgl32.Vec3{250 + 12*float32(i%2), 250 + 12*float32(i/2%2), 30}))
		}
		regions := append(q.host.Loaded(), q.far.host.Loaded()...)
		for _, r := range regions[:4] {
			q.do(r, func(s *region.Scene) error {
				s.OnHeartbeat(func(s *region.Scene) {
					for o := range s.Objects(0) {
						if o.Template() == region.BoxTemplate {
							_ = o.SetPosition(o.Position().Vec2().Vec3(30 + float32(s.Tick()%10)))
						}
					}
				})
				return nil
			})
		}
		l := q.onlooker(q.put(region.AvatarTemplate, mgl32.Vec3{245, 245, 22}))
		l.keep(boxes...)
		// In beats, each region's own, so that a loaded machine changes nothing.
		start, first := map[uuid.UUID]uint32{}, -1
		l.until("a second of beats", func() bool {
			var most, least uint32 = 0, math.MaxUint32
			for r := range l.world.Regions() {
				if first < 0 {
					start[r.ID] = r.Tick
				}
				most, least = max(most, r.Tick-start[r.ID]), min(least, r.Tick-start[r.ID])
			}
			if first < 0 {
				first = l.bytes
			}
			if sent, allowed := l.bytes-first, int(most+2)*rate/borderHz; sent > allowed {
				t.Fatalf("%d bytes were sent, and %d allowed", sent, allowed)
			}
			return least > borderHz
		})
	})
}

func TestTheViewFollowsATeleportToAnotherHost(t *testing.T) {
	q := newSquare(t, Config{}, 2)
	_, err := q.far.host.Create(q.ctx, hosting.NewRegion{Name: "Cellar", Instance: true})
	q.ok(err)
	cellar := q.far.region("Cellar")
	avatar, safe := q.put(region.AvatarTemplate, mgl32.Vec3{128, 128, 22}), q.add(cellar, region.BoxTemplate, mgl32.Vec3{130, 128, 22})
	q.do(cellar, func(*region.Scene) error {
		_, err := safe.Set(region.Values{"world": {"owner": alice}, "secret": {"word": "swordfish"}})
		return err
	})
	l := q.onlooker(avatar)
	l.keep(avatar)
	send := func(to *region.Region, host *rig) {
		q.with(avatar, func(o region.Object) error {
			_, err := o.Dispatch(region.Destination{Region: to.ID(), Host: hosting.Node(host.host).ID(), Position: mgl32.Vec3{128, 128, 22}})
			return err
		})
		l.has(to.Name())
		l.findsIn(avatar, to.Name())
	}
	send(cellar, q.far)
	l.until("the owner's secret", func() bool { o, _ := l.world.Find(safe.ID()); return o != nil && len(o.Private) == 1 })
	send(q.far.region("NW"), q.far)
	q.onlooker(avatar).has("NW")
	send(q.region("SW"), q.rig)
	q.until("the relays to end", func() bool { return q.far.server.config.Views.Serving() == 0 })
}

func TestACameraAtAnotherHost(t *testing.T) {
	t.Parallel()
	q := newSquare(t, Config{}, 2)
	box := q.put(region.BoxTemplate, mgl32.Vec3{300, 50, 22})
	refusals := make(chan string, 10)
	c := q.join(token("admin", alice, uuid.Nil), client.Options{OnMessage: func(m client.Message) { refusals <- m.Text }})
	refused := func(want string) {
		t.Helper()
		if got := <-refusals; !strings.Contains(got, want) {
			t.Fatalf("the refusal is %q, want %q", got, want)
		}
	}
	q.ok(c.Aim(q.ctx, &client.Camera{Region: "SE", Radius: -1}))
	refused("radius")
	q.ok(c.Aim(q.ctx, &client.Camera{Region: "Nowhere"}))
	refused(`no region "Nowhere"`)
	q.ok(c.Aim(q.ctx, &client.Camera{Region: "se"}))
	q.sees(c, box, nil)

	// Neither end hears any more of the other, as when that has died.
	views := q.far.server.config.Views
	if views.Serving() != 1 {
		t.Errorf("%d views are relayed", views.Serving())
	}
	hosting.Node(q.far.host).Conn().Close()
	refused("does not answer")
	q.until("the relay to end", func() bool { return views.Serving() == 0 })
}

func TestARelayEndsWhenTheConnectionsHostDies(t *testing.T) {
	t.Parallel()
	q := newSquare(t, Config{}, 2)
	l := q.onlooker(q.put(region.AvatarTemplate, mgl32.Vec3{250, 100, 22}))
	l.has("SE SW")
	hosting.Node(q.host).Conn().Close()
	l.has("SW")
	q.until("the relay to end", func() bool { return q.far.server.config.Views.Serving() == 0 })
}

func TestASlowClientGetsMergedUpdatesThroughARelay(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes megabytes to fill a socket")
	}
	q := newSquare(t, Config{Patience: time.Hour}, 2)
	q.far.west = q.far.region("SE")
	boxes, stop := q.far.churn(5000)
	c := q.join(token("admin", alice, uuid.Nil), client.Options{})
	q.ok(c.Aim(q.ctx, &client.Camera{Region: "SE"}))
	q.sees(c, boxes[0].ID(), nil)
	var last uint32
	c.View(func(*client.World) { // which stops it reading
		since := q.far.tick()
		q.until("seventy beats", func() bool { return q.far.tick() > since+70 })
		last = stop()
	})
	for _, box := range boxes {
		q.sees(c, box.ID(), func(o *client.Object, _ *client.Region) bool { return o.Motion.Tick == last })
	}
	if frames := c.Traffic().Frames; frames > int64(last)-20 {
		t.Errorf("%d frames came for %d beats", frames, last)
	}
}
