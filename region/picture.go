package region

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/internal/imprint"
)

// picture is all of a region between two beats. What lies outside the tables is copied in that
// moment, but for the spatial indexes. They and the tables follow in slices, and what never changes is read later still, beside the heartbeat.
type picture struct {
	firstTick   uint64
	definitions *definitions
	// copied is closed when the owner has no more to do. Until then the rest is the owner's.
	copied chan struct{}
	// print waits for that, and compresses the picture.
	print func() *printed

	header        RecordingHeader
	tables        *ecs.Snapshot
	setting, rest imprint.Draft
	handles       []any
}

type printed struct {
	header RecordingHeader
	packer
}

// setting is what a replay needs before the tables.
type setting struct {
	catalog imprint.Shared[declared]
	bound   []string
	heights imprint.Shared[[]float32]
}

// camera takes a region's pictures, one at a time.
type camera struct {
	picture *picture
	// film brings memory for the next picture, made ready beside the heartbeat: page faults
	// would cost several times what the copying does.
	film chan []byte
	// lastBytes is the film that the last picture used.
	lastBytes int
	// waited counts the beats that have left too little time for the picture.
	waited int
}

// sliceBytes is how much of the tables is copied between looks at the clock.
const sliceBytes = 64 << 10

var never = time.Unix(1<<40, 0)

func (r *Region) handles() []any { return []any{r, &r.scene} }

// develop works on a picture until a deadline, but always a little, and reports whether more is to be done.
func (j *journal) develop(r *Region, deadline time.Time) (waits bool) {
	if j.picture == nil {
		if !slices.ContainsFunc(j.recorders, (*Recorder).wantsPicture) {
			return false
		}
		film, ready := j.prepare(r, deadline)
		if !ready {
			return true
		}
		j.flush(r)
		j.picture = r.takePicture(film)
		j.lastBytes = j.picture.rest.Len()
		j.begin(r, j.picture)
	}
	for !j.picture.copy(sliceBytes) {
		if time.Now().After(deadline) {
			return true
		}
	}
	close(j.picture.copied)
	j.picture = nil
	return slices.ContainsFunc(j.recorders, (*Recorder).wantsPicture)
}

// prepare does ahead whatever would make the moment of the picture long.
func (c *camera) prepare(r *Region, deadline time.Time) (film []byte, ready bool) {
	const small, perEntity, perLinkset, perBody = 1 << 20, 16, 256, 4096
	w, counts := r.tables.World, r.census.count()
	size := max(c.lastBytes+c.lastBytes/8, perEntity*w.Len()+perLinkset*counts.Linksets+perBody*counts.AwakeBodies)
	if size > small && c.film == nil {
		c.film = make(chan []byte, 1)
		go func(made chan<- []byte) {
			film := make([]byte, size)
			for at := 0; at < size; at += os.Getpagesize() {
				film[at] = 1
			}
			made <- film
		}(c.film)
	}
	worked := false
	for ; !w.PrepareHash(); worked = true {
		if time.Now().After(deadline) {
			return nil, false
		}
	}
	// An import's objects are too many to copy in a moment.
	if w.Hash(); r.importing != nil || c.film != nil && (worked || len(c.film) == 0) {
		return nil, false
	}
	if c.film == nil {
		return nil, true
	}
	const linksetTime, bodyTime, patience = 20 * time.Nanosecond, time.Microsecond, 20
	pause := time.Duration(counts.Linksets)*linksetTime + time.Duration(counts.AwakeBodies)*bodyTime
	if c.waited++; pause > r.period-r.beat.Duration && c.waited < patience {
		return nil, false
	}
	film, c.film, c.waited = <-c.film, nil, 0
	return film, true
}

func (r *Region) takePicture(film []byte) *picture {
	p := &picture{definitions: r.definitions(), copied: make(chan struct{}), tables: r.tables.World.Snapshot(), handles: r.handles()}
	p.header, p.firstTick = r.recordingHeader(p.definitions), r.tick.Number+1
	p.print = sync.OnceValue(func() *printed {
		<-p.copied
		out := &printed{}
		p.write(func(draft imprint.Draft) { writeRecord(draft, out.add) })
		out.seal()
		out.header = p.header
		return out
	})
	p.tables.Freeze(func(_ string, run any) any { return p.freeze(r, run) })

	e := p.encoder()
	e.Encode(&setting{imprint.Share(p.definitions.declared()), slices.Sorted(maps.Keys(r.bindings)), imprint.Share(new(r.collision.Heights()))})
	p.setting = e.Take()
	e.Use(film)
	e.Borrows = true
	r.remember(e.Encode, false)
	report := frameReport{tick: r.tick.Number}
	report.hash, report.columns = hashColumns(r.tables.World, map[uint64]uint64{})
	e.Encode(&report)
	p.rest = e.Take()
	return p
}

