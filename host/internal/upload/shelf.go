// Package upload keeps files for a while, so that one transfer serves a preview and an import.
package upload

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// The limits of a shelf.
const (
	maxFiles = 8
	MaxBytes = 64 << 30
	maxIdle  = time.Hour
)

// Shelf holds uploads. The zero value is empty.
type Shelf struct {
	mutex sync.Mutex
	// files has the one that was used longest ago first.
	files   []*File
	keepers sync.WaitGroup
}

// File is an upload.
type File struct {
	ID         string
	Name, Path string
	Bytes      int64
	// Progress is set during an import.
	Progress atomic.Pointer[Progress]

	// life ends when it leaves the shelf. Its bytes go when the last use has ended too.
	life     context.Context
	end      context.CancelFunc
	uses     sync.WaitGroup
	users    int
	complete bool
	expiry   *time.Timer
}

// Progress is how far an import has come.
type Progress struct {
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// Scratch lends a path for as long as a function runs.
type Scratch func(use func(path string) error) error

// Put has receive write a file of so many bytes. Idle files make way for it.
func (s *Shelf) Put(name string, bytes int64, scratch Scratch, receive func(path string) error) (*File, error) {
	f := &File{ID: uuid.NewString(), Name: name, Bytes: bytes}
	if err := s.admit(f); err != nil {
		return nil, err
	}
	defer s.release(f)
	lent := make(chan error, 2)
	s.keepers.Go(func() {
		lent <- scratch(func(path string) error {
			f.Path = path
			lent <- nil
			<-f.life.Done()
			f.uses.Wait()
			return nil
		})
	})
	err := <-lent
	if err == nil {
		err = receive(f.Path)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if f.complete = err == nil; !f.complete {
		s.drop(f)
	}
	return f, err
}

func (s *Shelf) admit(f *File) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	files, bytes := len(s.files)+1, f.Bytes
	for _, other := range s.files {
		bytes += other.Bytes
	}
	fits := func() bool { return files <= maxFiles && bytes <= MaxBytes }
	var evicted []*File
	for _, other := range s.files {
		if !fits() && other.users == 0 {
			evicted, files, bytes = append(evicted, other), files-1, bytes-other.Bytes
		}
	}
	if !fits() {
		return failure{region.ErrConflict, fmt.Sprintf("a host keeps %d uploads and %d GiB at most, and the others are in use", maxFiles, MaxBytes>>30)}
	}
	for _, other := range evicted {
		s.drop(other)
	}
	f.life, f.end = context.WithCancel(context.Background())
	f.expiry = time.AfterFunc(maxIdle, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if f.users == 0 {
			s.drop(f)
		}
	})
	s.hold(f)
	return nil
}

// hold, drop and find need the mutex.
func (s *Shelf) hold(f *File) {
	f.users++
	f.uses.Add(1)
	s.files = append(slices.DeleteFunc(s.files, func(other *File) bool { return other == f }), f)
}

func (s *Shelf) drop(f *File) {
	s.files = slices.DeleteFunc(s.files, func(other *File) bool { return other == f })
	f.expiry.Stop()
	f.end()
}

func (s *Shelf) find(id string) (*File, error) {
	if at := slices.IndexFunc(s.files, func(f *File) bool { return f.ID == id && f.complete }); at >= 0 {
		return s.files[at], nil
	}
	return nil, failure{region.ErrNotFound, fmt.Sprintf("there is no upload %.40q: it may have expired, so send the file again", id)}
}

func (s *Shelf) release(f *File) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if f.users--; f.life.Err() == nil {
		f.expiry.Reset(maxIdle)
	}
	f.uses.Done()
}

// Use keeps a file while a function runs. Its context also ends if the file is discarded.
func (s *Shelf) Use(ctx context.Context, id string, use func(context.Context, *File) error) error {
	s.mutex.Lock()
	f, err := s.find(id)
	if err == nil {
		s.hold(f)
	}
	s.mutex.Unlock()
	if err != nil {
		return err
	}
	defer s.release(f)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	if err = use(ctx, f); err != nil && f.life.Err() != nil {
		return failure{region.ErrGone, "the upload was discarded"}
	}
	return err
}

// List returns the files that have arrived whole.
func (s *Shelf) List() []*File {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.files), func(f *File) bool { return !f.complete })
}

// Discard takes a file off the shelf.
func (s *Shelf) Discard(id string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	f, err := s.find(id)
	if err == nil {
		s.drop(f)
	}
	return err
}

// Clear returns when every file is gone. No Put may be under way.
func (s *Shelf) Clear() {
	for _, f := range s.List() {
		_ = s.Discard(f.ID) // it may just have expired
	}
	s.keepers.Wait()
}

type failure struct {
	cause error
	text  string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }
