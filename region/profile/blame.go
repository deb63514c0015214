package profile

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// CellSize is the side of a map cell, in metres.
const CellSize = 16

// Blame says what some ticks' time went on. Every time is a mean for one tick, and each list
// has the costliest first.
type Blame struct {
	Ticks int `json:"ticks"`
	// Charged is the part of Mean that was charged to objects.
	Mean       Time       `json:"mean_ms"`
	Charged    Time       `json:"charged_ms"`
	Linksets   []Offender `json:"linksets"`
	Owners     []Offender `json:"owners"`
	Parcels    []Offender `json:"parcels"`
	Cells      []Offender `json:"cells"`
	Templates  []Offender `json:"templates"`
	Behaviours []Offender `json:"behaviours"`
}

// Offender is an object, or all those of one owner, parcel, cell, template or behaviour.
type Offender struct {
	// ID is a UUID, a name, or a cell's south-west corner as "x,y".
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Owner is a linkset's.
	Owner string `json:"owner,omitempty"`
	// Cost is Timed, from the clock around behaviours' hooks, and Estimated, from shares of counted work.
	Cost      Time `json:"ms"`
	Timed     Time `json:"timed_ms"`
	Estimated Time `json:"estimated_ms"`
	// System is where most of it was spent.
	System string `json:"system"`
	// Objects counts those that were sampled, which in a few ticks may not be all.
	Objects int `json:"objects"`
	// Position is where the cost is centred, or where a linkset was last seen.
	Position *[3]float32 `json:"position,omitempty"`
}

// Heat is cost by place. It lists only the cells that cost something.
type Heat struct {
	Ticks    int        `json:"ticks"`
	Size     [2]int     `json:"size"`
	CellSize int        `json:"cell_size"`
	Cells    []HeatCell `json:"cells"`
}

// HeatCell is a cell with its south-west corner, in metres.
type HeatCell struct {
	X int `json:"x"`
	Y int `json:"y"`
	Offender
}

// Blame returns the first few offenders of each kind in the recent ticks.
func (r *Recorder) Blame(q Filter, limit int) Blame { return r.account(r.chosenFrames(q)).blame(limit) }

// Heat returns every cell's cost in the recent ticks, the costliest first.
func (r *Recorder) Heat(q Filter) Heat {
	a := r.account(r.chosenFrames(q))
	heat := Heat{a.ticks, [2]int{r.subject.SizeX, r.subject.SizeY}, CellSize, []HeatCell{}}
	for _, c := range a.cells.ranked(len(a.cells)) {
		heat.Cells = append(heat.Cells, HeatCell{c.x, c.y, a.cells[c].offender(c.String(), a.ticks)})
	}
	return heat
}

type cell struct{ x, y int }

func (c cell) String() string { return fmt.Sprintf("%d,%d", c.x, c.y) }

// account adds up samples.
type account struct {
	subject                   Subject
	ticks                     int
	total, charged            time.Duration
	linksets, owners, parcels ledger[uuid.UUID]
	cells                     ledger[cell]
	templates, behaviours     ledger[string]
	ownerOf                   map[*linkset.Linkset]uuid.UUID
}

type ledger[K comparable] map[K]*entry

type entry struct {
	// order is that of first appearance, and settles ties.
	order            int
	name             string
	owner            *uuid.UUID
	timed, estimated time.Duration
	systems          map[string]time.Duration
	objects          map[uuid.UUID]struct{}
	// moment is the sum of positions times costs, and placed that of those costs.
	moment [3]float64
	placed float64
}

func (r *Recorder) account(frames iter.Seq[*Frame]) *account {
	a := &account{
		subject: r.subject, linksets: ledger[uuid.UUID]{}, owners: ledger[uuid.UUID]{}, parcels: ledger[uuid.UUID]{},
		cells: ledger[cell]{}, templates: ledger[string]{}, behaviours: ledger[string]{}, ownerOf: map[*linkset.Linkset]uuid.UUID{},
	}
	for f := range frames {
		a.ticks, a.total = a.ticks+1, a.total+time.Duration(f.Duration)
		for i := range f.Samples {
			a.add(&f.Samples[i], f.Parcels)
		}
	}
	return a
}

