package region

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
	"github.com/heartland-sim/heartland/systems/collision"
)

const (
	// maxAdvance is the most time in transit that is made up for.
	maxAdvance = time.Second
	// A delivery of this many parts is marked in the profile.
	markedParts = 500
)

// receipts is the verdicts given to one sender, which has settled every number below Floor.
type receipts struct {
	Floor    uint64
	Verdicts []Verdict
}

func (v Verdict) compare(number uint64) int { return cmp.Compare(v.Number, number) }

// Admit gives a verdict on each hand-over, and the same again if it comes again. What is accepted
// runs here at once. With a capacity above 0, it refuses what would take the region past that many
// parts. Call it in [Region.Commit], and send no verdict before that has returned nil.
func (s *Scene) Admit(delivery Delivery, capacity int) (verdicts []Verdict) {
	s.finishJobsIfRepeatable()
	if s.recorded() {
		defer s.note("Admit", delivery, capacity)()
	}
	r, parts := s.owner(), 0
	if len(delivery.Handovers) == 0 {
		return nil
	}
	known := cmp.Or(r.border.inbox[delivery.From], &receipts{})
	known.Floor, r.border.inbox[delivery.From] = max(known.Floor, delivery.Handovers[0].Number), known
	known.Verdicts = slices.DeleteFunc(known.Verdicts, func(v Verdict) bool { return v.Number < known.Floor })
	for i := range delivery.Handovers {
		h := &delivery.Handovers[i]
		verdict := Verdict{Number: h.Number}
		if at, found := slices.BinarySearchFunc(known.Verdicts, h.Number, Verdict.compare); found {
			verdict = known.Verdicts[at]
		} else if h.Number < known.Floor {
			verdict.Refusal = "the hand-over was settled before"
		} else {
			if err := r.receive(delivery.From, h, capacity); err != nil {
				verdict.Refusal = fmt.Sprintf("%q refuses it: %.200s", r.Name(), err.Error())
			} else {
				parts += h.parts()
			}
			known.Verdicts = slices.Insert(known.Verdicts, at, verdict)
		}
		verdicts = append(verdicts, verdict)
	}
	if r.keep(inboxSpace, delivery.From.String(), known); parts >= markedParts {
		r.Mark(fmt.Sprintf("%d parts arrived from another region", parts))
	}
	return verdicts
}

// Accepted lists, by sender, the hand-overs that were accepted and may not be settled there yet.
// Whoever deletes the region must go on answering for them.
func (s *Scene) Accepted() map[uuid.UUID][]uint64 {
	accepted := map[uuid.UUID][]uint64{}
	for from, known := range s.owner().border.inbox {
		for _, v := range known.Verdicts {
			if v.Refusal == "" {
				accepted[from] = append(accepted[from], v.Number)
			}
		}
	}
	return accepted
}

func (r *Region) receive(from uuid.UUID, h *Handover, capacity int) error {
	if err := r.examine(h); err != nil {
		return err
	}
	if capacity > 0 && r.census.parts.Count()+h.parts() > capacity {
		return fmt.Errorf("it is full, at %d parts", capacity)
	}
	for _, guard := range r.border.guards {
		if err := r.nested(func() error { return guard(h) }); err != nil {
			return err
		}
	}
	objects := make([]store.Object, len(h.Travellers))
	for i, t := range h.Travellers {
		l := withClock(new(*t.Linkset), r.clock)
		if len(l.Parts) > 0 {
			l.Position = h.To.Position.Add(l.Position.Sub(h.Origin))
		}
		objects[i].Linkset = l
	}
	a, err := newAdoption(r, objects, adoptionOptions{travelled: true})
	if err != nil {
		return err
	}
	for i, t := range h.Travellers {
		next := &a.arrivals[i]
		next.Key, next.persistent, next.stride = r.nextKey(next.saved.Template), t.Persistent, t.Stride
		r.border.passports[next.ID] = passport{Ownership: t.Ownership, First: t.First}
		if h.Edge && len(next.Parts) > 0 {
			r.bringOverEdge(h, next, i == 0)
		}
	}
	a.advance(math.MaxInt)
	for i := range a.arrivals {
		if o := a.arrivals[i].object; o.Exists() {
			o.noteAbroad(true)
			o.keepPassport()
			o.resumeLife(h.Travellers[i].Life)
			o.completeArrival(from, h, i == 0)
		}
	}
	for i := range a.arrivals {
		if o := a.arrivals[i].object; o.Exists() {
			r.border.listeners.tell(r, h.crossing(Arrived, o, i == 0, from, ""))
		}
	}
	return nil
}

