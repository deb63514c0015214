package upload

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/heartland-sim/heartland/region"
)

func TestAShelfStaysWithinItsLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shelf Shelf
		var lent atomic.Int32
		scratch := func(use func(string) error) error {
			lent.Add(1)
			defer lent.Add(-1)
			return use("somewhere")
		}
		put := func(name string, bytes int64) (*File, error) {
			return shelf.Put(name, bytes, scratch, func(string) error { return nil })
		}
		want := func(names string, paths int) {
			t.Helper()
			synctest.Wait()
			var got strings.Builder
			for _, f := range shelf.List() {
				got.WriteString(f.Name)
			}
			if got.String() != names || int(lent.Load()) != paths {
				t.Fatalf("the shelf has %q in %d paths, want %q in %d", &got, lent.Load(), names, paths)
			}
		}
		for _, name := range "abcdefghi" {
			_, _ = put(string(name), 1)
		}
		want("bcdefghi", 8)
		large, _ := put("L", MaxBytes-2)
		want("hiL", 3)

		used, finish := make(chan error), make(chan struct{})
		go func() {
			used <- shelf.Use(t.Context(), large.ID, func(ctx context.Context, _ *File) error { <-ctx.Done(); <-finish; return ctx.Err() })
		}()
		synctest.Wait()
		if _, err := put("x", 3); !errors.Is(err, region.ErrConflict) {
			t.Errorf("past the limit: %v", err)
		}
		want("hiL", 3)
		time.Sleep(maxIdle)
		want("L", 1)
		_ = shelf.Discard(large.ID)
		want("", 1)
		if close(finish); !errors.Is(<-used, region.ErrGone) {
			t.Error("its user was not told")
		}
		want("", 0)

		if _, err := shelf.Put("cut", 1, scratch, func(string) error { return io.ErrUnexpectedEOF }); err == nil {
			t.Error("a cut upload was taken")
		}
		_, _ = put("z", 1)
		want("z", 1)
		shelf.Clear()
		want("", 0)
	})
}
