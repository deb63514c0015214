package region

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/systems/component"
)

// departure is a hand-over that is not yet settled. Its objects' rows stay in the store as they
// were when it left, and its travellers are made from them again after a restart.
type departure struct {
	Handover
	Members []uuid.UUID
	// Loosened is the members that left a parent behind, which a refusal gives them back.
	Loosened []loosened `json:",omitzero"`
}

type loosened struct {
	Child, Parent  uuid.UUID
	Held, Equipped bool
}

func (d *departure) compare(number uint64) int { return cmp.Compare(d.Number, number) }

// Dispatch begins to teleport the object, with its descendants and riders, all of which must be
// loaded. They are told as if unloaded, and held until [Scene.Settle] has the verdict of the
// number that it returns.
func (o Object) Dispatch(to Destination) (number uint64, err error) {
	if o.recorded() {
		defer o.note("Dispatch", to)()
	}
	if err := cmp.Or(o.settled(), o.usable(), CheckPosition(to.Position)); err != nil {
		return 0, err
	}
	if to.Region == o.region.ID() {
		return 0, failure(ErrConflict, "%s is in that region already", o)
	}
	return o.dispatch(Handover{To: to})
}

// settled refuses an object that is gone or in transit.
func (o Object) settled() error {
	if o.InTransit() {
		return ErrInTransit
	}
	return o.present()
}

// company is the object, and then all that goes where it goes.
func (o Object) company() []Object {
	all := o.Family()
	for i := 0; i < len(all); i++ {
		for _, sitter := range all[i].Sitters() {
			for _, member := range sitter.Family() {
				if !slices.Contains(all, member) {
					all = append(all, member)
				}
			}
		}
	}
	return all
}

func (o Object) dispatch(h Handover) (uint64, error) {
	r := o.region
	company, values, err := o.takeLeave()
	if err != nil {
		return 0, err
	}
	if h.Number = r.nextNumber(); !h.Edge {
		h.Origin = o.Position()
	}
	d := &departure{Handover: h}
	for _, member := range company {
		d.Members = append(d.Members, member.id)
	}
	r.border.enter(d)
	for i, member := range company {
		if member.loosen(d) {
			values[i], _ = member.capture() // as it was captured a moment ago
		}
	}
	for i, member := range company {
		d.Travellers = append(d.Travellers, member.traveller(values[i]))
		member.noteAbroad(true)
		// So that the rows have this very pose, and the clock that their timers stop at.
		r.saver.touchPose(member)
		r.behaviours.Mut(member.entity)
	}
	r.saver.collect(r)
	if slices.ContainsFunc(company, Object.Persistent) {
		stored := *d
		stored.Travellers = nil
		r.keep(outboxSpace, numberText(d.Number), stored)
	}
	for _, member := range company {
		member.editHeader().stage = stageKept
	}
	for i, member := range slices.Backward(company) {
		member.suspendNamespaces(values[i])
		member.freeze()
	}
	d.tell(r, Departing, "")
	return d.Number, nil
}

// takeLeave tells the object's company that it is leaving, and returns it with its last values.
func (o Object) takeLeave() (company []Object, values []*linkset.Linkset, err error) {
	var told []Object
	defer func() {
		for _, member := range told {
			if member.Exists() {
				member.editHeader().retiring = false
			}
		}
	}()
	// In rounds, since hooks may change the values or the company. The first finds any fault before they run.
	for range maxGenerationDepth {
		company, values = o.company(), values[:0]
		var due []Object
		for _, member := range company {
			if !member.Loaded() {
				return nil, nil, fmt.Errorf("%s: %w", member, ErrUnloaded)
			} else if member.header().retiring && !slices.Contains(told, member) {
				return nil, nil, failure(ErrConflict, "%s is leaving already", member)
			}
			l, err := member.capture()
			if err = cmp.Or(member.checkIdle(), err); err != nil {
				return nil, nil, err
			}
			listens := func(a *attachment) bool { return a.handles(hookUnload) }
			if values = append(values, l); !member.header().retiring && slices.ContainsFunc(member.attachments(), listens) {
				due = append(due, member)
			}
		}
		if len(due) == 0 {
			return company, values, o.present()
		}
		for _, member := range due {
			member.editHeader().retiring = true
		}
		told = append(told, due...)
		for _, member := range slices.Backward(due) {
			member.fire(hookUnload, argument{})
		}
	}
	return nil, nil, failure(ErrConflict, "hooks keep adding to the company of %s", o)
}

