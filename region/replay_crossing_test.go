package region_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

// Objects drift, walk and are sent across, and are refused, while deliveries come late or twice.
// Recordings begin at several moments, some with hand-overs under way.
func TestRecordingsWithCrossingsReplay(t *testing.T) {
	s, random := newStrip(t, 2), rand.New(rand.NewPCG(9, 9))
	var recorders []*region.Recorder
	files := make(chan []byte, 64)
	record := func(scene *region.Scene) {
		region.PrepareHash(scene)
		recorders = append(recorders, scene.Record(region.RecordOptions{Save: func(r *region.Recording) {
			var file bytes.Buffer
			_, _ = r.WriteTo(&file)
			files <- file.Bytes()
		}}))
	}
	var ids []uuid.UUID
	var late []func()
	for tick := range 90 {
		from := tick % 2
		to, east := 1-from, float32(1-2*from)
		at := vector{128 + 126*east, 10 + 2*float32(tick), 22}
		switch tick % 5 {
		case 0:
			ids = append(ids, s.add(from, "box", at, drifting(vector{8 * east, 0, 0})))
		case 1:
			ids = append(ids, s.add(from, "box", at, region.Values{"physics": {"physical": true, "velocity": vector{12 * east, 0, 3}}}))
		case 2:
			ids = append(ids, s.add(from, "avatar", at, region.Values{
				"avatar": {"direction": mgl32.Vec2{east, 0}}, "inventory": {"items": []any{"box", property.Map{"template": "box", "equipped": true}}},
			}))
		case 3:
			s.with(from, s.add(from, "box", vector{9, 9, 30}, nil), func(o region.Object) {
				if other, err := o.Scene().Find(ids[random.IntN(len(ids))]); err == nil {
					_ = o.Relate("owes", other) // it may be held
				}
				rigMust(o.Dispatch(region.Destination{Region: stripID(to), Position: vector{9, 9, 30}}))
			})
		case 4:
			s.in(from, func(scene *region.Scene) {
				if o, err := scene.Find(ids[random.IntN(len(ids))]); err == nil {
					_ = o.ForceDelete() // likewise
				}
			})
		}
		if tick%23 == 0 {
			s.in(0, record)
			s.in(1, record)
		}
		s.regions[0].Step()
		s.regions[1].Step()
		delivery := s.outbox(from, to)
		late = append(late, func() {
			verdicts := s.admit(to, delivery, random.IntN(5)/4)
			late = append(late, func() { s.settle(from, to, verdicts) })
		})
		for range 2 {
			next := random.IntN(len(late))
			if late[next](); len(late) > 4 {
				late = late[1:]
			}
		}
	}
	crossed := uint64(0)
	for i := range s.regions {
		s.in(i, func(scene *region.Scene) {
			for o := range scene.Objects(0) {
				crossed += o.Ownership()
			}
		})
	}
	if crossed < 30 {
		t.Errorf("only %d crossings were made", crossed)
	}
	for _, recorder := range recorders {
		for recorder.Stop(); len(files) == 0; runtime.Gosched() {
			s.run(1)
		}
		replay := openReplay(t, <-files, replayConfig(t, ticker))
		beats, err := playOut(replay, func(region.ReplayedBeat) {})
		if h := replay.Header; !errors.Is(err, io.EOF) || beats != h.Ticks || beats < 10 || len(replay.Warnings) > 0 {
			t.Errorf("%s from tick %d: %d of %d beats replayed: %v; warnings %q", h.Region, h.FirstTick, beats, h.Ticks, err, replay.Warnings)
		}
	}
}
