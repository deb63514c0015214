package region

import (
	"maps"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

// Outbox returns the oldest unsettled hand-overs to a region, up to about a number of parts. Call
// it in [Region.Commit], and send nothing before that has returned nil.
func (s *Scene) Outbox(to uuid.UUID, parts int) Delivery {
	r := s.owner()
	delivery := Delivery{From: r.ID()}
	for _, d := range r.border.outbox[to] {
		if parts -= d.parts(); parts < 0 && len(delivery.Handovers) > 0 {
			break
		}
		delivery.Handovers = append(delivery.Handovers, d.Handover)
	}
	return delivery
}

func (h *Handover) parts() (parts int) {
	for _, t := range h.Travellers {
		parts += max(len(t.Linkset.Parts), 1)
	}
	return parts
}

// Settle ends hand-overs to a region: the held objects go, or run again if they were refused.
// It passes over verdicts that it has had before.
func (s *Scene) Settle(to uuid.UUID, verdicts []Verdict) {
	s.finishJobsIfRepeatable()
	if s.recorded() {
		defer s.note("Settle", to, verdicts)()
	}
	r := s.owner()
	for _, v := range verdicts {
		if at, found := slices.BinarySearchFunc(r.border.outbox[to], v.Number, (*departure).compare); found {
			r.border.outbox[to][at].settle(r, v.Refusal)
		}
	}
}

// finishJobsIfRepeatable keeps a job's result from entering now before a hand-over, and now after.
func (s *Scene) finishJobsIfRepeatable() {
	if r := s.owner(); r.repeatable && !r.journal.replaying {
		r.jobs.wait()
		s.collectJobs()
	}
}

func (d *departure) settle(r *Region, refusal string) {
	b := &r.border
	if b.outbox[d.To.Region] = slices.DeleteFunc(b.outbox[d.To.Region], func(other *departure) bool { return other == d }); len(b.outbox[d.To.Region]) == 0 {
		delete(b.outbox, d.To.Region)
	}
	r.saver.putValue(outboxSpace, numberText(d.Number), "")
	if refusal != "" {
		d.takeBack(r, refusal)
		return
	}
	d.tell(r, Departed, "")
	for _, id := range slices.Backward(d.Members) {
		o := r.lookUp(id)
		if o.Spawned() {
			r.tables.Spawned.Remove(o.entity)
			r.emit(Event{Kind: Despawned, Object: o})
		}
		r.emit(Event{Kind: Unloaded, Object: o})
	}
	for _, id := range slices.Backward(d.Members) {
		o := r.lookUp(id)
		o.editHeader().relationships = nil // they go on, so the other sides keep theirs
		r.saver.erase(o)
		o.remove()
		delete(b.held, id)
	}
}

// takeBack loads the objects again from what was sent.
func (d *departure) takeBack(r *Region, refusal string) {
	objects := make([]store.Object, len(d.Members))
	for i, id := range d.Members {
		objects[i] = store.Object{Key: r.lookUp(id).Number(), Linkset: withClock(new(*d.Travellers[i].Linkset), r.clock)}
	}
	a, _ := newAdoption(r, objects, adoptionOptions{returning: true}) // this region has decoded or encoded them
	for i, id := range d.Members {
		o, next := r.lookUp(id), &a.arrivals[i]
		next.object, next.saved, next.resave, next.stride = o, savedHeader{}, true, d.Travellers[i].Stride
		o.disembody(r.tables.Spawned)
		o.editHeader().stage = stageLive
		delete(r.border.held, id)
	}
	a.advance(math.MaxInt)
	for _, was := range d.Loosened {
		if child, parent := r.lookUp(was.Child), r.lookUp(was.Parent); child.live() && child.SetParent(parent) == nil && child.Parent() == parent && parent.Exists() {
			child.setHeld(was.Held, was.Equipped)
		}
	}
	for i, id := range d.Members {
		r.lookUp(id).noteAbroad(true)
		r.lookUp(id).resumeLife(d.Travellers[i].Life)
	}
	d.tell(r, Returned, refusal)
	if lead := r.lookUp(d.Members[0]); d.Edge && lead.Exists() {
		lead.bar(d.To.Region, refusalDwell)
		lead.stopAtEdge()
	}
	for _, id := range d.Members {
		if o := r.lookUp(id); o.Exists() && o.header().condemned {
			o.destroy()
		}
	}
}

// reopenOutbox makes the travellers of stored hand-overs from their objects' rows. Those that were not persistent are gone.
func (r *Region) reopenOutbox(objects []store.Object) {
	b := &r.border
	if len(b.held) == 0 {
		return
	}
	stored := map[uuid.UUID]*linkset.Linkset{}
	for _, o := range objects {
		if b.held[o.ID] != nil {
			stored[o.ID] = o.Linkset
		}
	}
	maps.DeleteFunc(b.held, func(id uuid.UUID, _ *departure) bool { return stored[id] == nil })
	for _, to := range slices.SortedFunc(maps.Keys(b.outbox), compareIDs) {
		for _, d := range slices.Clone(b.outbox[to]) {
			lead := d.Members[0]
			if d.Members = slices.DeleteFunc(d.Members, func(id uuid.UUID) bool { return stored[id] == nil }); len(d.Members) == 0 {
				d.settle(r, "") // an import has replaced them
				continue
			} else if d.Members[0] != lead {
				d.To.Points = nil
			}
			for _, id := range d.Members {
				o, l := r.lookUp(id), new(*stored[id])
				setRow(l, o.headerRow(true))
				d.Travellers = append(d.Travellers, o.traveller(l))
			}
			d.tell(r, Departing, "")
		}
	}
}

// Distinct leaves each object only in the last of some captures that has it. An object that
// crosses while they are taken is in two, provided that no hand-over is settled meanwhile.
func Distinct(captures []*Contents) []*Contents {
	seen, distinct := map[uuid.UUID]bool{}, make([]*Contents, len(captures))
	for i, c := range slices.Backward(captures) {
		distinct[i] = new(*c)
		distinct[i].objects = slices.DeleteFunc(slices.Clone(c.objects), func(o captured) bool { return seen[o.ID] })
		for _, o := range c.objects {
			seen[o.ID] = true
		}
	}
	return distinct
}
