package region

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/internal/imprint"
)

// Replay runs a recording in a region of its own, which keeps nothing. One goroutine owns it.
type Replay struct {
	Header RecordingHeader
	// Warnings is the header's, and how this program differs from the one that recorded.
	Warnings []string

	region *Region
	body   *zstd.Decoder
	// columns has each column's recorded hash.
	columns map[uint64]uint64
}

// ReplayedBeat reports a beat that came to the recorded hash.
type ReplayedBeat struct {
	// Beat lasts until the next. Its Duration includes the commands that ran ahead of it.
	*Beat
	Hash uint64
	// Recorded is how long the beat took when it was recorded.
	Recorded time.Duration
}

// Difference is the error of a replay that has not come to a recorded hash.
type Difference struct {
	// Tick is the one before the first if the snapshot itself differs.
	Tick uint64 `json:"tick"`
	// Table names the components of the oldest table that differs, and Columns those of its
	// columns that do. "entity" is the handles, and so which rows it has.
	Table   []string `json:"table"`
	Columns []string `json:"columns"`
}

func (d *Difference) Error() string {
	if len(d.Columns) == 0 {
		return fmt.Sprintf("tick %d differs from the recording, in no table that the replay has", d.Tick)
	}
	return fmt.Sprintf("tick %d differs from the recording in %s of the table {%s}", d.Tick, strings.Join(d.Columns, ", "), strings.Join(d.Table, ", "))
}

