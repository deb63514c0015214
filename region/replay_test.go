package region_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems/collision"
)

// witnessState changes in place, and depends on every event and on their order.
type witnessState struct {
	Digest uint32
	Seen   map[string]int
	Hidden uint32 `heartland:",transient"`
	secret *string
}

func (w *witnessState) see(what string, detail any) {
	if w.Seen == nil {
		w.Seen = map[string]int{}
	}
	w.Seen[what]++
	w.Hidden++
	w.Digest = crc32.Update(w.Digest, crc32.IEEETable, fmt.Append(nil, what, detail, w.Hidden))
}

const witnessSecret = "correct horse battery staple"

var witness = &region.Behaviour[witnessState]{
	Name: "witness",
	Create: func(self region.Self, w *witnessState) {
		w.secret = new(witnessSecret)
		self.Every("look", 300*time.Millisecond)
	},
	Timer: func(self region.Self, w *witnessState, _ string) {
		s := self.Scene()
		hit, _, err := s.Ray(self.Position(), vector{128, 128, yardGround}, collision.Filter{Ignore: self.Entity()})
		var value any
		_ = s.Data("notes", "last", &value)
		w.see("look", []any{s.Random().Uint32(), hit.Part, err, value, s.Settings().WaterHeight, rigNames(s.InSphere(self.Position(), 3, nil))})
	},
	Message:  func(_ region.Self, w *witnessState, m region.Message) { w.see("message", m) },
	Perceive: func(_ region.Self, w *witnessState, o region.Object, in bool) { w.see("perceive", []any{o.ID(), in}) },
	Trigger:  func(_ region.Self, w *witnessState, o region.Object, in bool) { w.see("trigger", []any{o.ID(), in}) },
	Collision: func(_ region.Self, w *witnessState, c region.Collision) {
		w.see("touch", []any{c.Other.ID(), c.Started})
	},
	ShouldDelete: func(_ region.Self, w *witnessState) bool {
		w.see("asked", nil)
		return w.Seen["asked"] > 3
	},
}

var tally = &region.Namespace[struct{ Counts map[string]int }]{Name: "tally"}

// studio is a stored region that is recorded, and notes its own hashes to compare a replay with.
type studio struct {
	*yard
	hashes map[uint64]uint64

	mutex sync.Mutex
	saved [][]byte
}

func newStudio(t *testing.T, config region.Config) *studio {
	config.Workers = 1
	return &studio{yard: newYard(t, config, witness, tally), hashes: map[uint64]uint64{}}
}

// dress adds bots, a heap that stays awake, stacks that fall asleep, a lift and a trigger.
func (s *studio) dress(bots, bodies int) {
	physical := property.Map{"physical": true}
	for i := range bots {
		s.generate(region.BotTemplate, fmt.Sprint("bot", i), vector{110 + float32(i%8)*4, 110 + float32(i/8)*4, yardGround + 1}, nil)
	}
	for i := range bodies {
		s.box(fmt.Sprint("heap", i), vector{128 + float32(i%5)*0.45, 128 + float32(i/5%5)*0.45, yardGround + 1 + float32(i)/8}, vector{0.5, 0.5, 0.5}, physical)
	}
	for i := range 12 {
		s.box(fmt.Sprint("stack", i), vector{140 + float32(i/3)*2, 140, yardGround + 0.5 + float32(i%3)}, vector{1, 1, 1}, physical)
	}
	s.box("lift", vector{120, 120, yardGround}, vector{6, 6, 0.3}, nil)
	s.with("lift", func(o region.Object) error {
		return o.Play(region.PingPong, region.Frame{Move: vector{4, 0, 1}, Seconds: 2})
	})
	s.box("gate", vector{126, 126, yardGround + 1}, vector{12, 12, 2}, property.Map{"volume_detect": true})
	s.add("cup", vector{128, 128, yardGround + 0.5}, hollowBox(vector{4, 4, 1}))
	for _, name := range []string{"bot0", "bot1", "heap0", "heap7", "stack0", "gate"} {
		s.set(name, region.Values{"behaviours": {"witness": true}, "tally": {}})
	}
}