// copy copies about that many more bytes, and reports whether that was all. The indexes come
// first, since a change to one may have to copy much of it at once.
func (p *picture) copy(bytes int) (done bool) { return p.rest.Fill(bytes) && p.tables.Copy(bytes) }

func (p *picture) encoder() *imprint.Encoder {
	return &imprint.Encoder{Fixed: p.handles, Flattened: p.header.warnFlattened}
}

// freeze encodes at once the values that plug-ins can change in place.
func (p *picture) freeze(r *Region, run any) any {
	switch run.(type) {
	case *[]header, *[]*linkset.Linkset, *[]traits, *[]Values, *[]avatarState, *[]pathState, *[]string:
		return nil
	}
	e := p.encoder()
	r.rememberRun(run, e.Encode, false)
	return e.Take()
}

// write passes on the picture's records, on any goroutine once it is copied. Each lasts for the call.
func (p *picture) write(record func(imprint.Draft)) {
	e := p.encoder()
	record(p.setting)
	e.Encode(new(p.tables.Outline()))
	record(e.Take())
	var buffer []byte
	for _, run := range p.tables.Chunks {
		draft, frozen := run.(imprint.Draft)
		if !frozen {
			e.Use(buffer)
			e.Encode(run)
			draft = e.Take()
			buffer, _ = draft.Bytes()
		}
		record(draft)
		runtime.Gosched() // the heartbeat's workers come first
	}
	record(p.rest)
}

// remember passes pointers to all that the region keeps outside its tables, and cannot work out
// from them, to a function that saves or restores them.
func (r *Region) remember(visit func(...any), restoring bool) {
	d, g := &r.directory, &r.geometries
	visit(&r.tick.Number, &r.clock, &r.starts, &r.source, &r.timers.serial, &d.lastKey, &d.departed, &d.departedEarlier)
	visit(&r.sitters, &r.pending, &r.doomed, &r.displaced, &r.importing, &r.estate.owner, &r.estate.tiles)
	visit(&g.entries, &g.free, &g.unused, &g.builds, &r.border.ledger)

	land, data, loading := imprint.Share(r.estate.land), imprint.Share(new(maps.Clone(r.data))), slices.Collect(maps.Keys(r.loads))
	var disabled []string
	for _, p := range r.phases {
		if added, ok := p.system.(*guardedSystem); ok && added.disabled {
			disabled = append(disabled, p.name)
		}
	}
	if visit(&land, &data, &loading, &disabled); restoring {
		r.estate.land, r.data, r.loads = land.Value, *data.Value, map[ecs.Entity]*load{}
		for _, e := range loading {
			r.loads[e] = &load{done: make(chan struct{})}
		}
		for _, p := range r.phases {
			if added, ok := p.system.(*guardedSystem); ok {
				added.disabled = slices.Contains(disabled, p.name)
			}
		}
	}
	r.kinematics.Remember(visit)
	r.collision.Remember(visit)
	r.perception.Remember(visit)
	r.dirty.Remember(visit)
}

// rememberRun is remember for some rows of one column.
func (r *Region) rememberRun(run any, visit func(...any), restoring bool) {
	rows, attached := run.(*[][]*attachment)
	if !attached {
		visit(run)
		return
	}
	for i := range *rows {
		all := &(*rows)[i]
		count := uint16(len(*all))
		for visit(&count); restoring && len(*all) < int(count); {
			*all = append(*all, &attachment{})
		}
		for _, a := range *all {
			a.remember(r, visit)
		}
	}
}

func (a *attachment) remember(r *Region, visit func(...any)) {
	defined := a.spec != nil
	visit(&a.name, &defined, &a.leftovers, &a.ticks, &a.timers, &a.passed, &a.stopped)
	if defined && a.spec == nil {
		a.spec = r.definitions().behaviours[a.name]
		a.state, _ = a.spec.restore(Object{}, nil)
	}
	if a.hash = 0; defined {
		visit(imprint.Foreign{Pointer: a.state})
	}
}

// declared is the part of a catalog that is data and not code.
type declared struct {
	types      map[string]Type
	templates  map[string]Template
	namespaces []MapNamespace
}

func (d *definitions) declared() *declared {
	data := &declared{types: d.types, templates: d.templates}
	for _, n := range d.namespaces {
		if free, ok := n.(MapNamespace); ok {
			data.namespaces = append(data.namespaces, free)
		}
	}
	return data
}

// Define gives a replay's catalog the recorded templates, types and map namespaces.
func (in inputs) Define(catalog imprint.Shared[declared]) {
	catalog.Value.addTo(in.region.config.Catalog)
}

func (d *declared) addTo(c *Catalog) {
	_ = c.change(func(next *definitions) error { // it returns this function's error
		next.types, next.templates = d.types, d.templates
		for _, n := range d.namespaces {
			next.namespaces[n.Name] = n
		}
		return nil
	})
}
