package region

import (
	"slices"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/region/internal/imprint"
)

// frame is one beat with the entries before and in it, or between beats, entries alone.
type frame struct {
	report   frameReport
	warnings []string
	// records encodes the frame, on the goroutine of the first recorder to ask.
	records func() []byte
}

// frameReport is what a replay checks itself against.
type frameReport struct {
	beat, overrun bool
	tick, hash    uint64
	duration      time.Duration
	// columns has the key and the hash of each column that changed.
	columns [][2]uint64
}

// maxIdleEntries is the bytes of entries that a paused region gathers before it makes a frame of them.
const maxIdleEntries = 1 << 20

func (j *journal) busy() bool { return len(j.recorders) > 0 || j.picture != nil }

func (j *journal) afterBeat(r *Region) {
	start := time.Now()
	if j.recording {
		report := frameReport{beat: true, overrun: r.beat.Overrun, tick: r.tick.Number, duration: r.beat.Duration}
		report.hash, report.columns = hashColumns(r.tables.World, j.columns)
		j.send(r, report)
	}
	for _, c := range j.recorders {
		c.armed = true
	}
	j.dismiss(r)
	j.develop(r, start.Add(min(r.period/4, (r.period-r.beat.Duration)/2)))
}

// betweenBeats does for a region that is not beating what afterBeat does for one that is.
func (j *journal) betweenBeats(r *Region) {
	if j.entries.Len() > maxIdleEntries || slices.ContainsFunc(j.recorders, (*Recorder).finished) {
		j.flush(r)
		j.dismiss(r)
	}
	if r.Paused() && j.develop(r, time.Now().Add(r.period/4)) && r.importing == nil && j.nudging.CompareAndSwap(false, true) {
		time.AfterFunc(time.Millisecond, func() { j.nudging.Store(false); r.nudge() })
	}
}

// endEdit is endCommand for an owner that may never run another beat.
func (r *Region) endEdit() {
	if r.endCommand(); r.journal.busy() && !r.journal.beating && !r.Paused() {
		r.journal.develop(r, time.Now().Add(r.period/4))
	}
}

// nudge has the owner look at its recorders. A full queue does that too.
func (r *Region) nudge() { _ = r.Submit(func(*Scene) {}) }

// hashColumns returns the world's hash and the columns that differ from those known, which it updates.
func hashColumns(w *ecs.World, known map[uint64]uint64) (hash uint64, changed [][2]uint64) {
	hash = w.Hash()
	for column := range w.ColumnHashes {
		if was, listed := known[column.Key]; !listed || was != column.Hash {
			known[column.Key], changed = column.Hash, append(changed, [2]uint64{column.Key, column.Hash})
		}
	}
	return hash, changed
}

// flush sends the entries since the last beat.
func (j *journal) flush(r *Region) {
	if j.recording {
		j.endEntries(r)
		j.send(r, frameReport{tick: r.tick.Number})
	}
}

func (j *journal) send(r *Region, report frameReport) {
	entries := j.entries.Take()
	f := &frame{report, j.warnings, sync.OnceValue(func() []byte {
		var e imprint.Encoder
		e.Encode(&report)
		return appendRecord(appendRecord(nil, e.Take()), entries)
	})}
	for _, c := range j.recorders {
		if c.begun && !c.complete() {
			c.offer(delivery{frame: f})
		}
	}
	j.warnings = nil
	j.reopen(r)
}

// dismiss lets go of the recorders that have finished. With none left, the journal costs nothing again.
func (j *journal) dismiss(r *Region) {
	j.recorders = slices.DeleteFunc(j.recorders, func(c *Recorder) bool {
		finished := c.finished()
		if finished {
			close(c.deliveries)
		}
		return finished
	})
	if !slices.ContainsFunc(j.recorders, func(c *Recorder) bool { return c.begun }) {
		j.recording, j.open, j.definitions, j.writes = false, false, nil, nil
		r.tables.World.Observe(nil)
	}
	if len(j.recorders) == 0 {
		j.film = nil
		r.tables.World.StopHashing()
	}
}

// begin starts the journal at a picture, or marks one for the recorders that wait for it.
func (j *journal) begin(r *Region, p *picture) {
	j.columns = map[uint64]uint64{}
	if !j.recording {
		j.recording, j.definitions, j.observer = true, p.definitions, j.observe
		j.entries = imprint.Encoder{Fixed: r.handles(), Flattened: j.warnFlattened}
		j.reopen(r)
	}
	for _, c := range j.recorders {
		if c.wantsPicture() {
			c.offer(delivery{picture: p})
		}
	}
}

// close ends every recording, and waits until they are saved.
func (j *journal) close(r *Region) {
	if !j.busy() {
		return
	}
	r.scene.open()
	defer r.scene.close()
	recorders := slices.Clone(j.recorders)
	for _, c := range recorders {
		c.stop("the region closed")
	}
	j.flush(r)
	j.dismiss(r)
	j.develop(r, never)
	for _, c := range recorders {
		<-c.done
	}
}
