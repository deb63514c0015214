package region

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
)

// DefaultRecordingBytes is the size limit of [RecordOptions] that set none.
const DefaultRecordingBytes = 256 << 20

// maxDeliveries is how many beats a recorder may fall behind before it gives up.
const maxDeliveries = 8192

// RecordOptions adjusts [Scene.Record]. Only Save must be set.
type RecordOptions struct {
	// Ticks ends the recording after so many beats.
	Ticks uint64
	// Window makes a rolling recorder instead, which keeps from one to two times so many of the
	// latest beats. It saves them when one overruns, at most once in a window.
	Window uint64
	// MaxBytes bounds what is held in memory, compressed. A recording ends there, and a window starts afresh.
	MaxBytes int64
	// Save is given each recording, beside the heartbeat. Closing the region waits for it.
	Save func(*Recording)
}

// Recorder records a region. Any goroutine may call its methods.
type Recorder struct {
	region     *Region
	options    RecordOptions
	deliveries chan delivery
	done       chan struct{}
	ending     atomic.Pointer[string]

	// These are the owner's. armed says that a beat has ended since the recorder was made.
	armed, begun bool
	// beats counts from the last picture.
	beats uint64

	mutex  sync.Mutex
	status RecorderStatus
}

// RecorderStatus says what a recorder holds.
type RecorderStatus struct {
	// FirstTick is 0 until the snapshot has been taken.
	FirstTick, Ticks uint64
	Bytes            int64
}

// delivery is a picture or a frame.
type delivery struct {
	picture *picture
	frame   *frame
}

// segment is a picture and the frames up to the next.
type segment struct {
	firstTick uint64
	print     func() *printed
	// printed is the size of the picture, once that is known.
	printed  atomic.Int64
	frames   packer
	warnings []string
}

// Record starts a recorder. Its snapshot is taken between two beats, once it has been prepared
// in the time that beats leave over, and not while an import is entering. [OpenReplay] runs a recording.
func (s *Scene) Record(options RecordOptions) *Recorder {
	r := s.owner()
	options.MaxBytes = min(cmp.Or(options.MaxBytes, DefaultRecordingBytes), MaxRecordingBytes/2)
	c := &Recorder{region: r, options: options, deliveries: make(chan delivery, maxDeliveries), done: make(chan struct{})}
	if r.journal.replaying {
		close(c.done)
		return c
	}
	r.journal.recorders = append(r.journal.recorders, c)
	go c.run(r.config.Logger)
	return c
}

// Stop ends the recording at the end of the beat in hand, if there is one. It does not wait.
func (c *Recorder) Stop() { c.stop("it was stopped") }

func (c *Recorder) stop(why string) {
	if c.ending.CompareAndSwap(nil, &why) {
		c.region.nudge()
	}
}

// Done is closed after the last Save. There is none if the recorder ended before its snapshot.
func (c *Recorder) Done() <-chan struct{} { return c.done }

// Status is a little behind the region.
func (c *Recorder) Status() RecorderStatus {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.status
}

func (c *Recorder) complete() bool {
	return c.options.Window == 0 && c.options.Ticks > 0 && c.beats >= c.options.Ticks
}

func (c *Recorder) finished() bool { return c.complete() || c.ending.Load() != nil }

// wantsPicture has a window wait for the first beat, before which a region is being filled.
func (c *Recorder) wantsPicture() bool {
	if c.options.Window == 0 || c.finished() {
		return !c.begun && !c.finished()
	}
	return c.armed && (!c.begun || c.beats >= c.options.Window)
}

func (c *Recorder) offer(next delivery) {
	if next.picture != nil {
		c.begun, c.beats = true, 0
	} else if next.frame.report.beat {
		c.beats++
	}
	select {
	case c.deliveries <- next:
	default:
		c.begun = false // nothing may follow a gap
		c.stop("it fell too far behind the region")
	}
}

func (c *Recorder) run(logger *slog.Logger) {
	defer close(c.done)
	reel := reel{RecordOptions: c.options}
	for next := range c.deliveries {
		switch rolling := c.options.Window > 0; {
		case next.picture != nil:
			reel.addPicture(next.picture)
		case reel.bytes() <= c.options.MaxBytes:
			reel.addFrame(next.frame)
		case rolling:
			logger.Warn("the rolling recording outgrew its limit, and starts afresh at its next snapshot", "limit_bytes", c.options.MaxBytes)
			reel.segments, reel.overruns = nil, nil
		default:
			c.stop("it reached its size limit")
		}
		if len(reel.overruns) > 0 && reel.lastTick >= reel.nextSave && c.options.Window > 0 {
			reel.save("a tick overran")
		}
		c.mutex.Lock()
		c.status = reel.status()
		c.mutex.Unlock()
	}
	if c.options.Window == 0 || len(reel.overruns) > 0 {
		reel.save(*cmp.Or(c.ending.Load(), new("it had all its ticks")))
	}
}

// reel is what a recorder's goroutine holds.
type reel struct {
	RecordOptions
	segments           []*segment
	lastTick, nextSave uint64
	// overruns is the ticks that have overrun since the last save.
	overruns []uint64
}

func (r *reel) addPicture(p *picture) {
	added := &segment{firstTick: p.firstTick, print: p.print}
	go func() { added.printed.Store(added.print().bytes()) }()
	r.segments, r.lastTick = append(slices.Clone(r.segments[max(len(r.segments)-1, 0):]), added), added.firstTick-1
}

func (r *reel) addFrame(f *frame) {
	const mostListed = 100
	if len(r.segments) == 0 {
		return
	}
	last := r.segments[len(r.segments)-1]
	last.frames.add(f.records())
	last.warnings = addWarnings(last.warnings, f.warnings...)
	if r.lastTick = f.report.tick; f.report.overrun && len(r.overruns) < mostListed {
		r.overruns = append(r.overruns, f.report.tick)
	}
}

func (r *reel) bytes() (total int64) {
	for _, s := range r.segments {
		total += s.printed.Load() + s.frames.bytes()
	}
	return total
}

func (r *reel) status() RecorderStatus {
	if len(r.segments) == 0 {
		return RecorderStatus{}
	}
	return RecorderStatus{r.segments[0].firstTick, r.lastTick + 1 - r.segments[0].firstTick, r.bytes()}
}

func (r *reel) save(why string) {
	if len(r.segments) == 0 {
		return
	}
	first := r.segments[0].print()
	header, blocks := first.header, slices.Clone(first.blocks)
	for _, s := range r.segments {
		s.frames.seal()
		header.Warnings, blocks = addWarnings(slices.Clip(header.Warnings), s.warnings...), append(blocks, s.frames.blocks...)
	}
	header.Ticks, header.Rolling, header.Ended, header.Overruns = r.status().Ticks, r.Window > 0, why, append([]uint64{}, r.overruns...)
	r.overruns, r.nextSave = nil, r.lastTick+r.Window
	r.Save(newRecording(header, blocks))
}
