package socket

import (
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/stream"
)

// firstAlias is above any handle that a region gives out.
const firstAlias = 1 << 27

// seam joins the frames of a connection's windows, which come in any order from any hosts, so that
// an object that changes regions enters the new one before it leaves the old. It also reads where
// the avatar is from them. Its mutex is taken before the connection's.
type seam struct {
	connection *connection

	mutex sync.Mutex
	// avatar is zero for a camera, whose frames pass as they are.
	avatar   uuid.UUID
	windows  []*window
	standIns []standIn
	self     self
	frames   uint64
	aliases  uint32
	out      []byte
}

// standIn is an object that has left for another region, and whose leave is kept back.
type standIn struct {
	stream.Passage
	window *window
	// handle is the client's, and since the number of the frame that had the leave.
	handle uint32
	since  uint64
	// replaced says that the object has entered another window.
	replaced bool
}

// self is the avatar as it was last sent. Its window is nil if it is in none.
type self struct {
	window            *window
	handle, ownership uint32
	sight             float32
	motion            stream.Motion
}

// bearings is what the watcher needs to know of the avatar.
type bearings struct {
	home         *window
	position     mgl32.Vec3
	sight, speed float32
	// bound is the region that it has left for, while it has no home.
	bound uuid.UUID
}

func (s *seam) bearings() (b bearings) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w, m := s.self.window, &s.self.motion; w != nil {
		seconds := float32(w.header.Tick-m.Tick) / w.region.Hz
		if w.header.Flags&stream.Paused == 0 {
			seconds += float32(min(time.Since(w.received), 2*time.Second).Seconds())
		}
		return bearings{home: w, position: m.PositionAfter(seconds), sight: s.self.sight, speed: m.Velocity.Add(m.Acceleration.Mul(seconds)).Len()}
	}
	for _, in := range s.standIns {
		if in.ID == s.avatar && !in.replaced {
			b.bound = in.To
		}
	}
	return b
}

func (s *seam) add(w *window, avatar uuid.UUID) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	w.seam, w.travellers, w.ids, w.aliases = s, map[uuid.UUID]uint32{}, map[uint32]uuid.UUID{}, map[uint32]uint32{}
	s.avatar, s.windows = avatar, append(s.windows, w)
}

func (s *seam) remove(w *window) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.windows = slices.DeleteFunc(s.windows, func(other *window) bool { return other == w })
	s.standIns = slices.DeleteFunc(s.standIns, func(in standIn) bool { return in.window == w })
	if w.shut = true; s.self.window == w {
		s.self = self{}
	}
	if w.begun {
		s.connection.queueWorld(w, stream.Header{Flags: stream.Ended, Region: w.place.Region}.Append(nil))
	}
}

// pass sends a window's frame on.
func (s *seam) pass(w *window, frame []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w.shut {
		return
	} else if s.avatar == uuid.Nil {
		w.begun = true
		s.connection.queueWorld(w, frame)
		return
	}
	header, records, err := stream.ReadHeader(frame)
	s.frames++
	s.out = header.Append(s.out[:0])
	s.dismiss(w)
	was := s.self
	var passage stream.Passage
	for err == nil && len(records) > 0 {
		record, rest, damage := stream.ReadRecord(records)
		if err = damage; record.Kind == stream.KindPassage {
			err = passage.Read(record.Body)
		} else if err == nil {
			err = s.take(w, record, records[:len(records)-len(rest)], passage)
			passage = stream.Passage{}
		}
		records = rest
	}
	if err != nil || w.region.Hz == 0 { // another host has sent it
		w.shut = true
		s.connection.closeView(w)
		return
	}
	w.advance(header, s.frames)
	s.connection.queueWorld(w, s.out)
	if s.self != was {
		s.connection.redirected.raise()
	}
}

// take appends a record to the frame, unless it is a leave that has to wait.
func (s *seam) take(w *window, record stream.Record, encoded []byte, passage stream.Passage) (err error) {
	own := record.Handle
	if record.Kind == stream.KindEnter && len(record.Body) >= len(uuid.Nil) {
		s.enter(w, own, uuid.UUID(record.Body), passage.Ownership)
	}
	if record.Kind == stream.KindRegion {
		err = w.region.Read(record.Body)
	} else if alias, has := w.aliases[own]; has {
		record.Handle = alias
	}
	if s.self.window == w && s.self.handle == own {
		err = s.self.read(record, err)
	}
	if record.Kind == stream.KindLeave {
		delete(w.aliases, own)
		delete(w.travellers, w.ids[own])
		delete(w.ids, own)
		if s.awaits(passage) {
			s.standIns = append(s.standIns, standIn{Passage: passage, window: w, handle: record.Handle, since: s.frames})
			return nil
		}
	}
	if record.Handle == own {
		s.out = append(s.out, encoded...)
	} else {
		s.out = record.Append(s.out)
	}
	return err
}

func (me *self) read(record stream.Record, err error) error {
	switch record.Kind {
	case stream.KindEnter, stream.KindLook:
		var look stream.Look
		err = look.Read(record.Body)
		me.sight = look.Sight
	case stream.KindMotion:
		err = me.motion.Read(record.Body)
	case stream.KindLeave:
		*me = self{}
	default:
	}
	return err
}

func (s *seam) enter(w *window, handle uint32, id uuid.UUID, ownership uint32) {
	if ownership > 0 {
		w.travellers[id], w.ids[handle] = ownership, id
	}
	if id == s.avatar && (s.self.window == nil || ownership >= s.self.ownership) {
		s.self = self{window: w, handle: handle, ownership: ownership}
	}
	for i := 0; i < len(s.standIns); i++ {
		switch in := &s.standIns[i]; {
		case in.ID == id && in.window == w: // it is back, and a region has an id only once
			s.out = stream.Record{Kind: stream.KindLeave, Handle: in.handle}.Append(s.out)
			s.standIns = slices.Delete(s.standIns, i, i+1)
			i--
		case in.ID == id:
			in.replaced = in.replaced || ownership >= in.Ownership
		case in.window == w && in.handle == handle:
			s.aliases++
			w.aliases[handle] = firstAlias + s.aliases%firstAlias
		}
	}
}

// awaits reports whether an object that leaves may be about to enter another window.
func (s *seam) awaits(p stream.Passage) bool {
	if p.To == uuid.Nil || slices.ContainsFunc(s.windows, func(w *window) bool { return w.travellers[p.ID] >= p.Ownership }) {
		return false
	}
	return p.ID == s.avatar || p.Edge && slices.ContainsFunc(s.windows, func(w *window) bool { return w.place.Region == p.To })
}

// dismiss appends the leaves of a window's stand-ins whose objects have entered, or are in no view. It
// asks all windows, since an object that cuts a corner may never be seen in the region that it left for.
func (s *seam) dismiss(from *window) {
	s.standIns = slices.DeleteFunc(s.standIns, func(in standIn) bool {
		unsure := func(w *window) bool {
			return w.told < in.since && (w.header.Flags&stream.Paused == 0 || w.place.Region == in.To)
		}
		goes := in.window == from && (in.replaced || in.ID != s.avatar && !slices.ContainsFunc(s.windows, unsure))
		if goes {
			s.out = stream.Record{Kind: stream.KindLeave, Handle: in.handle}.Append(s.out)
		}
		return goes
	})
}
