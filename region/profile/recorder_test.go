package profile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/heartland-sim/heartland/region/profile"
)

const period = 100 * time.Millisecond

var subject = profile.Subject{Name: "Home", Period: period, SizeX: 256, SizeY: 256}

func frame(number uint64, took time.Duration) *profile.Frame {
	return &profile.Frame{
		Header: profile.Header{Number: number, Start: time.Unix(int64(number), 0), Duration: profile.Time(took), Overrun: took > period},
		Rows:   []profile.Row{{System: "wind", Duration: took}, {System: "wind", Stage: "gusts", Duration: took / 2}},
		Spans:  []profile.RawSpan{{Row: 1, End: took / 2}, {Row: 1, Worker: 1, End: took / 4}, {End: took}},
	}
}

func numbers(ticks []profile.Tick) string {
	var all []uint64
	for _, tick := range ticks {
		all = append(all, tick.Number)
	}
	return fmt.Sprint(all)
}

func TestPercentilesAndBucketsMatchTheSortedTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		r, times := profile.NewRecorder(subject), make([]time.Duration, 1+random.IntN(300))
		scale := random.Float64() * 24
		for i := range times {
			times[i] = time.Duration(math.Exp(random.Float64() * scale))
			r.Record(frame(uint64(i+1), times[i]))
		}
		slices.Sort(times)
		stats := r.Report(profile.Filter{}, 0).Tick
		for percent, got := range map[int]profile.Time{50: stats.P50, 95: stats.P95, 99: stats.P99, 100: stats.Max} {
			if want := profile.Time(times[(len(times)*percent+99)/100-1]); got < want || got > want+max(want/32, 64) {
				t.Fatalf("p%d = %d ns, want %d", percent, got, want)
			}
		}
		upTo := 0
		for i, count := range r.Totals().Ticks.Buckets {
			upTo += int(count)
			if want, _ := slices.BinarySearch(times, profile.Bound(i)+1); upTo != want {
				t.Fatalf("%d ticks up to %v, want %d", upTo, profile.Bound(i), want)
			}
		}
	}
}

func TestWorstTicksOutliveTheRecentOnesForAnHour(t *testing.T) {
	r := profile.NewRecorder(subject)
	record := func(from, to uint64) {
		for n := from; n <= to; n++ {
			r.Record(frame(n, max(map[uint64]time.Duration{3: 2 * period, 50: 3 * period}[n], time.Millisecond)))
		}
	}
	r.Mark("import")
	record(1, 100)
	r.Keep(profile.Capacity{Recent: 40, Worst: 20})
	record(101, 104)
	long := profile.Filter{Min: period}
	if worst, recent := numbers(r.Worst(long, 9)), numbers(r.Recent(profile.Filter{}, 3)); worst != "[50 3]" || recent != "[85 86 87]" {
		t.Errorf("worst %s, recent %s", worst, recent)
	}
	if got := numbers(r.Recent(profile.Filter{After: 102}, 9)); got != "[103 104]" {
		t.Errorf("after 102: %s", got)
	}
	if tick, _ := r.Tick(50); len(tick.Spans) != 3 || tick.LastMark.Text != "import" || tick.LastMark.Tick != 1 {
		t.Errorf("%+v", tick)
	}
	if a, b := r.Report(long, 1), r.Report(profile.Filter{Window: 5 * time.Second}, 1); a.Ticks != 2 || a.Tick.Mean.Milliseconds() != 250 || b.Ticks != 5 || b.Overruns != 0 {
		t.Errorf("long: %+v\nlately: %+v", a, b)
	}
	record(105, 3620)
	if _, kept := r.Tick(3); kept || numbers(r.Worst(long, 9)) != "[50]" {
		t.Errorf("after an hour: %s", numbers(r.Worst(long, 9)))
	}
}

func TestAnIdleRecorderIsSmall(t *testing.T) {
	var before, after runtime.MemStats
	f := &profile.Frame{Header: profile.Header{Number: 1}, Spans: make([]profile.RawSpan, 8)}
	for i := range 8 {
		f.Rows = append(f.Rows, profile.Row{System: fmt.Sprint(i)})
	}
	runtime.ReadMemStats(&before)
	r := profile.NewRecorder(subject)
	for range 100 {
		r.Record(f)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 80<<10 {
		t.Errorf("it took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestTraceNestsSpansOnATrackForEachWorker(t *testing.T) {
	r := profile.NewRecorder(subject)
	r.Record(frame(1, 8*time.Millisecond))
	r.Mark(`"import"`)
	r.Record(frame(2, 2*period))
	var text bytes.Buffer
	var trace struct {
		TraceEvents []struct {
			Name, Ph string
			Ts, Dur  int
			Tid      int
			Args     struct{ Name string }
		}
	}
	if err := profile.WriteTrace(&text, "Home", r.Timeline(profile.Filter{})); err != nil {
		t.Fatal(err)
	} else if err := json.Unmarshal(text.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, e := range trace.TraceEvents {
		if e.Ph == "M" {
			got += fmt.Sprintf("%d=%s; ", e.Tid, e.Args.Name)
		} else if e.Ph != "C" {
			got += fmt.Sprintf("%d %s %d+%d; ", e.Tid, e.Name, e.Ts, e.Dur)
		}
	}
	if want := `1=Home; 1=heartbeat; 1 tick 0+8000; 1 wind 0+8000; 1 gusts 0+4000; 2=worker 1; 2 gusts 0+2000; 1 slow tick 1000000+200000; ` +
		`1 "import" 1000000+0; 1 wind 1000000+200000; 1 gusts 1000000+100000; 2 gusts 1000000+50000; `; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
