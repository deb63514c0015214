package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region/profile"
)

const shownMarks = 5

type profileReport struct{ profile.Report }

func (r *profileReport) writeText(out io.Writer) {
	r.writeSystems(out)
	writeTicks(out, r.Worst)
	writeBlame(out, &r.Blame)
	writeMarks(out, r.Marks[max(len(r.Marks)-shownMarks, 0):])
}

func (r *profileReport) writeSystems(out io.Writer) {
	fmt.Fprintf(out, "%s: %s of %.1f ms, %s, %d slow; dilation %.2f, shedding %d\n%s\n", terminal.Text(r.Region), countOf(r.Ticks, "tick"),
		r.Period.Milliseconds(), countOf(r.Overruns, "overrun"), r.Slow, r.Last.Dilation, r.Last.Shedding, holdings(r.Last.Counters))
	if r.Ticks == 0 {
		return
	}
	if lead := r.lead(); lead != "" {
		fmt.Fprintln(out, terminal.Text(lead))
	}
	table := newTable(out)
	fmt.Fprintln(table, "\nms\tmean\tp50\tp95\tp99\tmax\tof budget\tover\tentities")
	row := func(indent string, s profile.Stats, entities any) {
		share, over := fmt.Sprintf("%.1f%%", 100*s.Share), "-"
		if s.Budget > 0 {
			share, over = fmt.Sprintf("%s of %.4g", share, s.Budget.Milliseconds()), fmt.Sprint(s.OverBudget)
		}
		fmt.Fprintf(table, "%s%s\t%v\t%v\t%v\t%v\t%v\t%s\t%s\t%v\n", indent, terminal.Text(s.Name), s.Mean, s.P50, s.P95, s.P99, s.Max, share, over, entities)
	}
	row("", r.Tick, "-")
	for _, system := range r.Systems {
		row("", system, system.Entities)
		for _, stage := range system.Stages {
			row("  ", stage, "-")
		}
	}
	_ = table.Flush() // out keeps the error
}

// lead names the costliest system, and the behaviour, place and owner if one stands out.
func (r *profileReport) lead() string {
	if len(r.Systems) == 0 || r.Tick.Mean == 0 {
		return ""
	}
	most := slices.MaxFunc(r.Systems, func(a, b profile.Stats) int { return cmp.Compare(a.Mean, b.Mean) })
	lead := fmt.Sprintf("most time: %s (%.0f%%)", most.Name, 100*float64(most.Mean)/float64(r.Tick.Mean))
	note := func(offenders []profile.Offender, describe func(profile.Offender) string) {
		if len(offenders) > 0 && offenders[0].Cost >= r.Blame.Mean/4 && r.Blame.Mean > 0 {
			lead += fmt.Sprintf("; %s (%.0f%%)", describe(offenders[0]), 100*float64(offenders[0].Cost)/float64(r.Blame.Mean))
		}
	}
	note(r.Blame.Behaviours, func(o profile.Offender) string { return "behaviour " + o.ID })
	note(r.Blame.Cells, func(o profile.Offender) string { return countOf(o.Objects, "linkset") + " near " + placeOf(o) })
	note(r.Blame.Owners, func(o profile.Offender) string { return "owner " + ownerName(o.ID) })
	return lead
}

func holdings(c profile.Counters) string {
	return fmt.Sprintf("%d linksets, %d parts, %d awake, %d perceivers, %d pairs, %d contacts", c.Linksets, c.Parts, c.AwakeBodies, c.Perceivers, c.Pairs, c.Contacts)
}

func ownerName(id string) string {
	if strings.Trim(id, "0-") == "" {
		return "none"
	}
	return id
}

func placeOf(o profile.Offender) string {
	if o.Position == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f,%.0f,%.0f", o.Position[0], o.Position[1], o.Position[2])
}

