package ecs

import "errors"

// Buffer queues structural changes, which is allowed during iteration, and makes them
// later in order. A change to an entity that has died by then is skipped. Once it has
// grown to its load, a buffer allocates nothing.
type Buffer struct {
	world    *World
	commands []command
	// stages holds the queued values, indexed by component.
	stages []stage
}

type command struct {
	verb          verb
	value         int32
	entity, other Entity
	kind          *kind
	relation      *Relation
}

type verb uint8

const (
	verbCreate verb = iota
	verbDestroy
	verbAddValue
	verbAddTag
	verbRemove
	verbAttach
	verbDetach
)

type stage interface {
	addTo(e Entity, value int32)
	reset()
}

type typedStage[T any] struct {
	component *Component[T]
	values    []T
}

func (s *typedStage[T]) addTo(e Entity, value int32) { s.component.Add(e, s.values[value]) }

func (s *typedStage[T]) reset() {
	clear(s.values)
	s.values = s.values[:0]
}

// NewBuffer returns an empty buffer for a world.
func NewBuffer(w *World) *Buffer { return &Buffer{world: w} }

// Len is the number of queued changes.
func (b *Buffer) Len() int { return len(b.commands) }

// Create queues a new entity with no components. Its handle can be given to the
// buffer's later changes at once, and is alive from Apply on.
func (b *Buffer) Create() Entity {
	e := b.world.tables[reservedTable].create(1).Entities()[0]
	b.queue(command{verb: verbCreate, entity: e})
	return e
}

// Destroy queues [World.Destroy].
func (b *Buffer) Destroy(e Entity) { b.queue(command{verb: verbDestroy, entity: e}) }

// QueueAdd queues [Component.Add].
func (c *Component[T]) QueueAdd(b *Buffer, e Entity, value T) {
	id := b.world.own(c.kind).id
	if missing := id + 1 - len(b.stages); missing > 0 {
		b.stages = append(b.stages, make([]stage, missing)...)
	}
	s, _ := b.stages[id].(*typedStage[T])
	if s == nil {
		s = &typedStage[T]{component: c}
		b.stages[id] = s
	}
	b.queue(command{verb: verbAddValue, entity: e, kind: c.kind, value: int32(len(s.values))})
	s.values = append(s.values, value)
}

// QueueRemove queues [Component.Remove].
func (c *Component[T]) QueueRemove(b *Buffer, e Entity) { b.queueFor(c.kind, verbRemove, e) }

// QueueAdd queues [Tag.Add].
func (t *Tag) QueueAdd(b *Buffer, e Entity) { b.queueFor(t.kind, verbAddTag, e) }

// QueueRemove queues [Tag.Remove].
func (t *Tag) QueueRemove(b *Buffer, e Entity) { b.queueFor(t.kind, verbRemove, e) }

// QueueAttach queues [Relation.Attach].
func (r *Relation) QueueAttach(b *Buffer, child, parent Entity) {
	b.queue(command{verb: verbAttach, entity: child, other: parent, kind: b.world.own(r.child), relation: r})
}

// QueueDetach queues [Relation.Detach].
func (r *Relation) QueueDetach(b *Buffer, child Entity) {
	b.queue(command{verb: verbDetach, entity: child, kind: b.world.own(r.child), relation: r})
}

func (b *Buffer) queueFor(k *kind, verb verb, e Entity) {
	b.queue(command{verb: verb, entity: e, kind: b.world.own(k)})
}

func (b *Buffer) queue(c command) { b.commands = append(b.commands, c) }

// Apply makes the queued changes and empties the buffer. It returns [ErrCycle] if it
// had to leave out an attachment; all other changes are made.
func (b *Buffer) Apply() (err error) {
	w := b.world
	w.mustBeIdle("Apply")
	for _, c := range b.commands {
		switch c.verb {
		case verbCreate:
			w.bringToLife(c.entity)
		case verbDestroy:
			w.Destroy(c.entity)
		case verbAddValue:
			b.stages[c.kind.id].addTo(c.entity, c.value)
		case verbAddTag:
			c.kind.add(c.entity)
		case verbRemove:
			c.kind.remove(c.entity)
		case verbAttach:
			if errors.Is(c.relation.Attach(c.entity, c.other), ErrCycle) {
				err = ErrCycle
			}
		case verbDetach:
			c.relation.Detach(c.entity)
		}
	}
	for _, c := range b.commands {
		if c.verb == verbAddValue {
			b.stages[c.kind.id].reset()
		}
	}
	b.commands = b.commands[:0]
	return err
}

func (w *World) bringToLife(reserved Entity) {
	w.tables[reservedTable].removeRow(int(w.slots[reserved.index].row))
	t := w.tableOf(nil)
	row := t.extend(1)
	t.Entities()[row] = reserved
	w.place(t, row)
	for _, tracker := range t.trackers {
		tracker.mark(reserved)
	}
}
