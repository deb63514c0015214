package monitor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region/profile"
)

const (
	spikeFormat, spikeVersion = "heartland-tick", 1
	// A file takes up whole blocks of about this size.
	blockSize = 4096
)

// A file is named by its tick's start, duration and region, so that it can be chosen unread.
var spikeName = regexp.MustCompile(`^\d{19}-(\d{19})-([0-9a-f-]{36})\.json$`)

// Spikes is a folder of the worst ticks of all regions, a file each. Past its limit the oldest go.
type Spikes struct {
	folder string
	limit  int64

	mutex sync.Mutex
	files []spikeFile // oldest first
	size  int64
}

type spikeFile struct {
	name, duration, region string
	size                   int64
}

type savedTick struct {
	Format  string       `json:"format"`
	Version int          `json:"version"`
	Tick    profile.Tick `json:"tick"`
}

// OpenSpikes takes a folder, which is made when it is first needed, and a limit in bytes.
func OpenSpikes(folder string, limit int64) (*Spikes, error) {
	s := &Spikes{folder: folder, limit: limit}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			s.note(entry.Name(), info.Size())
		}
	}
	return s, s.makeRoom(0)
}

func blocks(size int64) int64 { return (size/blockSize + 1) * blockSize }

// note ignores a file that is not one of ours.
func (s *Spikes) note(name string, size int64) {
	at, known := slices.BinarySearchFunc(s.files, name, func(f spikeFile, name string) int { return strings.Compare(f.name, name) })
	if parts := spikeName.FindStringSubmatch(name); parts != nil && !known {
		s.files, s.size = slices.Insert(s.files, at, spikeFile{name, parts[1], parts[2], blocks(size)}), s.size+blocks(size)
	}
}

func (s *Spikes) makeRoom(size int64) error {
	for ; len(s.files) > 0 && s.size+size > s.limit; s.files = s.files[1:] {
		if err := os.Remove(filepath.Join(s.folder, s.files[0].name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.size -= s.files[0].size
	}
	return nil
}

// Save adds some of a region's ticks.
func (s *Spikes) Save(region uuid.UUID, ticks []profile.Tick) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, tick := range ticks {
		text, err := json.Marshal(savedTick{spikeFormat, spikeVersion, tick})
		size := int64(len(text))
		if err != nil {
			return err
		} else if blocks(size) > s.limit {
			continue
		}
		if err := cmp.Or(s.makeRoom(blocks(size)), os.MkdirAll(s.folder, 0o700)); err != nil {
			return err
		}
		name := fmt.Sprintf("%019d-%019d-%s.json", tick.Start.UnixNano(), int64(tick.Duration), region)
		s.note(name, size) // even if it is cut short, so that it is removed in its turn
		if err := os.WriteFile(filepath.Join(s.folder, name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Longest returns a region's longest saved ticks, longest first. It leaves out a file that
// was cut short or is of another version. A nil Spikes has none.
func (s *Spikes) Longest(region uuid.UUID, limit int) []profile.Tick {
	ticks := []profile.Tick{}
	if s == nil {
		return ticks
	}
	id := region.String()
	s.mutex.Lock()
	files := slices.DeleteFunc(slices.Clone(s.files), func(f spikeFile) bool { return f.region != id })
	s.mutex.Unlock()
	slices.SortStableFunc(files, func(a, b spikeFile) int { return strings.Compare(b.duration, a.duration) })
	for ; len(files) > 0 && len(ticks) < limit; files = files[1:] {
		var saved savedTick
		text, err := os.ReadFile(filepath.Join(s.folder, files[0].name))
		if err == nil && json.Unmarshal(text, &saved) == nil && saved.Format == spikeFormat && saved.Version == spikeVersion {
			ticks = append(ticks, saved.Tick)
		}
	}
	return ticks
}
