package feed

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/stream"
)

// tally counts the motions of each handle.
type tally map[uint32]int

func (tally) Ready() bool { return true }

func (t tally) Send(frame []byte) {
	for _, rest, _ := stream.ReadHeader(frame); len(rest) > 0; {
		var r stream.Record
		if r, rest, _ = stream.ReadRecord(rest); r.Kind == stream.KindMotion {
			t[r.Handle]++
		}
	}
}

func TestSheddingThinsOnlyDistantMotion(t *testing.T) {
	for shedding, want := range []int{40, 20, 10} {
		f, counts := New(uuid.Nil), tally{}
		viewer := &Viewer{Sink: counts}
		viewer.Allowance.Store(10_000)
		viewer.Camera.Store(&Camera{})
		box := linkset.New(uuid.Max, mgl32.Vec3{}, linkset.Box(mgl32.Vec3{1, 1, 1}))
		for tick := range uint32(41) {
			b := &Batch{Tick: tick, Region: stream.Region{Hz: 10}, Slots: 2, Shedding: shedding, Moves: []Move{
				{0, stream.Motion{Tick: tick, Position: mgl32.Vec3{10}}}, {1, stream.Motion{Tick: tick, Position: mgl32.Vec3{60}}},
			}}
			if tick == 0 {
				b.Opened, b.Descriptions = []*Viewer{viewer}, []Description{{Slot: 0, Content: box}, {Slot: 1, Content: box}}
			}
			f.Serve(b)
		}
		if counts[0] != 41 || counts[1] != 1+want {
			t.Errorf("at level %d the near and the far object were sent %v times, want 41 and %d", shedding, counts, 1+want)
		}
	}
}
