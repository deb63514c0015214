package feed

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/stream"
)

// Sink takes a viewer's frames.
type Sink interface {
	Ready() bool
	Send(frame []byte)
}

// Camera is a view from a point.
type Camera struct {
	Eye    mgl32.Vec3
	Radius float32
}

// Viewer is one client's view of the region. The exported fields are set before it is opened.
type Viewer struct {
	Sink   Sink
	Owners []uuid.UUID
	// Roams asks for passage records.
	Roams bool
	// Allowance is bytes for each pass. Any goroutine may change it.
	Allowance atomic.Int32
	// Avatar is the slot of the eye, unless there is a Camera, which any goroutine may replace.
	Avatar uint32
	Camera atomic.Pointer[Camera]

	closed atomic.Bool

	// entries is what is in view, in order of slot.
	entries   []entry
	sightings []sighting
	// leaving is the records of the objects, left in number, that the client has and must forget.
	leaving []byte
	left    int
	// scanned is the camera as it last looked round, and point a roaming viewer's eye while that is elsewhere.
	scanned, point *Camera
	// credit is below zero after an object that was larger than what was left.
	credit int
	// told is the pass of the last frame, or zero, and flags are that frame's.
	told  uint32
	flags stream.Flags
	// full is the first pass in which all of the view could be sent, or zero.
	full uint32
	// brisk is the pass until which even an empty frame is sent, to carry a leave that its host has kept back.
	brisk uint32
	// behind says that the last pass may have left something owed.
	behind bool
}

const briskSeconds = 2

type entry struct {
	slot uint32
	// seen is the object's stamp when it was last sent, and absent if the client lacks it.
	seen uint32
	// since is the pass from which it has been kept waiting, or zero.
	since uint32
}

type sighting struct {
	slot    uint32
	entered bool
}

// Close may be called from any goroutine. A pass that is under way may still send a frame.
func (v *Viewer) Close() { v.closed.Store(true) }

// Closed may be called from any goroutine.
func (v *Viewer) Closed() bool { return v.closed.Load() }

func (v *Viewer) owns(o *object) bool {
	return o.look.Owner != uuid.Nil && slices.Contains(v.Owners, o.look.Owner)
}

// find returns where a slot is, or would be, among entries.
func find(entries []entry, slot uint32) (at int, found bool) {
	for high := len(entries); at < high; {
		if middle := (at + high) / 2; entries[middle].slot < slot {
			at = middle + 1
		} else {
			high = middle
		}
	}
	return at, at < len(entries) && entries[at].slot == slot
}

func (v *Viewer) note(s Sighting) {
	if s.Slot != Everything {
		v.sightings = append(v.sightings, sighting{s.Slot, s.Entered})
		return
	}
	v.sightings = v.sightings[:0]
	for _, e := range v.entries {
		v.sightings = append(v.sightings, sighting{slot: e.slot})
	}
}

func (f *Feed) forget(v *Viewer, e *entry) {
	if e.seen != absent {
		if passage := f.objects[e.slot].passage; v.Roams && f.stamps[e.slot] == freed && passage != nil {
			v.leaving, v.brisk = append(v.leaving, passage...), f.pass+uint32(briskSeconds*f.region.Hz)
		}
		v.leaving, v.left = stream.Record{Kind: stream.KindLeave, Handle: e.slot}.Append(v.leaving), v.left+1
	}
	e.seen, e.since = absent, 0
}

// remove takes out the entries at some rising indexes.
func (f *Feed) remove(v *Viewer, indexes []uint32) {
	if len(indexes) == 0 {
		return
	}
	kept := int(indexes[0])
	for i, at := range indexes {
		f.forget(v, &v.entries[at])
		end := len(v.entries)
		if i+1 < len(indexes) {
			end = int(indexes[i+1])
		}
		kept += copy(v.entries[kept:], v.entries[at+1:end])
	}
	v.entries = v.entries[:kept]
}

// insert adds entries for some rising slots that have none.
func (v *Viewer) insert(slots []uint32) {
	end := len(v.entries)
	v.entries = grown(v.entries, end+len(slots))
	for i, slot := range slices.Backward(slots) {
		at, _ := find(v.entries[:end], slot)
		copy(v.entries[at+i+1:], v.entries[at:end])
		v.entries[at+i], end = entry{slot: slot}, at
	}
}

// takeSightings applies the last that was said of each slot.
func (f *Feed) takeSightings(v *Viewer) {
	order := f.order[:0]
	for i, s := range v.sightings {
		order = append(order, uint64(s.slot)<<32|uint64(i))
	}
	slices.Sort(order)
	f.order, f.fresh, f.dropped = order, f.fresh[:0], f.dropped[:0]
	for i, key := range order {
		if i+1 < len(order) && order[i+1]>>32 == key>>32 {
			continue
		}
		s := v.sightings[uint32(key)]
		if at, found := find(v.entries, s.slot); found && !s.entered {
			f.dropped = append(f.dropped, uint32(at))
		} else if !found && s.entered {
			f.fresh = append(f.fresh, s.slot)
		}
	}
	v.sightings = v.sightings[:0]
	f.remove(v, f.dropped)
	v.insert(f.fresh)
}

// A camera that stands still looks round every few passes. It keeps what it has a little
// beyond its radius, so that nothing flickers at the rim.
const (
	scanInterval = 4
	cameraSlack  = 8 // m
)

// lookRound is a camera's perception. It reports whether it looked.
func (f *Feed) lookRound(v *Viewer, c *Camera) bool {
	if c == v.scanned && !f.arrived && f.pass%scanInterval != 0 && !f.batch.Paused || v.scanned == nil && f.batch.Loading {
		return false
	}
	v.scanned, f.fresh, f.dropped = c, f.fresh[:0], f.dropped[:0]
	at := 0
	for slot, stamp := range f.stamps {
		known := at < len(v.entries) && v.entries[at].slot == uint32(slot)
		if stamp != absent && stamp != freed {
			var beyond float32
			if c.Radius > 0 {
				beyond = f.distance(uint32(slot), c.Eye) - max(c.Radius, f.places[slot].visibility)
			}
			if !known && beyond <= 0 {
				f.fresh = append(f.fresh, uint32(slot))
			} else if known && beyond > cameraSlack {
				f.dropped = append(f.dropped, uint32(at))
			}
		}
		if known {
			at++
		}
	}
	f.remove(v, f.dropped)
	v.insert(f.fresh)
	return true
}

// position is where a client would now predict an object to be.
func (f *Feed) position(slot uint32) mgl32.Vec3 {
	p := &f.places[slot]
	return p.PositionAfter(float32(f.batch.Tick-p.Tick) / f.region.Hz)
}

// distance is to the sphere around an object.
func (f *Feed) distance(slot uint32, eye mgl32.Vec3) float32 {
	at := f.position(slot)
	x, y, z := at[0]-eye[0], at[1]-eye[1], at[2]-eye[2]
	return max(float32(math.Sqrt(float64(x*x+y*y+z*z)))-f.places[slot].radius, 0)
}

func (f *Feed) eye(v *Viewer) mgl32.Vec3 {
	if from := cmp.Or(v.scanned, v.point); from != nil {
		return from.Eye
	}
	return f.position(v.Avatar)
}