func writeTicks(out io.Writer, ticks []profile.Tick) {
	if len(ticks) == 0 {
		return
	}
	table := newTable(out)
	fmt.Fprintln(table, "\nworst tick\tbegan\tms\tslow\tsystem\tmost on")
	for _, t := range ticks {
		culprit, offender := t.Culprit, "-"
		if at := slices.IndexFunc(t.Systems, func(s profile.SystemTime) bool { return s.Name == t.Culprit }); at >= 0 {
			culprit = fmt.Sprintf("%s %v", t.Culprit, t.Systems[at].Duration)
		}
		switch b := t.Blame; {
		case b != nil && len(b.Behaviours) > 0 && b.Behaviours[0].Cost >= t.Duration/4:
			offender = "behaviour " + b.Behaviours[0].ID
		case b != nil && len(b.Cells) > 0 && b.Cells[0].Cost >= t.Duration/4:
			offender = "near " + placeOf(b.Cells[0])
		case len(t.Marks) > 0:
			offender = t.Marks[0].Text
		}
		fmt.Fprintf(table, "%d\t%s\t%v\t%s\t%s\t%s\n", t.Number, t.Start.Local().Format(time.DateTime), t.Duration, slowness(t), terminal.Text(culprit), terminal.Text(offender))
	}
	_ = table.Flush() // out keeps the error
}

func slowness(t profile.Tick) string {
	switch {
	case t.Overrun && t.Late > t.Duration:
		return "began late"
	case t.Overrun:
		return "overrun"
	case t.Slow:
		return "over budget"
	}
	return "no"
}

func writeBlame(out io.Writer, b *profile.Blame) {
	if b == nil || b.Charged == 0 {
		return
	}
	fmt.Fprintf(out, "\nblame over %s: %v of %v ms a tick. Hooks are timed; the rest is estimated from counted work.\n", countOf(b.Ticks, "tick"), b.Charged, b.Mean)
	table := newTable(out)
	fmt.Fprintln(table, "by\tms\ttimed\testimated\tsystem\tobjects\tat\twhich")
	for _, kind := range []struct {
		name      string
		offenders []profile.Offender
	}{{"behaviour", b.Behaviours}, {"cell", b.Cells}, {"owner", b.Owners}, {"parcel", b.Parcels}, {"template", b.Templates}, {"linkset", b.Linksets}} {
		for _, o := range kind.offenders {
			if kind.name == "owner" {
				o.ID = ownerName(o.ID)
			}
			fmt.Fprintf(table, "%s\t%v\t%v\t%v\t%s\t%d\t%s\t%s\n", kind.name, o.Cost, o.Timed, o.Estimated, terminal.Text(o.System), o.Objects, placeOf(o),
				terminal.Text(strings.TrimSpace(o.ID+" "+o.Name)))
		}
	}
	_ = table.Flush() // out keeps the error
}

func writeMarks(out io.Writer, marks []profile.Mark) {
	if len(marks) > 0 {
		fmt.Fprintln(out)
	}
	for _, mark := range marks {
		fmt.Fprintf(out, "tick %d, %s: %s\n", mark.Tick, mark.Time.Local().Format(time.DateTime), terminal.Text(mark.Text))
	}
}

type tickReport struct{ profile.Tick }

func (t *tickReport) writeText(out io.Writer) {
	fmt.Fprintf(out, "tick %d at %s: %v ms, begun %v ms late; slow: %s; dilation %.2f, shedding %d\n%s\n",
		t.Number, t.Start.Local().Format(time.DateTime), t.Duration, t.Late, slowness(t.Tick), t.Dilation, t.Shedding, holdings(t.Counters))
	fmt.Fprintf(out, "%s, longest wait %v ms; %d updates of %d bytes sent; save lag %v ms\nthe process: %d allocations of %d bytes, GC pauses %v ms\n",
		countOf(t.Commands, "command"), t.QueueWait, t.Updates, t.BytesSent, t.SaveLag, t.Allocations, t.AllocatedBytes, t.GCPause)
	table := newTable(out)
	fmt.Fprintln(table, "\nsystem\tms\tentities")
	for _, system := range t.Systems {
		fmt.Fprintf(table, "%s\t%v\t%d\n", terminal.Text(system.Name), system.Duration, system.Entities)
		for _, stage := range system.Stages {
			fmt.Fprintf(table, "  %s\t%v\t-\n", terminal.Text(stage.Name), stage.Duration)
		}
	}
	_ = table.Flush() // out keeps the error
	if writeBlame(out, t.Blame); len(t.Marks) == 0 && t.LastMark != nil {
		writeMarks(out, []profile.Mark{*t.LastMark})
	}
	writeMarks(out, t.Marks)
}

type tickList struct {
	Ticks []profile.Tick `json:"ticks"`
}

func (s *tickList) writeText(out io.Writer) {
	fmt.Fprintf(out, "%s from the disk, longest first\n", countOf(len(s.Ticks), "tick"))
	writeTicks(out, s.Ticks)
}
