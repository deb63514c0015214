package client

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/stream"
)

// World mirrors what a host has sent of the world. The zero value is empty and ready.
type World struct {
	regions map[uuid.UUID]*Region
	// enters counts the objects that have entered.
	enters uint64
}

// Region is the view of one region.
type Region struct {
	ID uuid.UUID
	stream.Region
	// Tick is the beat of the last frame, and Received when that came.
	Tick     uint32
	Received time.Time
	// Loaded says that the first view has come, and Settled that the host had nothing more to send.
	Loaded, Settled, Paused bool

	byHandle map[uint32]*Object
	byID     map[uuid.UUID]*Object
}

// Object is one object in view.
type Object struct {
	// Motion is the last that was sent. [Region.Pose] predicts from it.
	Motion stream.Motion
	stream.Look
	// Public and Private have the values of namespaces, with numbers as [json.Number].
	Public, Private map[string]map[string]any

	entered uint64
}

// Regions yields the regions in view, in no order.
func (w *World) Regions() iter.Seq[*Region] { return maps.Values(w.regions) }

// Find returns an object and its region, or nils if it is not in view. While it is changing
// regions it may be in two, and the one that it entered last counts.
func (w *World) Find(id uuid.UUID) (found *Object, in *Region) {
	for _, r := range w.regions {
		if o := r.byID[id]; o != nil && (found == nil || o.entered > found.entered) {
			found, in = o, r
		}
	}
	return found, in
}

// Objects yields each object in view once, with its region as [World.Find] has it, in no order.
// [Region.GridPose] places it.
func (w *World) Objects() iter.Seq2[*Object, *Region] {
	return func(yield func(*Object, *Region) bool) {
		for _, r := range w.regions {
			for id, o := range r.byID {
				if shown, _ := w.Find(id); shown == o && !yield(o, r) {
					return
				}
			}
		}
	}
}

// Objects yields the objects in view, in no order, with any that have just left for another region.
func (r *Region) Objects() iter.Seq[*Object] { return maps.Values(r.byID) }

// Len is the number of objects in view.
func (r *Region) Len() int { return len(r.byID) }

// maxPrediction is how far past the last frame motion goes on. Frames come at least once a second.
const maxPrediction = 2 * time.Second

// Pose predicts where an object is at a moment.
func (r *Region) Pose(o *Object, now time.Time) (mgl32.Vec3, mgl32.Quat) {
	seconds := float32(r.Tick-o.Motion.Tick) / r.Hz
	if !r.Paused {
		seconds += float32(min(now.Sub(r.Received), maxPrediction).Seconds())
	}
	return o.Motion.PositionAfter(seconds), o.Motion.RotationAfter(seconds)
}

// cellSize is the side of a cell of the grid, in metres.
const cellSize = 256

// GridPose is [Region.Pose] in metres from the corner of the grid's cell 0, 0, so that it goes on
// smoothly when an object crosses a border.
func (r *Region) GridPose(o *Object, now time.Time) ([3]float64, mgl32.Quat) {
	at, rotation := r.Pose(o, now)
	return [3]float64{float64(at[0]) + cellSize*float64(r.Cell[0]), float64(at[1]) + cellSize*float64(r.Cell[1]), float64(at[2])}, rotation
}

// Apply takes in one binary frame, of which it keeps no part, and returns how many objects
// entered, changed or left. After an error the mirror cannot be trusted.
func (w *World) Apply(frame []byte, received time.Time) (updates int, err error) {
	header, records, err := stream.ReadHeader(frame)
	if err != nil {
		return 0, err
	}
	r := w.regions[header.Region]
	switch {
	case header.Flags&stream.Ended != 0:
		delete(w.regions, header.Region)
		return 0, nil
	case header.Flags&stream.Reset != 0:
		r = &Region{ID: header.Region, byHandle: map[uint32]*Object{}, byID: map[uuid.UUID]*Object{}}
	case r == nil:
		return 0, fmt.Errorf("%w: no view of region %s has begun", stream.ErrDamaged, header.Region)
	}
	r.Tick, r.Received = header.Tick, received
	r.Loaded, r.Settled, r.Paused = header.Flags&stream.Loaded != 0, header.Flags&stream.Settled != 0, header.Flags&stream.Paused != 0
	for len(records) > 0 {
		var record stream.Record
		if record, records, err = stream.ReadRecord(records); err == nil {
			err = w.apply(r, record)
		}
		if err != nil {
			return updates, err
		}
		if record.Kind == stream.KindMotion || record.Kind == stream.KindLeave {
			updates++
		}
	}
	if r.Hz == 0 {
		return updates, fmt.Errorf("%w: region %s was not described", stream.ErrDamaged, r.ID)
	}
	if w.regions == nil {
		w.regions = map[uuid.UUID]*Region{}
	}
	w.regions[r.ID] = r
	return updates, nil
}

func (w *World) apply(r *Region, record stream.Record) error {
	if record.Kind == stream.KindRegion {
		return r.Read(record.Body)
	} else if record.Kind < stream.KindEnter || record.Kind > stream.KindLeave {
		return nil
	}
	o := r.byHandle[record.Handle]
	if (o == nil) != (record.Kind == stream.KindEnter) {
		return fmt.Errorf("%w: a record of kind %d is out of turn for handle %d", stream.ErrDamaged, record.Kind, record.Handle)
	}
	switch record.Kind {
	case stream.KindEnter:
		w.enters++
		o = &Object{entered: w.enters}
		err := o.Read(record.Body)
		r.byHandle[record.Handle], r.byID[o.ID] = o, o
		return err
	case stream.KindLook:
		o.Private = nil
		return o.Read(record.Body)
	case stream.KindMotion:
		return o.Motion.Read(record.Body)
	case stream.KindPublic:
		return readNamespaces(record.Body, &o.Public)
	case stream.KindPrivate:
		return readNamespaces(record.Body, &o.Private)
	default:
		delete(r.byHandle, record.Handle)
		delete(r.byID, o.ID)
		return nil
	}
}

func readNamespaces(text []byte, into *map[string]map[string]any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if *into = nil; decoder.Decode(into) != nil {
		return stream.ErrDamaged
	}
	return nil
}