// examine returns what is wrong with a hand-over. An object that comes back while it is still held
// here shows by its ownership number that it was accepted, so that earlier hand-over is settled.
func (r *Region) examine(h *Handover) error {
	if len(h.Travellers) == 0 {
		return errors.New("it is empty")
	}
	seen := make(map[uuid.UUID]bool, len(h.Travellers))
	for _, t := range h.Travellers {
		l := t.Linkset
		if l == nil || l.ID == uuid.Nil || seen[l.ID] || len(l.Parts) > MaxParts {
			return errors.New("an object has no id, comes twice or has too many parts")
		}
		seen[l.ID] = true
		if d := r.border.held[l.ID]; d != nil {
			if sent := d.Travellers[slices.Index(d.Members, l.ID)]; t.First == sent.First && t.Ownership > sent.Ownership {
				d.settle(r, "")
			}
		}
		if !r.lookUp(l.ID).IsZero() {
			return fmt.Errorf("the id %s is in use", l.ID)
		}
	}
	return cmp.Or(CheckPosition(h.To.Position), CheckPosition(h.Origin))
}

// bringOverEdge moves the leader on by its time in transit, and keeps what is not carried inside the region.
func (r *Region) bringOverEdge(h *Handover, next *arrival, lead bool) {
	l, walks := next.Linkset, lead && next.stride != nil
	if walks && r.retrace(l, next.stride.Beat) {
		return
	}
	if lead && l.Keyframes == "" && next.values[pathName]["running"] != true {
		r.advance(l, float32(min(max(h.Elapsed, -r.period), maxAdvance).Seconds()), walks || l.Physical())
	}
	if !walks {
		l.Position = r.within(l.Position)
	}
}

// advance takes what collides no further than to whatever is in its way.
func (r *Region) advance(l *linkset.Linkset, seconds float32, collides bool) {
	to := l.Position.Add(l.Velocity.Mul(seconds))
	if seconds == 0 || CheckPosition(to) != nil {
		return
	}
	if collides && seconds > 0 && to != l.Position {
		reach := to.Add(l.Velocity.Normalize().Mul(l.Parts[0].Scale.Len() / 2))
		if _, blocked, err := r.collision.Ray(l.Position, reach, collision.Filter{}); blocked || err != nil {
			return
		}
	}
	if l.Position = to; !collides {
		l.Position, l.Velocity = to.Add(l.Acceleration.Mul(seconds*seconds/2)), l.Velocity.Add(l.Acceleration.Mul(seconds))
	}
	if spin := l.AngularVelocity.Len(); spin > 0 {
		l.Rotation = mgl32.QuatRotate(spin*seconds, l.AngularVelocity.Mul(1/spin)).Mul(l.Rotation).Normalize()
	}
}

func (o Object) completeArrival(from uuid.UUID, h *Handover, lead bool) {
	if lead && h.To.Points != nil {
		if _, err := o.Set(Values{Restore.Name: {"points": *h.To.Points}}); err != nil {
			o.region.warn("an arrival's restore points cannot be set", "object", o.id, "error", err)
		}
	}
	if !h.Edge {
		return
	}
	if o.region.avatars.Has(o.entity) {
		o.bar(from, avatarDwell)
	}
	shift := h.To.Position.Sub(h.Origin)
	if w := Wander.State(o); w != nil {
		w.Home, w.Target = w.Home.Add(shift), w.Target.Add(shift)
	}
	if p := Patrol.State(o); p != nil {
		for i := range p.Points {
			p.Points[i] = p.Points[i].Add(shift)
		}
	}
}
