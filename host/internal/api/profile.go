package api

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/monitor"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/profile"
)

// defaultOffenders is the length of a profile's lists.
const defaultOffenders = 10

// Profiling is what the routes of this file use.
type Profiling struct {
	// Spikes is nil if no ticks are saved.
	Spikes *monitor.Spikes
}

// These routes read a flight recorder and send no command, so they answer even while a tick hangs.
func profileRoutes() map[string]handler {
	return map[string]handler{
		"GET /regions/{name}/profile":              profiled(defaultOffenders, getProfile),
		"GET /regions/{name}/profile/ticks":        profiled(maxPage, listTicks),
		"GET /regions/{name}/profile/ticks/{tick}": profiled(0, getTick),
		"GET /regions/{name}/profile/worst":        profiled(defaultOffenders, listWorstTicks),
		"GET /regions/{name}/profile/blame":        profiled(defaultOffenders, getBlame),
		"GET /regions/{name}/profile/heat":         profiled(0, getHeat),
		"GET /regions/{name}/profile/trace":        profiled(defaultPage, getTrace),
	}
}

// profileCall is a call with its region and parameters.
type profileCall struct {
	*call
	region *region.Region
	filter profile.Filter
	most   int
	saved  bool
}

func profiled(defaultLimit int64, handle func(profileCall) (any, error)) handler {
	return func(c *call) (any, error) {
		info, err := c.host.Info(c.PathValue("name"))
		if err != nil {
			return nil, err
		}
		// Not by Host.Region, or a console that polls would keep loading an instance.
		loaded := c.host.Loaded()
		at := slices.IndexFunc(loaded, func(r *region.Region) bool { return r.ID() == info.ID })
		if at < 0 {
			return nil, refuse(http.StatusConflict, "%q is not loaded, so it has no profile", info.Name)
		}
		p := profileCall{call: c, region: loaded[at]}
		var faults [5]error
		var after, most int64
		p.filter.Window, faults[0] = c.timeSpan("window")
		p.filter.Min, faults[1] = c.timeSpan("at_least")
		after, faults[2] = c.whole("after", 0, 0, 1<<62)
		most, faults[3] = c.whole("limit", defaultLimit, 1, maxPage)
		p.saved, faults[4] = c.flag("saved", false)
		for _, err := range faults {
			if err != nil {
				return nil, err
			}
		}
		p.filter.After, p.most = uint64(after), int(most)
		return handle(p)
	}
}

func (c *call) timeSpan(name string) (time.Duration, error) {
	if !c.query.Has(name) {
		return 0, nil
	}
	span, err := time.ParseDuration(c.query.Get(name))
	if err != nil || span < 0 {
		return 0, property.Errorf(name, "wants a time such as 30s or 2.5ms")
	}
	return span, nil
}

func getProfile(p profileCall) (any, error) { return p.region.Profile().Report(p.filter, p.most), nil }
func getBlame(p profileCall) (any, error)   { return p.region.Profile().Blame(p.filter, p.most), nil }
func getHeat(p profileCall) (any, error)    { return p.region.Profile().Heat(p.filter), nil }

func listTicks(p profileCall) (any, error) {
	recorder := p.region.Profile()
	if p.filter.After > recorder.Totals().Last.Number { // a cursor from before a restart
		p.filter.After = 0
	}
	ticks, next := recorder.Recent(p.filter, p.most), p.filter.After
	if len(ticks) > 0 {
		next = ticks[len(ticks)-1].Number
	}
	return object{"ticks": ticks, "next": strconv.FormatUint(next, 10), "budget_ms": profile.Time(p.region.Period())}, nil
}

func getTick(p profileCall) (any, error) {
	number, err := strconv.ParseUint(p.PathValue("tick"), 10, 64)
	if err != nil {
		return nil, property.Errorf("tick", "%.40q is not the number of a tick", p.PathValue("tick"))
	}
	if tick, kept := p.region.Profile().Tick(number); kept {
		return tick, nil
	}
	return nil, refuse(http.StatusNotFound, "tick %d is among neither the recent ticks nor the worst", number)
}

func (p profileCall) savedTicks() []profile.Tick {
	return slices.DeleteFunc(p.Spikes.Longest(p.region.ID(), p.most), func(t profile.Tick) bool {
		return time.Duration(t.Duration) < p.filter.Min
	})
}

func listWorstTicks(p profileCall) (any, error) {
	if p.saved {
		return object{"ticks": p.savedTicks()}, nil
	}
	return object{"ticks": p.region.Profile().Worst(p.filter, p.most)}, nil
}

func getTrace(p profileCall) (any, error) {
	var ticks []profile.Tick
	if p.saved {
		ticks = p.savedTicks()
	} else {
		ticks = p.region.Profile().Timeline(p.filter)
	}
	p.answered = true
	limitWrite(p.writer)
	p.writer.Header().Set("Content-Type", "application/json")
	p.writer.Header().Set("Content-Disposition", `attachment; filename="trace.json"`)
	return nil, profile.WriteTrace(p.writer, p.region.Name(), ticks)
}
