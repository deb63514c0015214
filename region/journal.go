package region

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/internal/imprint"
)

// journal writes down what reaches the region from outside, and in a replay reads it back.
//
// Commands are closures, so it records what they do instead: the outermost call of each method
// that changes something, with its arguments. What such a call or a beat sets off by itself,
// hooks included, a replay does again. A method takes part by beginning with
//
//	if o.recorded() {
//		defer o.note("Name", arguments)()
//	}
type journal struct {
	// recording says that some recorder has begun. open adds that a call now comes from outside.
	recording, open, beating bool
	// definitions stands still during a beat or a call, while the catalog may not.
	definitions *definitions

	entries imprint.Encoder
	// entered says that the command in hand has an entry.
	entered bool
	// source is the random source as the last entry left it.
	source rand.PCG
	// writes is what has been written from outside, straight to the tables.
	writes   []write
	warnings []string
	// columns has each column's hash at the last frame.
	columns  map[uint64]uint64
	observer func(ecs.Entity, string)

	recorders []*Recorder
	camera
	// nudging says that a paused region will be told to go on with its picture.
	nudging atomic.Bool

	// replaying says that the region is a replay's, and playing has the entries of its frame in hand.
	replaying bool
	playing   *imprint.Decoder
}

type write struct {
	entity    ecs.Entity
	component string
}

const unrecordedStructure = "a command added or removed rows or components straight in the tables, which is not recorded"

// inputs has, as its exported methods, the entries that are not methods of Scene or Object.
type inputs struct{ region *Region }

func (o Object) recorded() bool  { return o.region != nil && o.region.journal.open }
func (s *Scene) recorded() bool  { return s.region.journal.open }
func (in inputs) recorded() bool { return in.region.journal.open }

func (o Object) note(method string, arguments ...any) (end func()) {
	return o.region.note(o, method, arguments)
}

func (s *Scene) note(method string, arguments ...any) (end func()) {
	return s.region.note(s, method, arguments)
}

func (in inputs) note(method string, arguments ...any) (end func()) {
	return in.region.note(in, method, arguments)
}

func (r *Region) note(receiver any, method string, arguments []any) (end func()) {
	j := &r.scene.owner().journal
	j.shut(r)
	j.enter(receiver, method, arguments...)
	return func() { j.reopen(r) }
}

// receivers is the types whose methods are entries. An entry starts with its number here, from 1.
var receivers = []reflect.Type{reflect.TypeFor[Object](), reflect.TypeFor[*Scene](), reflect.TypeFor[inputs]()}

func (j *journal) enter(receiver any, name string, arguments ...any) {
	method, _ := reflect.TypeOf(receiver).MethodByName(name)
	// Properties are flattened by the method anyway, but a message's body is not.
	if j.entered, j.entries.Flattened = true, nil; name == "Send" {
		j.entries.Flattened = j.warnFlattened
	}
	j.entries.Encode(new(uint8(1+slices.Index(receivers, reflect.TypeOf(receiver)))), &name)
	for i, argument := range append([]any{receiver}, arguments...) {
		value := reflect.New(method.Type.In(i))
		if argument != nil {
			value.Elem().Set(reflect.ValueOf(argument))
		}
		j.entries.Encode(value.Interface())
	}
	j.entries.Flattened = j.warnFlattened
}

// play makes the calls up to the end of a run of entries.
func (j *journal) play(r *Region) {
	for {
		var receiver uint8
		var name string
		if j.playing.Decode(&receiver); receiver == 0 || int(receiver) > len(receivers) {
			return
		}
		j.playing.Decode(&name)
		method, known := receivers[receiver-1].MethodByName(name)
		if !known {
			j.playing.Fail(imprint.ErrOtherType)
			return
		}
		var arguments []reflect.Value
		for typ := range method.Type.Ins() {
			value := reflect.New(typ)
			j.playing.Decode(value.Interface())
			arguments = append(arguments, value.Elem())
		}
		call := method.Func.Call
		if method.Type.IsVariadic() {
			call = method.Func.CallSlice
		}
		if j.playing.Err() == nil {
			_ = r.guardCommand(func() error { call(arguments); return nil })
		}
	}
}