func (s *studio) record(options region.RecordOptions) (recorder *region.Recorder) {
	options.Save = func(recording *region.Recording) {
		var file bytes.Buffer
		_, _ = recording.WriteTo(&file)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.saved = append(s.saved, file.Bytes())
	}
	edit(s.t, s.Region, func(scene *region.Scene) { recorder = scene.Record(options) })
	return recorder
}

// roll returns once the snapshot has been taken.
func (s *studio) roll() *region.Recorder {
	recorder := s.record(region.RecordOptions{})
	for recorder.Status().FirstTick == 0 {
		edit(s.t, s.Region, func(*region.Scene) {})
		runtime.Gosched()
	}
	return recorder
}

func (s *studio) beats(count int) {
	for range count {
		s.Step()
		edit(s.t, s.Region, func(scene *region.Scene) { s.hashes[scene.Tick()] = scene.StateHash() })
	}
}

// cut ends a recording and returns its file.
func (s *studio) cut(recorder *region.Recorder) []byte {
	recorder.Stop()
	for {
		select {
		case <-recorder.Done():
			return s.saved[len(s.saved)-1]
		default:
			edit(s.t, s.Region, func(*region.Scene) {})
			runtime.Gosched()
		}
	}
}

func replayConfig(t *testing.T, definitions ...region.Definition) region.Config {
	catalog := region.NewCatalog()
	check(t, catalog.Add(definitions...))
	return region.Config{Workers: 3, Catalog: catalog, Logger: slog.New(slog.DiscardHandler)}
}

func openReplay(t *testing.T, file []byte, config region.Config) *region.Replay {
	t.Helper()
	replay, err := region.OpenReplay(bytes.NewReader(file), config)
	check(t, err)
	t.Cleanup(func() { check(t, replay.Close()) })
	return replay
}

// playOut returns the number of beats that matched, and why there were no more.
func playOut(replay *region.Replay, each func(region.ReplayedBeat)) (beats uint64, err error) {
	for ; ; beats++ {
		beat, err := replay.Step()
		if err != nil {
			return beats, err
		}
		each(beat)
	}
}

func (s *studio) replays(file []byte) region.RecordingHeader {
	s.t.Helper()
	replay := openReplay(s.t, file, replayConfig(s.t, witness, tally))
	beats, err := playOut(replay, func(beat region.ReplayedBeat) {
		check(s.t, replay.Look(func(scene *region.Scene) error {
			if want, noted := s.hashes[beat.Tick]; noted && scene.StateHash() != want {
				return fmt.Errorf("tick %d passed with the hash %x, not %x", beat.Tick, scene.StateHash(), want)
			}
			return nil
		}))
	})
	if !errors.Is(err, io.EOF) || beats != replay.Header.Ticks || beats == 0 || len(replay.Warnings) > 0 {
		s.t.Fatalf("%d of %d beats from tick %d replayed: %v; warnings %q", beats, replay.Header.Ticks, replay.Header.FirstTick, err, replay.Warnings)
	}
	return replay.Header
}

