package feed

import (
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/stream"
)

const (
	// patience is how many metres nearer an object counts for each pass that it has waited,
	// which is why none starves.
	patience = 8
	// distant is the metres beyond which motion is shed under load.
	distant = 32
	// fewEnters may go in any order, if all fit.
	fewEnters = 16
)

// serve returns the objects and the bytes that it sent.
func (f *Feed) serve(v *Viewer) (objects, size int) {
	looked := len(v.sightings) > 0
	if camera := v.Camera.Load(); camera != nil {
		looked = f.lookRound(v, camera)
	} else if looked {
		f.takeSightings(v)
	}
	f.due = f.due[:0]
	if looked || f.changed || v.behind {
		f.findDue(v)
	}
	v.credit = min(v.credit, 0) + int(v.Allowance.Load())
	if v.behind = len(f.due) > 0; v.credit <= 0 || !v.Sink.Ready() {
		f.keepWaiting(v, f.due)
		return 0, 0
	}

	header := stream.Header{Region: f.id, Tick: f.batch.Tick}
	f.frame = header.Append(f.frame[:0])
	if v.told < f.regionStamp {
		f.frame = append(f.frame, f.regionRecord...)
	}
	f.frame = append(f.frame, v.leaving...) // first, since their handles may be used again
	owed, left := len(f.due), v.left
	v.leaving, v.left = v.leaving[:0], 0
	objects = f.appendDue(v)
	if v.behind = objects < owed; !v.behind && !f.batch.Loading {
		header.Flags |= stream.Settled
	}
	if f.loaded(v, f.due[objects:]) {
		header.Flags |= stream.Loaded
	}
	if f.batch.Paused {
		header.Flags |= stream.Paused
	}
	// An empty frame each second keeps the client's clock right.
	if len(f.frame) == stream.HeaderSize && header.Flags == v.flags && float32(f.pass-v.told) < f.region.Hz && f.pass >= v.brisk {
		return 0, 0
	}
	if v.flags = header.Flags; v.told == 0 {
		header.Flags |= stream.Reset
	}
	header.Append(f.frame[:0])
	v.told, v.credit = f.pass, v.credit-len(f.frame)
	v.Sink.Send(f.frame)
	return objects + left, len(f.frame)
}

// loaded reports whether none of the first view is among what is still unsent.
func (f *Feed) loaded(v *Viewer, unsent []uint32) bool {
	if v.full == 0 && !f.batch.Loading {
		v.full = f.pass
	}
	first := func(i uint32) bool { return v.entries[i].seen == absent && v.entries[i].since <= v.full }
	return v.flags&stream.Loaded != 0 || v.full != 0 && !slices.ContainsFunc(unsent, first)
}

// findDue lists the indexes of the entries that are owed something, once those that have gone are out.
func (f *Feed) findDue(v *Viewer) {
	due, stamps, count := slices.Grow(f.due, len(v.entries))[:len(v.entries)], f.stamps, 0
	for i, e := range v.entries {
		due[count] = uint32(i)
		if stamps[e.slot] != e.seen {
			count++
		}
	}
	f.due, f.dropped = due[:0], f.dropped[:0]
	for _, i := range due[:count] {
		switch e := &v.entries[i]; stamps[e.slot] {
		case absent:
			f.forget(v, e)
		case freed:
			f.dropped = append(f.dropped, i)
		default:
			f.due = append(f.due, i-uint32(len(f.dropped)))
		}
	}
	f.remove(v, f.dropped)
}

func (f *Feed) keepWaiting(v *Viewer, indexes []uint32) {
	for _, i := range indexes {
		if e := &v.entries[i]; e.since == 0 {
			e.since = f.pass
		}
	}
}

// appendDue appends as much as the credit allows, nearest first, and returns how many objects that is.
func (f *Feed) appendDue(v *Viewer) (sent int) {
	if f.batch.Shedding > 0 {
		f.shed(v)
	}
	if !f.allFit(v) {
		f.keepWaiting(v, f.due)
		f.sortDue(v)
	}
	for _, i := range f.due {
		if sent > 0 && len(f.frame) >= v.credit {
			break
		}
		e := &v.entries[i]
		m := &f.motions[e.slot]
		if m.described > e.seen {
			f.appendDescription(v, e)
		}
		f.frame = append(f.frame, m.record[:m.size]...)
		e.seen, e.since = f.stamps[e.slot], 0
		sent++
	}
	return sent
}

// shed holds back the motion of distant objects until it has waited one or three passes.
func (f *Feed) shed(v *Viewer) {
	f.keepWaiting(v, f.due)
	eye, wait := f.eye(v), uint32(1)<<f.batch.Shedding-1
	f.due = slices.DeleteFunc(f.due, func(i uint32) bool {
		e := &v.entries[i]
		return f.pass-e.since < wait && f.motions[e.slot].described <= e.seen && f.distance(e.slot, eye) > distant
	})
}

// allFit spares most frames a sort.
func (f *Feed) allFit(v *Viewer) bool {
	size, described := len(f.frame), 0
	for _, i := range f.due {
		e := &v.entries[i]
		m := &f.motions[e.slot]
		if size += int(m.size); m.described > e.seen {
			o := f.encoded(e.slot)
			size += len(o.passage) + len(o.enter) + len(o.public.record) + len(o.private.record)
			if described++; described > fewEnters && e.seen == absent {
				return false
			}
		}
	}
	return size <= v.credit
}

func (f *Feed) sortDue(v *Viewer) {
	eye, oldest := f.eye(v), f.pass
	for _, i := range f.due {
		oldest = min(oldest, v.entries[i].since)
	}
	f.order = f.order[:0]
	for _, i := range f.due {
		e := &v.entries[i]
		// The bits of floats that are not negative sort as the floats do.
		rank := f.distance(e.slot, eye) + patience*float32(e.since-oldest)
		if e.seen == absent && f.objects[e.slot].passage != nil && v.flags&stream.Loaded != 0 {
			rank = 0 // its leave from the last region may be waiting for this
		}
		f.order = append(f.order, uint64(math.Float32bits(rank))<<32|uint64(i))
	}
	slices.Sort(f.order)
	for i, key := range f.order {
		f.due[i] = uint32(key)
	}
}

func (f *Feed) appendDescription(v *Viewer, e *entry) {
	o := f.encoded(e.slot)
	if v.Roams && e.seen == absent {
		f.frame = append(f.frame, o.passage...)
	}
	restyled, start := o.lookStamp > e.seen, len(f.frame)
	if restyled {
		if f.frame = append(f.frame, o.enter...); e.seen != absent {
			f.frame[start] = byte(stream.KindLook)
		}
	}
	f.appendNamespaces(&o.public, stream.KindPublic, e, false)
	if v.owns(o) {
		f.appendNamespaces(&o.private, stream.KindPrivate, e, restyled)
	}
}

// appendNamespaces sends those that have changed, or that a look has just cleared.
func (f *Feed) appendNamespaces(n *namespaces, kind stream.Kind, e *entry, cleared bool) {
	switch changed := n.stamp > e.seen; {
	case n.record != nil && (changed || cleared):
		f.frame = append(f.frame, n.record...)
	case changed && e.seen != absent:
		f.frame = stream.Record{Kind: kind, Handle: e.slot, Body: []byte("{}")}.Append(f.frame)
	}
}