// loosen frees a member from a parent or a seat that stays, and reports whether it had one.
func (o Object) loosen(d *departure) (changed bool) {
	r := o.region
	if state := r.avatars.Get(o.entity); state != nil && state.Seat != (property.Ref{}) && r.border.held[state.Seat.ID()] != d {
		o.stand()
		changed = true
	}
	if parent := o.Parent(); !parent.IsZero() && r.border.held[parent.id] != d {
		d.Loosened = append(d.Loosened, loosened{o.id, parent.id, o.header().held, o.header().equipped})
		o.setHeld(false, false)
		o.attachTo(Object{})
		changed = true
	}
	return changed
}

func (o Object) traveller(l *linkset.Linkset) Traveller {
	c, p := o.region.tables, o.region.border.passports[o.id]
	t := Traveller{Linkset: l, Persistent: o.Persistent(), Ownership: p.Ownership + 1, First: cmp.Or(p.First, o.region.ID())}
	if wish := c.Avatar.Get(o.entity); wish != nil {
		t.Stride = &Stride{wish.Direction, wish.Climb, c.Footing.Get(o.entity).OnGround, o.region.period}
	}
	if due := o.region.expiries.Get(o.entity); due != nil {
		t.Life = max(*due-o.region.clock, 1)
	}
	return t
}

// suspendNamespaces runs the plug-ins' hooks for unloading, and leaves their saved values to be read.
func (o Object) suspendNamespaces(l *linkset.Linkset) {
	builtIn := [...]string{worldName, physicsName, inventoryName, avatarName, pathName, behavioursName}
	for _, b := range slices.Backward(o.region.namespaces) {
		if slices.Contains(builtIn[:], b.name) || !b.has(o) {
			continue
		}
		b.leave(o, false)
		for _, row := range l.Namespaces {
			if row.Name == b.name {
				values, _ := property.Decode(row.Data) // it has just been encoded
				b.restore(o, values)
			}
		}
	}
}

// freeze takes a held object out of every system but those that show it.
func (o Object) freeze() {
	r, c, e := o.region, o.region.tables, o.entity
	o.editHeader().stage = stageKept
	for _, a := range o.attachments() {
		a.stopped = true
	}
	o.retag()
	for _, tag := range [...]*ecs.Tag{c.Solid, c.Trigger, c.Kinematic, c.Awake, c.Asleep, r.playing} {
		setTag(tag, e, false)
	}
	c.Velocity.Remove(e)
	c.AngularVelocity.Remove(e)
	c.Acceleration.Remove(e)
	put(c.Body, e, component.Body{}, false)
	put(c.Force, e, component.Force{}, false)
	put(c.Mount, e, component.Mount{}, false)
	r.expiries.Remove(e)
	if o.HasBody() {
		r.moved(o)
	}
}

func (d *departure) tell(r *Region, kind CrossingKind, refusal string) {
	for i, id := range d.Members {
		r.border.listeners.tell(r, d.crossing(kind, r.lookUp(id), i == 0, d.To.Region, refusal))
	}
}

func (h *Handover) crossing(kind CrossingKind, o Object, lead bool, other uuid.UUID, refusal string) Crossing {
	c := Crossing{Kind: kind, Object: o, Lead: lead, Region: other, Number: h.Number, Edge: h.Edge, Refusal: refusal}
	if kind != Arrived {
		c.Host = h.To.Host
	}
	if h.Edge {
		c.Shift = h.To.Position.Sub(h.Origin)
	}
	return c
}

// withClock moves the timers of an object from another region to a clock, and returns it.
func withClock(l *linkset.Linkset, clock time.Duration) *linkset.Linkset {
	for _, row := range l.Namespaces {
		if row.Name == behavioursName {
			setRow(l, linkset.Namespace{Name: behavioursName, Data: onClock(row.Data, clock)})
		}
	}
	return l
}