// OpenReplay checks a recording's file and restores its snapshot. Of the config it takes Workers,
// Logger, and the Catalog and Setup of the plug-ins that were there. It may fail with a *[Difference].
func OpenReplay(file io.ReadSeeker, config Config) (_ *Replay, err error) {
	p := &Replay{}
	if p.Header, err = ReadRecordingHeader(file); err != nil {
		return nil, err
	}
	h, catalog := &p.Header, cmp.Or(config.Catalog, NewCatalog()).Clone()
	if err := cmp.Or(h.checkBody(file), h.checkPlugins(catalog.current.Load())); err != nil {
		return nil, err
	}
	p.body, err = zstd.NewReader(io.LimitReader(file, h.BodyBytes), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*blockBytes))
	if err != nil {
		return nil, err
	}
	p.region, err = New(Config{
		ID: h.RegionID, Name: h.Region, SizeX: h.Size[0], SizeY: h.Size[1], CellX: h.Cell[0], CellY: h.Cell[1], Hz: h.Hz,
		Workers: config.Workers, Catalog: catalog, Logger: config.Logger,
		Setup: func(s *Scene) error {
			if s.region.journal.replaying = true; config.Setup == nil {
				return nil
			}
			return config.Setup(s)
		},
	})
	if err == nil {
		_ = p.Look(func(s *Scene) error { p.Warnings = h.compareWith(s.Systems()); return nil })
		err = p.restore(func() (record, error) { return readRecord(p.body) })
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (h *RecordingHeader) checkPlugins(d *definitions) error {
	missing := slices.DeleteFunc(slices.Clone(h.Namespaces), func(name string) bool { return d.namespaces[name] != nil })
	missing = append(missing, slices.DeleteFunc(slices.Clone(h.Behaviours), func(name string) bool { return d.behaviours[name] != nil })...)
	if len(missing) > 0 {
		return fmt.Errorf("it needs the plug-ins that define %.200q: use the build that recorded it, %.200q", strings.Join(missing, ", "), h.Build)
	}
	return nil
}

func (h *RecordingHeader) compareWith(systems []string) []string {
	warnings := append([]string{}, h.Warnings...)
	if h.Build != thisBuild() {
		warnings = append(warnings, fmt.Sprintf("it was recorded by %s, and this is %s", h.Build, thisBuild()))
	}
	if !slices.Equal(h.Systems, systems) {
		warnings = append(warnings, fmt.Sprintf("it was recorded with the systems %v, and the replay has %v", h.Systems, systems))
	}
	return warnings
}

// Close frees the replay. It leaves the file open.
func (p *Replay) Close() error {
	if p.body.Close(); p.region == nil {
		return nil
	}
	return p.region.Close()
}

// Look runs a function on the region as it is now. A change would make the replay differ.
func (p *Replay) Look(look func(*Scene) error) error {
	p.region.scene.open()
	defer p.region.scene.close()
	return look(&p.region.scene)
}

// guard turns what a body that cannot be used does to the region into an error.
func (p *Replay) guard(work func(*Scene) error) error {
	err := guarded(func() error { return p.Look(work) })
	switch {
	case err == nil || errors.As(err, new(*Difference)):
		return err
	case errors.Is(err, imprint.ErrOtherType):
		return fmt.Errorf("%w: use the build that recorded it, %.200q", err, p.Header.Build)
	}
	return fmt.Errorf("its body cannot be used: %s", err.Error())
}

func (p *Replay) decoder(from record) *imprint.Decoder {
	d := imprint.NewDecoder(from[0], from[1])
	d.Fixed = p.region.handles()
	return d
}

// restore reads what picture.write wrote.
func (p *Replay) restore(next func() (record, error)) error {
	r := p.region
	read := func(use func(visit func(...any))) error {
		from, err := next()
		if err != nil {
			return err
		}
		d := p.decoder(from)
		err = guarded(func() error { use(d.Decode); return nil })
		return cmp.Or(d.Err(), err)
	}
	return p.guard(func(*Scene) error {
		var before setting
		var outline ecs.Outline
		var report frameReport
		if err := cmp.Or(read(func(visit func(...any)) { visit(&before) }), read(func(visit func(...any)) { visit(&outline) })); err != nil {
			return err
		}
		if outline.Slots > maxRecordedRows {
			return fmt.Errorf("it claims %d rows, and the limit is %d", outline.Slots, maxRecordedRows)
		}
		before.catalog.Value.addTo(r.config.Catalog)
		for _, name := range before.bound {
			r.bind(name)
		}
		if err := r.collision.SetHeights(0, 0, r.config.SizeX, r.config.SizeY, *before.heights.Value); err != nil {
			return err
		}
		err := r.tables.World.Restore(outline, func(_ string, run any) error {
			return read(func(visit func(...any)) { r.rememberRun(run, visit, true) })
		})
		if err == nil {
			err = read(func(visit func(...any)) { r.remember(visit, true); visit(&report) })
		}
		if err != nil {
			return err
		}
		r.reindex()
		p.columns = map[uint64]uint64{}
		return p.check(report)
	})
}

// reindex works out again what the region keeps only to find things quickly.
func (r *Region) reindex() {
	d, g := &r.directory, &r.geometries
	d.mutex.Lock()
	clear(d.byID)
	d.mutex.Unlock()
	clear(d.byKey)
	clear(d.byName)
	d.keys, r.timers.entries = nil, nil
	for _, e := range appendMatches(nil, ecs.NewFilter(r.tables.World, ecs.With(r.headers))) {
		o := r.object(e)
		h := o.header()
		if d.add(o, h.key); h.name != "" {
			d.byName[h.name] = e
		}
		for _, a := range o.attachments() {
			r.timers.requeue(e, a, 0)
		}
	}
	g.numbers, g.faulty = map[geometryKey]uint32{}, map[uuid.UUID]bool{}
	for number, entry := range g.entries {
		if entry.parts >= 0 {
			g.numbers[entry.geometryKey] = uint32(number)
		}
	}
}

func (p *Replay) check(report frameReport) error {
	for _, column := range report.columns {
		p.columns[column[0]] = column[1]
	}
	w := p.region.tables.World
	if w.Hash() == report.hash {
		return nil
	}
	difference := &Difference{report.tick, []string{}, []string{}}
	var first *ecs.Table
	for column := range w.ColumnHashes {
		// The tables of handles that are not alive only follow from the others.
		if column.Hash != p.columns[column.Key] && (first == column.Table || len(difference.Table) == 0) {
			if first != column.Table {
				first, difference.Table, difference.Columns = column.Table, column.Table.Components(), nil
			}
			difference.Columns = append(difference.Columns, cmp.Or(column.Component, "entity"))
		}
	}
	return difference
}

// upcoming plays any entries that are in frames of their own, and returns the next beat's frame.
func (p *Replay) upcoming() (report frameReport, entries record, err error) {
	ended := false
	err = p.guard(func(*Scene) error {
		for {
			reported, err := readRecord(p.body)
			if ended = errors.Is(err, io.EOF); ended {
				return nil
			} else if err == nil {
				entries, err = readRecord(p.body)
			}
			d := p.decoder(reported)
			d.Decode(&report)
			if err := cmp.Or(err, d.Err()); err != nil || report.beat {
				return err
			}
			if _, err := p.play(entries, false); err != nil {
				return err
			}
		}
	})
	if ended {
		err = io.EOF
	}
	return report, entries, err
}

func (p *Replay) play(entries record, beat bool) (*Beat, error) {
	r, d, start := p.region, p.decoder(entries), time.Now()
	r.journal.playing = d
	defer func() { r.journal.playing = nil }()
	r.journal.play(r)
	if early := time.Since(start); beat {
		r.Step().Duration += early
	}
	// What plug-ins have queued is in the recording already.
	for len(r.commands.queue) > 0 {
		<-r.commands.queue
	}
	if d.Err() == nil && d.Len() > 0 {
		return &r.beat, imprint.ErrDamaged
	}
	return &r.beat, d.Err()
}

// Step runs the next beat and checks its hash. Its error is a *[Difference] if that is not the
// recorded one, and io.EOF after the last.
func (p *Replay) Step() (ReplayedBeat, error) {
	report, entries, err := p.upcoming()
	if err != nil {
		return ReplayedBeat{}, err
	}
	return p.run(report, entries, func(beat func()) { beat() })
}

func (p *Replay) run(report frameReport, entries record, around func(beat func())) (replayed ReplayedBeat, err error) {
	replayed = ReplayedBeat{Hash: report.hash, Recorded: report.duration}
	err = p.guard(func(*Scene) (err error) {
		around(func() { replayed.Beat, err = p.play(entries, true) })
		// A replay that has gone astray also misreads its entries, which is the lesser news.
		return cmp.Or(p.check(report), err)
	})
	return replayed, err
}

// Repeat is Step for a profiler. It runs the next beat, by passing it to around, and goes back
// to before it for as long as again, which is told of each run, returns true. What plug-ins
// keep outside the region does not go back.
func (p *Replay) Repeat(around func(beat func()), again func(ReplayedBeat) bool) error {
	report, entries, err := p.upcoming()
	if err != nil {
		return err
	}
	var saved []record
	err = p.guard(func(*Scene) error {
		picture := p.region.takePicture(nil)
		for done := false; !done; {
			done = picture.copy(math.MaxInt)
		}
		picture.write(func(draft imprint.Draft) {
			data, shared := draft.Bytes()
			saved = append(saved, record{slices.Clone(data), shared})
		})
		return nil
	})
	for err == nil {
		var replayed ReplayedBeat
		if replayed, err = p.run(report, entries, around); err != nil || !again(replayed) {
			break
		}
		at := -1
		err = p.restore(func() (record, error) { at++; return saved[at], nil })
	}
	return err
}
