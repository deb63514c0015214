// Package recordings runs a host's recorders, and keeps what they save in a folder under a cap.
package recordings

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/heartland-sim/heartland/region"
)

// The states of a recording.
const (
	// Starting is until its snapshot has been taken.
	Starting = "starting"
	Running  = "recording"
	Saved    = "saved"
	Failed   = "failed"
)

// maxFailed is how many failures are remembered.
const maxFailed = 16

// Info describes a recording.
type Info struct {
	ID     string `json:"id"`
	Region string `json:"region"`
	State  string `json:"state"`
	// Time is when it was saved, or until then when it was asked for.
	Time time.Time `json:"time"`
	// Rolling says that it is a window, saved because of Overruns.
	Rolling   bool     `json:"rolling"`
	FirstTick uint64   `json:"first_tick"`
	Ticks     uint64   `json:"ticks"`
	Bytes     int64    `json:"bytes"`
	Overruns  []uint64 `json:"overruns"`
	// Note says why it ended or failed.
	Note string `json:"note"`
}

// Library is a host's recordings. It is safe for concurrent use.
type Library struct {
	shelf  shelf
	logger *slog.Logger

	mutex  sync.Mutex
	active []*active
	failed []Info
}

type active struct {
	Info
	region   *region.Region
	recorder *region.Recorder
	// filed is closed once it is on the shelf or among the failed.
	filed chan struct{}
}

// Open takes a folder, which is made when the first recording is saved.
func Open(folder string, capBytes int64, logger *slog.Logger) *Library {
	l := &Library{shelf: shelf{folder: folder, cap: capBytes}, logger: logger}
	l.shelf.clearPartial()
	return l
}

// Cap is the most bytes that saved recordings take.
func (l *Library) Cap() int64 { return l.shelf.cap }

func newID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// Ticks is the number of a region's beats that cover a duration.
func Ticks(r *region.Region, duration time.Duration) uint64 {
	return uint64(max(math.Round(float64(duration)/float64(r.Period())), 1))
}

// options leaves room under the cap for what a recorder takes in before it sees its limit.
func (l *Library) options() region.RecordOptions {
	return region.RecordOptions{MaxBytes: min(region.DefaultRecordingBytes, l.shelf.cap/2)}
}

// KeepWindow has a region save its latest beats whenever one overruns.
func (l *Library) KeepWindow(s *region.Scene, window time.Duration) {
	options := l.options()
	options.Window, options.Save = Ticks(s.Region(), window), func(recording *region.Recording) { _ = l.save(newID(), recording) }
	s.Record(options)
}

func (l *Library) save(id string, recording *region.Recording) error {
	h := &recording.Header
	removed, err := l.shelf.add(id, recording)
	if err != nil {
		l.logger.Warn("a recording could not be saved", "region", h.Region, "error", err)
	} else {
		l.logger.Info("a recording was saved", "region", h.Region, "id", id, "first_tick", h.FirstTick, "ticks", h.Ticks, "ended", h.Ended, "removed", removed)
	}
	return err
}

// Start records so many of a region's beats. A region has one such recording at a time.
func (l *Library) Start(s *region.Scene, ticks uint64) (Info, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	r := s.Region()
	if at := slices.IndexFunc(l.active, func(a *active) bool { return a.region == r }); at >= 0 {
		return Info{}, fmt.Errorf("%w: the region is being recorded already, as %s", region.ErrConflict, l.active[at].ID)
	}
	a := &active{Info: Info{ID: newID(), Region: r.Name(), Time: time.Now().UTC(), Overruns: []uint64{}}, region: r, filed: make(chan struct{})}
	options, failure := l.options(), "it ended before its snapshot was taken"
	options.Ticks, options.Save = ticks, func(recording *region.Recording) {
		failure = ""
		if err := l.save(a.ID, recording); err != nil {
			failure = err.Error()
		}
	}
	a.recorder, l.active = s.Record(options), append(l.active, a)
	go func() {
		<-a.recorder.Done()
		l.file(a, failure)
	}()
	return a.describe(), nil
}

func (l *Library) file(a *active, failure string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if failure != "" {
		info := a.describe()
		info.State, info.Note = Failed, failure
		l.failed = append(l.failed[max(len(l.failed)+1-maxFailed, 0):], info)
	}
	l.active = slices.DeleteFunc(l.active, func(other *active) bool { return other == a })
	close(a.filed)
}

func (a *active) describe() Info {
	info, status := a.Info, a.recorder.Status()
	info.State, info.FirstTick, info.Ticks, info.Bytes = Running, status.FirstTick, status.Ticks, status.Bytes
	if status.FirstTick == 0 {
		info.State = Starting
	}
	return info
}

// unsaved is the failed recordings and those under way.
func (l *Library) unsaved() []Info {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	all := slices.Clone(l.failed)
	for _, a := range l.active {
		all = append(all, a.describe())
	}
	return all
}

// List has the saved recordings, oldest first, and then the others.
func (l *Library) List() ([]Info, error) {
	unsaved := l.unsaved() // first, so that one which is saved meanwhile is not missed
	all, err := l.shelf.list()
	for _, info := range unsaved {
		if !slices.ContainsFunc(all, func(saved Info) bool { return saved.ID == info.ID }) {
			all = append(all, info)
		}
	}
	return append([]Info{}, all...), err
}

// Get describes one recording.
func (l *Library) Get(id string) (Info, error) {
	for _, info := range l.unsaved() {
		if info.ID == id {
			return info, nil
		}
	}
	return l.shelf.describe(id)
}

// Stop ends a recording, if it is under way, and waits until it is saved.
func (l *Library) Stop(ctx context.Context, id string) (Info, error) {
	l.mutex.Lock()
	all := slices.Clone(l.active)
	l.mutex.Unlock()
	if at := slices.IndexFunc(all, func(a *active) bool { return a.ID == id }); at >= 0 {
		all[at].recorder.Stop()
		select {
		case <-all[at].filed:
		case <-ctx.Done():
			return Info{}, ctx.Err()
		}
	}
	return l.Get(id)
}

// File opens a saved recording.
func (l *Library) File(id string) (content io.ReadCloser, size int64, err error) {
	info, err := l.Get(id)
	if err != nil {
		return nil, 0, err
	} else if info.State != Saved {
		return nil, 0, fmt.Errorf("%w: the recording %s is not saved: %s", region.ErrConflict, id, cmp.Or(info.Note, "stop it, or wait for its end"))
	}
	content, err = l.shelf.open(id)
	return content, info.Bytes, err
}

// Delete removes a recording, after stopping it.
func (l *Library) Delete(ctx context.Context, id string) error {
	if _, err := l.Stop(ctx, id); err != nil {
		return err
	}
	l.mutex.Lock()
	at := slices.IndexFunc(l.failed, func(info Info) bool { return info.ID == id })
	if at >= 0 {
		l.failed = slices.Delete(l.failed, at, at+1)
	}
	if l.mutex.Unlock(); at >= 0 {
		return nil
	}
	return os.Remove(l.shelf.path(id))
}
