package store_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/region/store"
)

func boxAt(key int64) *linkset.Linkset {
	return linkset.New(uuid.UUID{0xb0, byte(key)}, mgl32.Vec3{float32(key), 0, 0}, linkset.Box(mgl32.Vec3{1, 1, 1}))
}

// edit takes names and data in turn.
func edit(key int64, rows ...string) store.Change {
	change := store.Change{Key: key, ID: boxAt(key).ID}
	for i := 0; i < len(rows); i += 2 {
		change.Namespaces = append(change.Namespaces, linkset.Namespace{Name: rows[i], Data: rows[i+1]})
	}
	return change
}

func newBox(key int64, rows ...string) store.Change {
	change := edit(key, rows...)
	change.Body, change.Pose = boxAt(key), boxAt(key).AppendPose(nil)
	return change
}

func (f *fixture) save(changes ...store.Change) {
	f.t.Helper()
	check(f.t, <-f.region.Save(store.Batch{Changes: changes}))
}

// expect describes each object by its X, its number of parts and its rows.
func (f *fixture) expect(want string) {
	f.t.Helper()
	got := ""
	for _, o := range must(f.region.ReadAll("kept")) {
		got += fmt.Sprintf("%v/%d%v ", o.Position[0], len(o.Parts), o.Namespaces)
	}
	if got != want {
		f.t.Fatalf("stored: %q, want %q", got, want)
	}
}

func TestChangesApplyInOrderAndLeaveOtherRowsAlone(t *testing.T) {
	f := newFixture(t)
	f.save(newBox(1, "b", "1", "a", "1", "c", "1"), newBox(2, "a", "1"), newBox(3, "a", "1"))
	f.save(edit(1, "a", "2"), edit(1, "a", "3", "c", ""), store.Change{Key: 2, Erase: true}, newBox(2, "b", "2"), edit(3, "a", "2"), store.Change{Key: 3, Erase: true})
	f.reopen()
	f.expect("1/1[{a 3} {b 1}] 2/1[{b 2}] ")
}

func TestUnloadedObjectIsReadOnlyOnDemand(t *testing.T) {
	f, change := newFixture(t), newBox(1, "kept", "1", "other", "2")
	change.Unloaded = true
	f.save(change)
	f.expect("1/0[{kept 1}] ")
	if whole := must(f.region.Read([]int64{1, 7})); len(whole) != 1 || len(whole[0].Parts) != 1 || len(whole[0].Namespaces) != 2 {
		t.Errorf("read %+v", whole)
	}
}

func TestStagedImportIsUnseenUntilSwitchedOn(t *testing.T) {
	f, span := newFixture(t), store.Span{First: 2, Last: 3}
	f.save(newBox(1))
	check(t, f.region.Stage(t.Context(), span, []*linkset.Linkset{boxAt(2), boxAt(3)}))
	f.save(newBox(4))
	f.reopen()
	f.expect("1/1[] 4/1[] ")
	check(t, f.region.Stage(t.Context(), span, []*linkset.Linkset{boxAt(2), boxAt(3)}))
	check(t, <-f.region.Save(store.Batch{SwitchOn: []store.Span{span}}))
	f.reopen()
	f.expect("1/1[] 2/1[] 3/1[] 4/1[] ")
}

func TestFailedWriteIsRetriedWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.save(newBox(1, "a", "1"))
		f.sql(regionFile(regionID), `CREATE TRIGGER full BEFORE INSERT ON vals BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
		failing := store.Batch{Changes: []store.Change{edit(1, "a", "2", "new", "1"), newBox(2)}, Values: []store.Value{{Space: "s", Key: "k", Data: "v"}}}
		wantError(t, <-f.region.Save(failing), "the disk is full")
		wantError(t, <-f.region.Save(store.Batch{Changes: []store.Change{edit(1, "a", "3")}}), "the disk is full")
		wantError(t, f.region.Failure(), "the disk is full")
		f.expect("1/1[{a 1}] ")

		f.sql(regionFile(regionID), `DROP TRIGGER full`)
		time.Sleep(time.Minute)
		check(t, f.region.Failure())
		f.reopen()
		f.expect("1/1[{a 3} {new 1}] 2/1[] ")
		if got := fmt.Sprint(must(f.region.Values())); got != "[{s k v}]" {
			t.Errorf("values = %s", got)
		}
	})
}

func TestCloseWritesWhatWaits(t *testing.T) {
	f := newFixture(t)
	closed := f.region
	closed.Save(store.Batch{Changes: []store.Change{newBox(1)}})
	f.reopen()
	f.expect("1/1[] ")
	wantError(t, <-closed.Save(store.Batch{}), "closed")
}

func TestNewerOrDamagedRowsAreRefused(t *testing.T) {
	f := newFixture(t)
	f.save(newBox(1))
	for data, cause := range map[string]error{`x'7f00'`: linkset.ErrNewerVersion, `x'01'`: linkset.ErrDamaged} {
		f.sql(regionFile(regionID), `UPDATE contents SET data = `+data)
		if _, err := f.region.ReadAll(""); !errors.Is(err, cause) {
			t.Errorf("error = %v, want %v", err, cause)
		}
	}
}
