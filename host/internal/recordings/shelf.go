package recordings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/heartland-sim/heartland/region"
)

// Extension ends the name of a recording's file.
const Extension = ".hlr"

const partialExtension = ".partial"

var validID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// shelf is the folder of saved recordings.
type shelf struct {
	// mutex is held to add a file, so that two cannot pass the cap together.
	mutex  sync.Mutex
	folder string
	cap    int64
}

func (s *shelf) path(id string) string { return filepath.Join(s.folder, id+Extension) }

// clearPartial removes what a crash left half written.
func (s *shelf) clearPartial() {
	entries, _ := os.ReadDir(s.folder) // the folder is made on first use
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), Extension+partialExtension) {
			_ = os.Remove(filepath.Join(s.folder, entry.Name())) // the next start tries again
		}
	}
}

// list is oldest first.
func (s *shelf) list() (all []Info, err error) {
	entries, err := os.ReadDir(s.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if id, ours := strings.CutSuffix(entry.Name(), Extension); ours {
			if info, err := s.describe(id); err == nil { // it may have been removed meanwhile
				all = append(all, info)
			}
		}
	}
	slices.SortFunc(all, func(a, b Info) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

func (s *shelf) open(id string) (*os.File, error) {
	if validID.MatchString(id) {
		if found, err := os.Stat(s.path(id)); err == nil && found.Mode().IsRegular() {
			return os.Open(s.path(id))
		}
	}
	return nil, fmt.Errorf("the recording %.100q: %w", id, region.ErrNotFound)
}

func (s *shelf) describe(id string) (info Info, err error) {
	file, err := s.open(id)
	if err != nil {
		return info, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	stat, err := file.Stat()
	if err != nil {
		return info, err
	}
	info = Info{ID: id, State: Saved, Time: stat.ModTime().UTC(), Bytes: stat.Size(), Overruns: []uint64{}}
	if h, unreadable := region.ReadRecordingHeader(file); unreadable != nil {
		info.State, info.Note = Failed, unreadable.Error()
	} else {
		info.Region, info.Rolling, info.FirstTick, info.Ticks, info.Note = h.Region, h.Rolling, h.FirstTick, h.Ticks, h.Ended
		info.Overruns = append(info.Overruns, h.Overruns...)
	}
	return info, nil
}

// add writes a recording, whole or not at all, and then removes others down to the cap.
func (s *shelf) add(id string, recording *region.Recording) (removed []string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(s.path(id)+partialExtension, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := recording.WriteTo(file)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		removed, err = s.makeRoom(size, recording.Header.Rolling)
	}
	if err == nil {
		err = os.Rename(file.Name(), s.path(id))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the next start tries again
	}
	return removed, err
}

// makeRoom removes the oldest windows first. What someone asked for makes way only for the like.
func (s *shelf) makeRoom(size int64, rolling bool) (removed []string, err error) {
	all, err := s.list()
	if err != nil {
		return nil, err
	}
	var windows, requested []Info
	total, fixed := size, size
	for _, info := range all {
		if total += info.Bytes; info.Rolling {
			windows = append(windows, info)
		} else if rolling {
			fixed += info.Bytes
		} else {
			requested = append(requested, info)
		}
	}
	if fixed > s.cap {
		return nil, fmt.Errorf("its %d bytes do not fit under the cap of %d: raise --record-cap, or delete recordings", size, s.cap)
	}
	for _, info := range append(windows, requested...) {
		if total <= s.cap {
			break
		} else if err := os.Remove(s.path(info.ID)); err != nil {
			return removed, err
		}
		total, removed = total-info.Bytes, append(removed, info.ID)
	}
	return removed, nil
}
