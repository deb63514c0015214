// Package feed serves a region's viewers from a copy of what they can see, so that the heartbeat
// pays for each change once and for nothing that is done for each client.
//
// An object has a slot, which is its handle on the wire, and each of its aspects is encoded once.
// A viewer keeps only the pass in which it was last told of each object. What it is owed is found
// by comparing that with the object's stamp, so a viewer that falls behind needs no queue.
package feed

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/stream"
)

// Batch is the news of one or more beats. A slot freed in it is not used again in it.
type Batch struct {
	Tick   uint32
	Region stream.Region
	Paused bool
	// Loading says that some slots have yet to be described.
	Loading bool
	// Shedding is 1 or 2 to send distant motion a half or a quarter as often.
	Shedding int
	// Slots is more than any slot in use.
	Slots int

	Opened       []*Viewer
	Descriptions []Description
	Moves        []Move
	Sightings    []Sighting
	Vantages     []Vantage
	Freed        []uint32
	Departures   []Departure
}

// Description is all of an object but its motion. With no Content, the object is out of the world.
type Description struct {
	Slot    uint32
	Content *linkset.Linkset
	// Look lacks the label and the owner, which Content has.
	Look            stream.Look
	Visibility      float32
	Ownership       uint32
	Public, Private map[string]property.Map
}

// Move is an object's new motion.
type Move struct {
	Slot uint32
	stream.Motion
}

// Sighting is an object entering or leaving the view of an avatar.
type Sighting struct {
	Viewer  *Viewer
	Slot    uint32
	Entered bool
}

// Everything is the slot of a [Sighting] in which all leaves the view. What enters again in the same batch stays.
const Everything = math.MaxUint32

// Vantage says where a roaming viewer now looks from: an avatar's slot, or else a point.
type Vantage struct {
	Viewer *Viewer
	Avatar uint32
	Point  *Camera
}

// Departure says that the object of a freed slot has gone to another region.
type Departure struct {
	Slot uint32
	stream.Passage
}

// Clear empties the batch, and keeps its room.
func (b *Batch) Clear() {
	clear(b.Opened)
	clear(b.Descriptions)
	clear(b.Sightings)
	clear(b.Vantages)
	*b = Batch{
		Opened: b.Opened[:0], Descriptions: b.Descriptions[:0], Moves: b.Moves[:0], Sightings: b.Sightings[:0],
		Vantages: b.Vantages[:0], Freed: b.Freed[:0], Departures: b.Departures[:0],
	}
}

// The stamps that are not passes.
const (
	absent = 0
	freed  = math.MaxUint32
)

// Feed is used by one goroutine at a time.
type Feed struct {
	id      uuid.UUID
	viewers []*Viewer
	batch   *Batch
	// pass counts batches from 1.
	pass uint32
	// changed and arrived say whether this pass has news of any object, and of a new one.
	changed, arrived bool

	region       stream.Region
	regionRecord []byte
	regionStamp  uint32

	// By slot. A stamp is the pass of the object's last change.
	stamps  []uint32
	motions []motion
	places  []place
	objects []object

	// Scratch.
	frame, body  []byte
	due, dropped []uint32
	fresh        []uint32
	order        []uint64
}

// motion is what most updates need, kept apart so that it stays in the cache.
type motion struct {
	// described is the last of the object's other stamps.
	described uint32
	size      uint8
	record    [stream.MaxMotionSize + 7]byte
}

// place is what distances need.
type place struct {
	stream.Motion
	// radius holds the parts at any rotation.
	radius, visibility float32
}

type object struct {
	content *linkset.Linkset
	look    stream.Look
	// enter is made when it is first wanted.
	enter           []byte
	lookStamp       uint32
	public, private namespaces
	// passage goes before the enter of an object that has changed regions, or the leave of one that just has.
	passage []byte
}

type namespaces struct {
	// record is nil if there are none.
	record []byte
	stamp  uint32
}

// New returns the feed of a region.
func New(region uuid.UUID) *Feed { return &Feed{id: region} }

// Serve takes in a batch and gives each viewer a frame, if it has room and something is owed.
// It returns how many objects and bytes were sent.
func (f *Feed) Serve(b *Batch) (updates, size int) {
	f.batch = b
	f.pass++
	f.apply(b)
	f.viewers = slices.DeleteFunc(append(f.viewers, b.Opened...), (*Viewer).Closed)
	for _, v := range f.viewers {
		objects, frame := f.serve(v)
		updates, size = updates+objects, size+frame
	}
	for _, slot := range b.Freed {
		f.stamps[slot], f.objects[slot].passage = absent, nil
	}
	return updates, size
}

