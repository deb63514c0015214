// Package profile is a region's flight recorder, and the reports made from it.
//
// The heartbeat files one [Frame] for each tick with a [Recorder]. Every percentile, count,
// list and trace is made from those frames, by the goroutine that asks for it.
// docs/profiling.md says what the figures mean.
package profile

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Time is a duration that is written in milliseconds.
type Time time.Duration

// Milliseconds is the number that JSON has.
func (t Time) Milliseconds() float64 { return float64(t) / float64(time.Millisecond) }

// String gives milliseconds to the microsecond, with no unit.
func (t Time) String() string { return strconv.FormatFloat(t.Milliseconds(), 'f', 3, 64) }

// MarshalJSON writes milliseconds.
func (t Time) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, t.Milliseconds(), 'f', -1, 64), nil
}

// UnmarshalJSON reads milliseconds.
func (t *Time) UnmarshalJSON(text []byte) error {
	var milliseconds float64
	if json.Unmarshal(text, &milliseconds) != nil || milliseconds < 0 || milliseconds > 1e12 {
		return fmt.Errorf("%.40s is not a number of milliseconds", text)
	}
	*t = Time(math.Round(milliseconds * float64(time.Millisecond)))
	return nil
}

// Header is what is known of a tick as a whole.
type Header struct {
	Number uint64    `json:"tick"`
	Start  time.Time `json:"start"`
	// Duration is the sum over the systems. Of it, Early went on commands that ran before Start.
	Duration Time `json:"ms"`
	Early    Time `json:"early_ms"`
	// Late is how long after it was due the tick began.
	Late Time `json:"late_ms"`
	// Overrun says that it ended after the next was due.
	Overrun  bool    `json:"overrun"`
	Dilation float64 `json:"dilation"`
	Shedding int     `json:"shedding"`
	Counters
}

// Counters is what a tick held and did.
type Counters struct {
	Linksets    int `json:"linksets"`
	Parts       int `json:"parts"`
	AwakeBodies int `json:"awake_bodies"`
	Perceivers  int `json:"perceivers"`
	// Pairs and Contacts are those of collision's last step.
	Pairs    int `json:"pairs"`
	Contacts int `json:"contacts"`
	Commands int `json:"commands"`
	// QueueWait is the longest that a command waited.
	QueueWait Time `json:"queue_wait_ms"`
	Updates   int  `json:"updates"`
	BytesSent int  `json:"bytes_sent"`
	// SaveLag is how long changes that were handed to the store have waited for the disk.
	SaveLag Time `json:"save_lag_ms"`
	// These are the whole process's during the tick, and 0 for a tick of under a millisecond.
	Allocations    uint64 `json:"allocations"`
	AllocatedBytes uint64 `json:"allocated_bytes"`
	GCPause        Time   `json:"gc_pause_ms"`
}

// Frame is one tick as the heartbeat measured it.
type Frame struct {
	Header
	// Rows is the systems in run order, each followed by its stages.
	Rows    []Row
	Spans   []RawSpan
	Samples []Sample
	// Parcels must not change.
	Parcels []*archive.Parcel

	slow bool
	// marks is the tick's own, and lastMark the latest up to its end. Neither changes.
	marks    []Mark
	lastMark *Mark
}

// Row is a system's time in a tick or, if Stage is set, that of one of its stages.
type Row struct {
	System, Stage string
	Duration      time.Duration
	Entities      int

	// budget is the system's, if it has one.
	budget time.Duration
}

func (r *Row) overBudget() bool { return r.budget > 0 && r.Duration > r.budget }

// RawSpan is a stretch of one worker's work on a row, timed from the tick's start.
type RawSpan struct {
	Row, Worker      int32
	Start, End, Busy time.Duration
}

// Sample charges some of a tick's time to an object. With a Behaviour the time is that of its
// hooks; without, it is a share of the system's.
type Sample struct {
	Cost              time.Duration
	System, Behaviour string
	ID                uuid.UUID
	Name, Template    string
	// Content must not change. It is nil for an object that has no body or is gone.
	Content  *linkset.Linkset
	Position [3]float32
}

// Mark is a large event.
type Mark struct {
	Tick uint64    `json:"tick"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// copyFrom keeps f's own lists, so it allocates only if they are too short.
func (f *Frame) copyFrom(other *Frame) {
	rows, spans, samples := f.Rows[:0], f.Spans[:0], f.Samples[:0]
	clear(f.Samples) // which would keep deleted objects in memory
	*f = *other
	f.Rows, f.Spans, f.Samples = append(rows, other.Rows...), append(spans, other.Spans...), append(samples, other.Samples...)
}

// worse puts slow ticks first, and then long ones.
func (f *Frame) worse(other *Frame) bool {
	if f.slow != other.slow {
		return f.slow
	}
	return f.Duration > other.Duration
}
