package stage

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
)

func TestCostlyCommandsGetATenthOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, ann, start := allowance{rested: map[uuid.UUID]time.Time{}}, uuid.New(), time.Now()
		for range 111 {
			if err := a.wait(t.Context(), ann); err != nil {
				t.Fatal(err)
			}
			began := time.Now()
			time.Sleep(10 * time.Millisecond)
			a.charge(ann, began)
		}
		// Ten were the burst, and the last has yet to be paid for.
		if err := a.wait(t.Context(), uuid.New()); err != nil || time.Since(start) != 10010*time.Millisecond {
			t.Errorf("they took %v: %v", time.Since(start), err)
		}
		time.Sleep(2 * time.Second)
		if a.forgetRested(); len(a.rested) > 0 {
			t.Error("a user at rest is remembered")
		}
	})
}
