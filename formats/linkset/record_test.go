package linkset_test

import (
	"reflect"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestRecordsKeepEveryField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		details, group := linkset.DefaultDetails(), linkset.GroupDetails{}
		fixture.Fill(t, &details)
		fixture.Fill(t, &group)
		part, whole := linkset.Part{Cold: details.Record()}, linkset.Linkset{Cold: group.Record()}
		if got, err := part.Details(); err != nil || !reflect.DeepEqual(got, details) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, details)
		}
		if got, err := whole.Details(); err != nil || !reflect.DeepEqual(got, group) {
			t.Fatalf("got %+v, %v\nwant %+v", got, err, group)
		}
	})
}

func sampleRecord() linkset.Record {
	details := linkset.DefaultDetails()
	details.OwnerID, details.Text, details.PayPrice[1] = uuid.UUID{1}, "hi", 5
	details.Inventory = []linkset.Item{linkset.DefaultItem()}
	details.Inventory[0].Name = "n"
	details.ShapeExtra.Elements = "<a/>"
	return details.Record()
}

// Records are stored, so their numbering must never change.
func TestRecordEncodingIsPinned(t *testing.T) {
	const want = "\x02\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\v\x02hi*\x05x\x01\t\x01n\x00}\x04<a/>"
	if got := sampleRecord(); got != want {
		t.Errorf("got %q", got)
	}
	if defaults := linkset.DefaultDetails(); defaults.Record() != "" {
		t.Errorf("the defaults take %q", defaults.Record())
	}
}

func TestDamagedRecordIsAnError(t *testing.T) {
	sample := sampleRecord()
	for _, record := range []linkset.Record{sample[:5], sample[:len(sample)-1], sample + "\xff\x7f"} {
		if _, err := (&linkset.Part{Cold: record}).Details(); err == nil {
			t.Errorf("%q was accepted", record)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(string(sampleRecord()))
	f.Fuzz(func(t *testing.T, record string) {
		details, err := (&linkset.Part{Cold: linkset.Record(record)}).Details()
		if err != nil {
			return
		}
		clean := linkset.Part{Cold: details.Record()}
		if again, err := clean.Details(); err != nil || again.Record() != clean.Cold {
			t.Fatalf("%q does not survive encoding: %v", clean.Cold, err)
		}
	})
}