// meddle makes one random change, which may be refused.
func meddle(s *region.Scene, random *rand.Rand, held *[]func()) {
	all := slices.Collect(s.Objects(0))
	o, other := all[random.IntN(len(all))], all[random.IntN(len(all))]
	spot := vector{115 + 30*random.Float32(), 115 + 30*random.Float32(), yardGround + 3*random.Float32()}
	nudge := vector{random.Float32() - 0.5, random.Float32() - 0.5, random.Float32()}
	set := func(values region.Values) { _, _ = o.Set(values) }
	changes := []func(){
		func() { _ = o.SetPosition(spot) },
		func() { _ = o.SetVelocity(nudge) },
		func() { _ = o.Push(nudge.Mul(40), nudge) },
		func() { _ = o.PushAt(nudge.Mul(40), spot) },
		func() { _ = o.MoveTo(spot, time.Second) },
		func() { _ = o.Steer(spot, 2, 0) },
		func() { _ = o.Intend(region.Intent{Direction: nudge.Vec2(), Jump: true}) },
		func() { _ = o.Sit(other) },
		func() { _ = o.Stand() },
		func() { _ = o.Link(other) },
		func() { _, _ = o.Unlink() },
		func() { _ = o.Hold(other, random.IntN(2) == 0) },
		func() { _ = o.SetParent(other) },
		func() { _ = o.Relate("friend", other) },
		func() { _ = o.Rename(fmt.Sprint("name", random.IntN(9))) },
		func() { _ = o.Despawn() },
		func() { _ = o.Spawn() },
		func() { _ = o.Unload() },
		func() { _ = o.SetPersistent(random.IntN(2) == 0) },
		func() { _, _ = o.Delete() },
		func() { _, _ = o.Mass() },
		func() { o.Freeze() },
		func() { _, _ = s.Named("gate").Send(region.Message{Topic: "hello", Body: property.Map{"n": int64(1)}}) },
		func() { set(region.Values{"physics": {"physical": true, "velocity": nudge}}) },
		func() {
			set(region.Values{"world": {"shape": "torus", "prim": property.Map{"path_twist": random.IntN(50)}}})
		},
		func() { set(region.Values{"world": {"scale": "wrong"}}) },
		func() { set(region.Values{"behaviours": {"witness": random.IntN(3) > 0}}) },
		func() { _ = s.SetData("notes", "last", random.Float64()) },
		func() { _ = s.SetHeights(int(spot[0]), int(spot[1]), 2, []float32{21, 21.5, 21.2, 20.5}) },
		func() { _, _, _ = s.Ray(spot, o.Position(), collision.Filter{Phantoms: true}) },
		func() { _, _ = s.Create(region.Spec{Template: region.BoxTemplate}) },
		func() {
			_, _ = s.Generate(region.Spec{Template: region.BotTemplate, Spawn: true, Overrides: region.Values{"world": {"position": spot}}})
		},
		func() {
			_, _ = s.Add(linkset.New(s.NewID(), spot, hollowBox(vector{2, 2, 1 + s.Random().Float32()})), true)
		},
		func() {
			settings := s.Settings()
			settings.WaterHeight = random.Float64()
			_ = s.SetSettings(settings)
		},
		func() {
			for _, each := range all {
				_ = each.Load()
			}
		},
		func() {
			_, _ = o.Dispatch(region.Destination{Region: rigRegionID, Position: spot})
		},
		func() { // the oldest is refused, or accepted and sent back
			if d := s.Outbox(rigRegionID, 1); len(d.Handovers) > 0 {
				verdict := region.Verdict{Number: d.Handovers[0].Number, Refusal: []string{"", "no"}[random.IntN(2)]}
				if s.Settle(rigRegionID, []region.Verdict{verdict}); verdict.Refusal == "" {
					s.Admit(d, 0)
				}
			}
		},
		func() {
			if accessor, err := s.Access(o.ID()); err == nil {
				*held = append(*held, func() { _ = accessor.Release() })
				_ = o.Unload()
			}
		},
		func() { *held = append(*held, s.Watch([]region.Object{o}, nil, func(region.Update) {})) },
		func() {
			for _, release := range *held {
				release()
			}
			*held = nil
		},
		func() {
			if state := witness.State(s.Named("gate")); state != nil {
				_ = o.SetVelocity(nudge)
				state.see("meddled", spot)
			}
		},
		func() {
			if value := tally.Mut(s.Named("stack0")); value != nil {
				value.Counts = map[string]int{"n": random.IntN(99)}
			}
		},
		func() { s.Tables().Rotation.Set(o.Entity(), mgl32.QuatRotate(nudge[0], vector{0, 0, 1})) },
	}
	changes[random.IntN(len(changes))]()
}