func grown[T any](s []T, length int) []T { return append(s, make([]T, length-len(s))...) }

func (f *Feed) apply(b *Batch) {
	f.changed, f.arrived = len(b.Descriptions)+len(b.Moves)+len(b.Freed) > 0, false
	if b.Region != f.region {
		f.region, f.regionStamp = b.Region, f.pass
		f.regionRecord = stream.Record{Kind: stream.KindRegion, Body: b.Region.Append(nil)}.Append(nil)
	}
	f.stamps, f.motions = grown(f.stamps, b.Slots), grown(f.motions, b.Slots)
	f.places, f.objects = grown(f.places, b.Slots), grown(f.objects, b.Slots)
	for i := range b.Descriptions {
		f.describe(&b.Descriptions[i])
	}
	for i := range b.Moves {
		f.move(&b.Moves[i])
	}
	for _, slot := range b.Freed {
		f.stamps[slot], f.objects[slot] = freed, object{}
	}
	for _, d := range b.Departures {
		f.objects[d.Slot].passage = f.passageRecord(d.Slot, d.Passage)
	}
	for _, s := range b.Sightings {
		s.Viewer.note(s)
	}
	for _, v := range b.Vantages {
		v.Viewer.Avatar, v.Viewer.point = v.Avatar, v.Point
	}
}

func (f *Feed) passageRecord(slot uint32, p stream.Passage) []byte {
	f.body = p.Append(f.body[:0])
	return stream.Record{Kind: stream.KindPassage, Handle: slot, Body: f.body}.Append(nil)
}

func (f *Feed) move(m *Move) {
	if was := &f.places[m.Slot].Motion; f.stamps[m.Slot] != absent && (*was != m.Motion || f.motions[m.Slot].size == 0) {
		to := &f.motions[m.Slot]
		f.body = m.Append(f.body[:0])
		to.size = uint8(len(stream.Record{Kind: stream.KindMotion, Handle: m.Slot, Body: f.body}.Append(to.record[:0])))
		*was, f.stamps[m.Slot] = m.Motion, f.pass
	}
}

func (f *Feed) describe(d *Description) {
	o := &f.objects[d.Slot]
	if d.Content == nil {
		f.stamps[d.Slot], *o = absent, object{}
		return
	}
	if o.content == nil {
		// A viewer may still hold it from before it left the world, earlier in this batch.
		f.arrived, f.motions[d.Slot].size, o.public.stamp = true, 0, f.pass
		if d.Ownership > 0 {
			o.passage = f.passageRecord(d.Slot, stream.Passage{ID: d.Look.ID, Ownership: d.Ownership})
		}
	}
	was, now := &o.look, &d.Look
	if o.content != d.Content || was.Name != now.Name || was.Type != now.Type || was.Sight != now.Sight ||
		was.Centre != now.Centre || was.Half != now.Half || !slices.Equal(was.Materials, now.Materials) {
		o.content, o.look, o.enter, o.lookStamp = d.Content, d.Look, nil, f.pass
	}
	p := &f.places[d.Slot]
	p.radius, p.visibility = now.Centre.Len()+now.Half.Len(), d.Visibility
	o.public.set(stream.Record{Kind: stream.KindPublic, Handle: d.Slot}, d.Public, f.pass)
	o.private.set(stream.Record{Kind: stream.KindPrivate, Handle: d.Slot}, d.Private, f.pass)
	if max(o.lookStamp, o.public.stamp, o.private.stamp) == f.pass {
		f.motions[d.Slot].described, f.stamps[d.Slot] = f.pass, f.pass
	}
}

func (n *namespaces) set(r stream.Record, values map[string]property.Map, pass uint32) {
	var record []byte
	if len(values) > 0 {
		r.Body, _ = json.Marshal(values) // every property has a JSON form
		record = r.Append(nil)
	}
	if !bytes.Equal(record, n.record) {
		n.record, n.stamp = record, pass
	}
}

// encoded returns an object with its enter record and its owner.
func (f *Feed) encoded(slot uint32) *object {
	o := &f.objects[slot]
	if o.enter == nil {
		root := &o.content.Parts[0]
		if details, err := root.Details(); err == nil {
			o.look.Owner = details.OwnerID
		}
		o.look.Label = root.Name
		f.body = o.look.Append(f.body[:0], o.content.Parts)
		o.enter = stream.Record{Kind: stream.KindEnter, Handle: slot, Body: f.body}.Append(make([]byte, 0, len(f.body)+11))
	}
	return o
}
