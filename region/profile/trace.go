package profile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// traceEvent is one event of the Trace Event Format. Its times are in microseconds.
type traceEvent struct {
	Name      string  `json:"name"`
	Category  string  `json:"cat,omitempty"`
	Phase     string  `json:"ph"`
	Time      float64 `json:"ts"`
	Duration  float64 `json:"dur"`
	Process   int     `json:"pid"`
	Thread    int     `json:"tid"`
	Scope     string  `json:"s,omitempty"`
	Arguments any     `json:"args,omitempty"`
}

// WriteTrace writes ticks as a Chrome trace, which Perfetto opens, with a track for each worker.
func WriteTrace(w io.Writer, region string, ticks []Tick) error {
	type values = map[string]any
	out, separator := bufio.NewWriter(w), `{"displayTimeUnit":"ms","traceEvents":[`
	var failure error
	emit := func(e traceEvent) {
		e.Process, e.Thread = 1, e.Thread+1
		text, err := json.Marshal(e)
		fmt.Fprintf(out, "%s\n%s", separator, text)
		failure, separator = cmp.Or(failure, err), ","
	}
	emit(traceEvent{Name: "process_name", Phase: "M", Arguments: values{"name": region}})
	emit(traceEvent{Name: "thread_name", Phase: "M", Arguments: values{"name": "heartbeat"}})
	named := map[int]bool{0: true}
	ticks = slices.SortedFunc(slices.Values(ticks), func(a, b Tick) int { return a.Start.Compare(b.Start) })
	for _, t := range ticks {
		// Whole microseconds, so that rounding cannot push a span out of the one that holds it.
		at := func(offset Time) float64 {
			return float64((t.Start.Sub(ticks[0].Start) + time.Duration(offset)).Microseconds())
		}
		name := "tick"
		if t.Slow {
			name = "slow tick"
		}
		emit(traceEvent{Name: name, Category: "tick", Phase: "X", Time: at(0), Duration: at(t.Duration-t.Early) - at(0), Arguments: t.Header})
		emit(traceEvent{Name: "collision", Phase: "C", Time: at(0), Arguments: values{"awake": t.AwakeBodies, "contacts": t.Contacts}})
		for _, mark := range t.Marks {
			emit(traceEvent{Name: mark.Text, Category: "mark", Phase: "i", Scope: "p", Time: at(0)})
		}
		outerFirst := func(a, b Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Duration, a.Duration)) }
		for _, s := range slices.SortedStableFunc(slices.Values(t.Spans), outerFirst) {
			e := traceEvent{Name: cmp.Or(s.Stage, s.System), Category: s.System, Phase: "X", Thread: s.Worker, Time: at(s.Start)}
			if e.Duration = at(s.Start+s.Duration) - e.Time; s.Worker > 0 {
				e.Arguments = values{"busy_ms": s.Busy}
			}
			if !named[s.Worker] {
				named[s.Worker] = true
				emit(traceEvent{Name: "thread_name", Phase: "M", Thread: s.Worker, Arguments: values{"name": fmt.Sprint("worker ", s.Worker)}})
			}
			emit(e)
		}
	}
	fmt.Fprint(out, "\n]}\n")
	return cmp.Or(failure, out.Flush())
}