// exchange writes values while recording, and overwrites them in a replay.
func (j *journal) exchange(pointers ...any) {
	if j.playing != nil {
		j.playing.Decode(pointers...)
	} else {
		j.entries.Encode(pointers...)
	}
}

// observed passes on a fact that other goroutines decide. A replay gets the recorded one.
func observed[T any](r *Region, fact T) T {
	if j := &r.journal; j.playing != nil || j.recording && !j.open {
		copied := fact
		j.exchange(&copied)
		return copied
	}
	return fact
}

// reopen has calls and writes count as coming from outside.
func (j *journal) reopen(r *Region) {
	j.open, j.source = true, r.source
	r.tables.World.Observe(j.observer)
}

func (j *journal) observe(e ecs.Entity, component string) {
	if component == "" {
		j.warn(unrecordedStructure)
	} else if next := (write{e, component}); !slices.Contains(j.recentWrites(), next) {
		j.writes = append(j.writes, next)
	}
}

// recentWrites is those whose pointers the command may still be writing through.
func (j *journal) recentWrites() []write { return j.writes[max(len(j.writes)-8, 0):] }

// shut enters what has changed from outside without a call.
func (j *journal) shut(r *Region) {
	j.open = false
	r.tables.World.Observe(nil)
	in := inputs{r}
	if now := r.config.Catalog.current.Load(); now != j.definitions {
		j.definitions = now
		j.enter(in, "Define", imprint.Share(now.declared()))
	}
	if r.source != j.source {
		j.enter(in, "Seed", r.source)
	}
	for _, w := range j.writes {
		j.enter(in, "Write", w.entity, w.component)
		in.Write(w.entity, w.component)
	}
	j.writes = append(j.writes[:0], j.recentWrites()...)
}

// endEntries ends a run of entries.
func (j *journal) endEntries(r *Region) {
	j.shut(r)
	j.entries.Encode(new(uint8(0)))
	j.writes = j.writes[:0]
}

// Seed sets the random source, from which a command has drawn.
func (in inputs) Seed(source rand.PCG) { in.region.source = source }

// Write exchanges a value that a command has had a pointer to.
func (in inputs) Write(e ecs.Entity, component string) {
	r, j := in.region, &in.region.journal
	switch value := r.tables.World.Mut(e, component).(type) {
	case nil:
	case *[]*attachment:
		// In a replay the queue lacks the timers that the command started.
		queued := r.timers.serial
		j.exchange(&r.timers.serial)
		for _, a := range *value {
			a.remember(r, j.exchange)
			r.timers.requeue(e, a, queued)
		}
	default:
		j.exchange(value)
	}
}

// ApplyChanges ends a command.
func (in inputs) ApplyChanges() {
	if in.recorded() {
		defer in.note("ApplyChanges")()
	}
	in.region.applyChanges()
}

// endCommand is applyChanges for work that came from outside.
func (r *Region) endCommand() {
	j := &r.journal
	if j.open && (j.entered || len(j.writes) > 0) {
		inputs{r}.ApplyChanges()
		j.entered, j.writes = false, j.writes[:0]
	} else {
		r.applyChanges()
	}
	if j.busy() && !j.beating {
		j.betweenBeats(r)
	}
}

// fromOutside runs, within a beat, work that a replay lacks the means for, such as the commands.
// Its calls are recorded, and a replay makes those in its place.
func (r *Region) fromOutside(work func()) {
	switch j := &r.journal; {
	case j.playing != nil:
		j.play(r)
	case j.recording && !j.open:
		j.reopen(r)
		defer j.endEntries(r)
		work()
	default:
		work()
	}
}

func (j *journal) warn(warning string) { j.warnings = addWarnings(j.warnings, warning) }

func (j *journal) warnFlattened(typ reflect.Type) { j.warn(flattened(typ)) }

func flattened(typ reflect.Type) string {
	return "a " + typ.String() + " in an interface was recorded as plain property values"
}

func (j *journal) beginBeat(r *Region) {
	if j.beating = true; j.recording {
		j.endEntries(r)
	}
}

// endBeat runs once the beat has been reported.
func (j *journal) endBeat(r *Region) {
	if j.beating = false; j.busy() {
		j.afterBeat(r)
	}
}