func (a *account) add(s *Sample, parcels []*archive.Parcel) {
	a.charged += s.Cost
	if s.Template != "" {
		a.templates.charge(s.Template, s)
	}
	if s.Behaviour != "" {
		a.behaviours.charge(s.Behaviour, s)
	}
	object := a.linksets.charge(s.ID, s)
	if s.Content == nil {
		object.name = cmp.Or(s.Name, object.name, s.Template)
		return
	}
	owner, known := a.ownerOf[s.Content]
	if !known && len(s.Content.Parts) > 0 {
		details, _ := s.Content.Parts[0].Details() // what cannot be read has no owner
		owner, a.ownerOf[s.Content] = details.OwnerID, details.OwnerID
	}
	a.owners.charge(owner, s)
	object.name, object.owner = cmp.Or(s.Name, s.Content.Name()), &owner
	object.moment, object.placed = [3]float64{float64(s.Position[0]), float64(s.Position[1]), float64(s.Position[2])}, 1

	x, y := int(min(max(s.Position[0], 0), float32(a.subject.SizeX-1))), int(min(max(s.Position[1], 0), float32(a.subject.SizeY-1)))
	a.cells.charge(cell{x - x%CellSize, y - y%CellSize}, s)
	if at := slices.IndexFunc(parcels, func(p *archive.Parcel) bool { return p.Contains(x, y, a.subject.SizeX) }); at >= 0 {
		a.parcels.charge(parcels[at].GlobalID, s).name = parcels[at].Name
	}
}

func (l ledger[K]) charge(key K, s *Sample) *entry {
	e := l[key]
	if e == nil {
		e = &entry{order: len(l), systems: map[string]time.Duration{}, objects: map[uuid.UUID]struct{}{}}
		l[key] = e
	}
	if s.Behaviour != "" {
		e.timed += s.Cost
	} else {
		e.estimated += s.Cost
	}
	e.systems[s.System] += s.Cost
	if e.objects[s.ID] = struct{}{}; s.Content != nil {
		for axis, at := range s.Position {
			e.moment[axis] += float64(at) * float64(s.Cost)
		}
		e.placed += float64(s.Cost)
	}
	return e
}

func (l ledger[K]) ranked(limit int) []K {
	keys := slices.SortedFunc(maps.Keys(l), func(a, b K) int {
		first, second := l[a], l[b]
		return cmp.Or(cmp.Compare(second.timed+second.estimated, first.timed+first.estimated), first.order-second.order)
	})
	return keys[:min(limit, len(keys))]
}

func (l ledger[K]) top(limit, ticks int) []Offender {
	offenders := []Offender{}
	for _, key := range l.ranked(limit) {
		offenders = append(offenders, l[key].offender(fmt.Sprint(key), ticks))
	}
	return offenders
}

func (e *entry) offender(id string, ticks int) Offender {
	o := Offender{ID: id, Name: e.name, Timed: Time(e.timed) / Time(ticks), Estimated: Time(e.estimated) / Time(ticks), Objects: len(e.objects)}
	o.Cost = o.Timed + o.Estimated
	o.System = slices.MaxFunc(slices.Sorted(maps.Keys(e.systems)), func(a, b string) int { return cmp.Compare(e.systems[a], e.systems[b]) })
	if e.owner != nil {
		o.Owner = e.owner.String()
	}
	if e.placed > 0 {
		o.Position = &[3]float32{float32(e.moment[0] / e.placed), float32(e.moment[1] / e.placed), float32(e.moment[2] / e.placed)}
	}
	return o
}

func (a *account) blame(limit int) Blame {
	n := a.ticks
	return Blame{
		Ticks: n, Mean: Time(a.total) / Time(max(n, 1)), Charged: Time(a.charged) / Time(max(n, 1)),
		Linksets: a.linksets.top(limit, n), Owners: a.owners.top(limit, n), Parcels: a.parcels.top(limit, n),
		Cells: a.cells.top(limit, n), Templates: a.templates.top(limit, n), Behaviours: a.behaviours.top(limit, n),
	}
}
