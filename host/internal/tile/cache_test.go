package tile

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
)

func TestATileIsDrawnSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, id, drawn := NewCache(), uuid.New(), byte(0)
		want := func(number byte, meanwhile func()) {
			t.Helper()
			got, err := cache.Get(t.Context(), id, func() ([]byte, error) { drawn++; meanwhile(); return []byte{drawn}, nil })
			if err != nil || got[0] != number {
				t.Errorf("got drawing %v, %v; want %d", got, err, number)
			}
		}
		slowly, quickly := func() { time.Sleep(time.Second) }, func() {}
		var askers sync.WaitGroup
		for range 5 {
			askers.Go(func() { want(1, slowly) })
		}
		askers.Wait()
		time.Sleep(99 * time.Second)
		want(1, quickly)
		time.Sleep(time.Second)
		want(2, quickly)
		time.Sleep(29 * time.Second)
		want(2, quickly)
		time.Sleep(time.Second)
		want(3, cache.Clear)
		want(4, quickly)
	})
}