func TestRecordingBegunMidRunReplaysWithOtherWorkers(t *testing.T) {
	s := newStudio(t, region.Config{})
	s.dress(24, 300)
	s.beats(25)
	edit(t, s.Region, func(scene *region.Scene) {
		if asleep, _ := scene.Named("stack4").Get("physics", "asleep"); asleep != true || scene.Counts().AwakeBodies < 256 {
			t.Fatalf("the stack is asleep: %v, and %d are awake", asleep, scene.Counts().AwakeBodies)
		}
	})
	recorder := s.roll()
	for i := range 30 {
		check(t, s.Submit(func(scene *region.Scene) { _ = scene.Named(fmt.Sprint("stack", i)).Push(vector{9, 0, 0}, vector{}) }))
		s.set("bot3", region.Values{"world": {"label": fmt.Sprint(i)}})
		s.beats(1)
	}
	file := s.cut(recorder)
	if header := s.replays(file); header.FirstTick != 26 || header.Ticks != 30 || header.Workers != 1 {
		t.Errorf("the header is %+v", header)
	}
	replay := openReplay(t, file, replayConfig(t, witness, tally))
	check(t, replay.Look(func(scene *region.Scene) error {
		if state := witness.State(scene.Named("gate")); state.secret != nil || state.Hidden == 0 {
			t.Errorf("a private pointer was recorded, or a transient field was not: %+v", state)
		}
		return nil
	}))
}

func TestRandomRunsReplayFromAnyTick(t *testing.T) {
	seeds := uint64(8)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, random := newStudio(t, region.Config{Seed: seed}), rand.New(rand.NewPCG(seed, 1))
			s.dress(8, 20)
			var held []func()
			var recorders []*region.Recorder
			for tick := range 90 {
				for range random.IntN(5) {
					command := func(scene *region.Scene) {
						for range 1 + random.IntN(3) {
							meddle(scene, random, &held)
						}
					}
					if random.IntN(2) == 0 {
						check(t, s.Submit(command))
					} else {
						edit(t, s.Region, command)
					}
				}
				if tick == 60 || tick < 60 && random.IntN(15) == 0 {
					recorders = append(recorders, s.roll())
				}
				s.beats(1)
			}
			for _, recorder := range recorders {
				s.replays(s.cut(recorder))
			}
			if strings.Contains(s.log.String(), "panic") {
				t.Error(s.log.String())
			}
		})
	}
}

func (s *studio) importWhileBeating(path string, options region.ImportOptions) {
	ctx, done := s.t.Context(), make(chan error, 1)
	go func() {
		done <- func() error {
			cargo, err := region.ReadCargo(ctx, path, s.config.Blobs, archive.LoadOptions{}, nil)
			if err != nil {
				return err
			}
			options.Source = cargo.Manifest.Regions[0]
			plan, err := s.PlanImport(ctx, cargo, options)
			if err != nil {
				return err
			}
			return errors.Join(plan.Stage(ctx), plan.Apply(nil), cargo.Close())
		}()
	}()
	for len(done) == 0 {
		s.beats(1)
		time.Sleep(time.Millisecond)
	}
	check(s.t, <-done)
}

func TestImportsLoadsAndBuiltShapesAreRecorded(t *testing.T) {
	source := newStudio(t, region.Config{})
	source.dress(2, 10)
	edit(t, source.Region, func(scene *region.Scene) {
		check(t, scene.SetHeights(127, 127, 1, []float32{22}))
		for i := range 600 {
			part := linkset.Box(vector{1, 1, 1})
			rigMust(scene.Add(linkset.New(scene.NewID(), vector{float32(i % 100), float32(i / 100), 30}, part, part, part, part), true))
		}
	})
	path := source.export("source.hla")

	s := newStudio(t, region.Config{Name: "Target"})
	s.dress(2, 10)
	s.add("far cup", vector{30, 200, yardGround + 0.5}, hollowBox(vector{3, 3, 1}))
	s.with("far cup", func(o region.Object) error {
		_, err := o.Set(region.Values{"world": {"prim": property.Map{"path_twist": 20}}})
		return err
	})
	s.with("stack0", region.Object.Unload)
	s.with("stack1", region.Object.Unload)
	s.beats(5)
	s.with("stack1", region.Object.Load) // under way at the snapshot
	recorder := s.roll()
	s.with("stack0", region.Object.Load)
	s.box("pebble", vector{30, 200, yardGround + 2}, vector{0.3, 0.3, 0.3}, property.Map{"physical": true})
	check(t, s.config.Catalog.Add(region.Template{Name: "late", Values: region.Values{"world": {}, "extra": {"n": 1}}}))
	s.generate("late", "late", vector{9, 9, 30}, nil)
	s.beats(15)
	// It falls through the hole only once the shape is built.
	if s.at("pebble")[2] > yardGround+0.5 || s.at("stack0")[0] == 0 {
		t.Fatalf("the pebble is at %v, and the loaded box at %v", s.at("pebble"), s.at("stack0"))
	}
	s.importWhileBeating(path, region.ImportOptions{})
	s.importWhileBeating(path, region.ImportOptions{Replace: true})
	s.beats(10)
	file := s.cut(recorder)
	s.replays(file)

	// A beat can be gone back to, also in the middle of an import.
	replay, runs := openReplay(t, file, replayConfig(t, witness, tally)), 0
	for linksets := 0; linksets < 100; {
		linksets = rigMust(replay.Step()).Linksets
	}
	check(t, replay.Repeat(func(beat func()) { runs++; beat() }, func(region.ReplayedBeat) bool { return runs < 3 }))
	if _, err := playOut(replay, func(region.ReplayedBeat) {}); runs != 3 || !errors.Is(err, io.EOF) {
		t.Errorf("after %d runs of one beat: %v", runs, err)
	}
}

func TestSnapshotTakenInSlicesIsOfOneMoment(t *testing.T) {
	s := newStudio(t, region.Config{Hz: region.MaxHz})
	s.dress(24, 20)
	edit(t, s.Region, func(scene *region.Scene) {
		parts := slices.Repeat([]linkset.Part{linkset.Box(vector{1, 1, 1})}, 40)
		for i := range 500 {
			rigMust(scene.Add(linkset.New(scene.NewID(), vector{float32(i % 100), float32(i / 100), 90}, parts[0], parts...), false))
		}
		// A beat that uses up its period leaves time for one slice.
		scene.OnHeartbeat(func(scene *region.Scene) {
			if scene.Tick() > 20 {
				time.Sleep(s.Period())
			}
		})
		scene.StateHash()
	})
	s.beats(20)
	random, recorder := rand.New(rand.NewPCG(7, 7)), (*region.Recorder)(nil)
	check(t, s.Submit(func(scene *region.Scene) {
		region.PrepareHash(scene)
		recorder = scene.Record(region.RecordOptions{Ticks: 40, Save: func(r *region.Recording) {
			var file bytes.Buffer
			_, _ = r.WriteTo(&file)
			s.saved = append(s.saved, file.Bytes())
		}})
	}))
	var held []func()
	copying := 0
	for range 80 {
		check(t, s.Submit(func(scene *region.Scene) { meddle(scene, random, &held) }))
		if s.Step(); region.Copying(s.Region) {
			copying++
		}
	}
	if s.replays(s.cut(recorder)); copying < 10 {
		t.Errorf("the snapshot was copied in only %d beats", copying)
	}
}

func TestReplayNamesTheFirstTickAndTableThatDiffer(t *testing.T) {
	s := newStudio(t, region.Config{})
	s.dress(2, 8)
	s.beats(3)
	recorder := s.roll()
	s.beats(10)
	file, config := s.cut(recorder), replayConfig(t, witness, tally)
	config.Setup = func(scene *region.Scene) error {
		scene.OnHeartbeat(func(scene *region.Scene) {
			if scene.Tick() == 9 {
				tally.Mut(scene.Named("gate")).Counts = map[string]int{"stray": 1}
			}
		})
		return nil
	}
	beats, err := playOut(openReplay(t, file, config), func(region.ReplayedBeat) {})
	var difference *region.Difference
	if !errors.As(err, &difference) || beats != 5 || difference.Tick != 9 || !slices.Contains(difference.Table, "trigger") ||
		!slices.Equal(difference.Columns, []string{"namespace.tally"}) {
		t.Errorf("after %d beats: %v", beats, err)
	}
}

func TestRecordingSaysWhatItCouldNotRecord(t *testing.T) {
	s := newStudio(t, region.Config{})
	s.dress(2, 8)
	recorder := s.roll()
	s.with("gate", func(o region.Object) error {
		o.Scene().Tables().Visibility.Add(o.Entity(), 5)
		_, err := o.Send(region.Message{Body: struct{ N int }{1}})
		return err
	})
	s.beats(1)
	replay := openReplay(t, s.cut(recorder), replayConfig(t, witness, tally))
	_, err := replay.Step()
	if warnings := fmt.Sprint(replay.Warnings); !errors.As(err, new(*region.Difference)) ||
		!strings.Contains(warnings, "straight in the tables") || !strings.Contains(warnings, "struct { N int }") {
		t.Errorf("%v, with the warnings %s", err, warnings)
	}
}

func TestWindowIsSavedWhenATickOverruns(t *testing.T) {
	const window, slow = 10, 47
	s := newStudio(t, region.Config{Hz: 20})
	s.dress(2, 8)
	edit(t, s.Region, func(scene *region.Scene) {
		scene.OnHeartbeat(func(scene *region.Scene) {
			if tick := scene.Tick(); tick == slow || tick == slow+1 || tick == slow+2 {
				time.Sleep(s.Period() + time.Millisecond)
			}
		})
	})
	recorder := s.record(region.RecordOptions{Window: window})
	s.beats(80)
	s.cut(recorder)
	var overruns []uint64
	for i, file := range s.saved {
		header := s.replays(file)
		// A loaded machine may add overruns, and delay a snapshot.
		if slices.Contains(header.Overruns, slow) && (header.FirstTick > slow || header.Ticks < window) || !header.Rolling || i > 80/window {
			t.Errorf("recording %d is %+v", i, header)
		}
		overruns = append(overruns, header.Overruns...)
	}
	if at := slices.Index(overruns, slow); at < 0 || !slices.Equal(overruns[at:min(at+3, len(overruns))], []uint64{slow, slow + 1, slow + 2}) {
		t.Errorf("the saved overruns are %v", overruns)
	}
}

func TestRecordingEndsAtItsLimitsAndOnClose(t *testing.T) {
	s := newStudio(t, region.Config{})
	s.dress(2, 8)
	for want, options := range map[string]region.RecordOptions{"all its ticks": {Ticks: 4}, "size limit": {MaxBytes: 1}} {
		recorder := s.record(options)
		for running := true; running; s.beats(1) {
			select {
			case <-recorder.Done():
				running = false
			default:
			}
		}
		header, err := region.ReadRecordingHeader(bytes.NewReader(s.saved[len(s.saved)-1]))
		if err != nil || !strings.Contains(header.Ended, want) || options.Ticks > 0 && header.Ticks != options.Ticks {
			t.Errorf("%+v, %v; want %q", header, err, want)
		}
	}
	s.roll()
	s.beats(3)
	check(t, s.Close())
	if header := s.replays(s.saved[2]); header.Ticks != 3 || header.Ended != "the region closed" {
		t.Errorf("the header is %+v", header)
	}
}

func TestUnusableRecordingsAreRefused(t *testing.T) {
	s := newStudio(t, region.Config{})
	s.dress(2, 8)
	recorder := s.roll()
	s.beats(2)
	file := s.cut(recorder)
	const start = len("heartland recording\n") + 8
	end := start + int(binary.LittleEndian.Uint32(file[start-8:]))
	flipped := func(at int) []byte {
		damaged := slices.Clone(file)
		damaged[at] ^= 0x40
		return damaged
	}
	withHeader := func(old, now string) []byte {
		header := bytes.Replace(file[start:end], []byte(old), []byte(now), 1)
		sizes := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), crc32.ChecksumIEEE(header))
		return slices.Concat(file[:start-8], sizes, header, file[end:])
	}
	for want, bad := range map[string][]byte{
		"not a Heartland recording": nil,
		"its header claims":         flipped(start - 5),
		"its header is damaged":     flipped(start + 9),
		"cut short":                 file[:len(file)-1],
		"checksum":                  flipped(end + 99),
		"it has format 2":           withHeader(`"format":1,`, `"format":2,"hz":"quick",`),
		"the limit is 4294967296":   withHeader(`"body_bytes":`, `"body_bytes":9999999`),
		`define "absent"`:           withHeader(`"witness"`, `"absent"`),
		"its body cannot be used":   withHeader(`"size":[256,`, `"size":[512,`),
		"not from 1 to 120":         withHeader(`"hz":11`, `"hz":-1`),
	} {
		if _, err := region.OpenReplay(bytes.NewReader(bad), replayConfig(t, witness, tally)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
	changed := &region.Behaviour[rigState]{Name: witness.Name}
	if _, err := region.OpenReplay(bytes.NewReader(file), replayConfig(t, changed, tally)); err == nil || !strings.Contains(err.Error(), "use the build that recorded it") {
		t.Errorf("with another type of state, error = %v", err)
	}
}

func TestPausedRegionStepsOneBeat(t *testing.T) {
	s := newStudio(t, region.Config{Hz: region.MaxHz})
	s.dress(2, 8)
	s.serving(func(ctx context.Context) {
		for want := range uint64(5) {
			tick, err := s.StepPaused(ctx)
			check(t, err)
			check(t, s.Do(ctx, func(scene *region.Scene) error {
				if tick != want+1 || scene.Tick() != tick || !s.Paused() {
					t.Errorf("step %d gave tick %d, and the region is at %d", want+1, tick, scene.Tick())
				}
				return nil
			}))
		}
		s.Resume()
		if _, err := s.StepPaused(ctx); !errors.Is(err, region.ErrConflict) {
			t.Errorf("stepping a running region: %v", err)
		}
	})
}

// BenchmarkRecording reports what a recording adds to beats, with a million prims and 200 bots.
func BenchmarkRecording(b *testing.B) {
	for _, parts := range []int{10, 1} {
		b.Run(fmt.Sprint(parts, " parts a linkset"), func(b *testing.B) {
			r := rigMust(region.New(region.Config{SizeX: 1024, SizeY: 1024}))
			defer func() { _ = r.Close() }()
			prims := slices.Repeat([]linkset.Part{linkset.Box(vector{1, 1, 1})}, parts)
			_ = r.Edit(func(s *region.Scene) error {
				at := func(z float32) vector { return vector{1024 * s.Random().Float32(), 1024 * s.Random().Float32(), z} }
				for range 1_000_000 / parts {
					rigMust(s.Add(linkset.New(s.NewID(), at(60), prims[0], prims[1:]...), false))
				}
				for range 200 {
					rigMust(s.Generate(region.Spec{Template: region.BotTemplate, Spawn: true, Overrides: region.Values{"world": {"position": at(22)}}}))
				}
				return nil
			})
			step(r, 5)
			var longest, last time.Duration
			var header region.RecordingHeader
			for b.Loop() {
				_ = r.Submit(func(s *region.Scene) {
					s.Record(region.RecordOptions{Ticks: 20, Save: func(saved *region.Recording) { _ = r.Submit(func(*region.Scene) { header = saved.Header }) }})
				})
				for header = (region.RecordingHeader{}); header.Ticks == 0; {
					start := time.Now()
					r.Step()
					longest, last = max(longest, time.Since(start)), time.Since(start)
					time.Sleep(r.Period() - last)
				}
			}
			b.ReportMetric(longest.Seconds()*1000, "longest-ms")
			b.ReportMetric(float64(header.BodyBytes)/1e6, "file-MB")
			b.ReportMetric(float64(header.FirstTick-5), "first-tick")
		})
	}
}
