package api

import (
	"testing"

	"github.com/heartland-sim/heartland/region"
)

func TestProfileRoutesAnswerWhileATickHangs(t *testing.T) {
	h := openHost(t, t.TempDir())
	h.want(200, "GET /regions/Home/profile", "", "ticks", "0", "worst.#", "0")
	h.want(201, "POST /instances", `{"name":"Room","persistent":true}`)
	h.want(204, "POST /regions/Room/unload", "")
	h.want(409, "GET /regions/Room/profile", "")

	hanging, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	check(t, h.Loaded()[0].Do(t.Context(), func(s *region.Scene) error {
		s.OnHeartbeat(func(s *region.Scene) {
			if s.Tick() == 6 {
				close(hanging)
				<-release
			}
		})
		return nil
	}))
	h.Begin()
	<-hanging
	const get = "GET /regions/home/profile"
	h.want(200, get+"?limit=2", "", "ticks", "5", "worst.#", "2", "systems.3.name", "collision")
	h.want(200, get+"?at_least=1h", "", "ticks", "0", "worst.#", "0")
	h.want(200, get+"/ticks?limit=3", "", "ticks.#", "3", "next", "3", "ticks.0.systems.#", "7", "budget_ms", "10")
	h.want(200, get+"/ticks?after=3", "", "ticks.0.tick", "4", "next", "5")
	h.want(200, get+"/ticks?after=5", "", "ticks.#", "0", "next", "5")
	h.want(200, get+"/ticks?after=900", "", "ticks.#", "5")
	h.want(200, get+"/ticks/2", "", "tick", "2", "spans.0.system", "commands")
	h.want(200, get+"/worst", "", "ticks.#", "5")
	h.want(200, get+"/worst?saved", "", "ticks.#", "0")
	h.want(200, get+"/blame?window=1h", "", "ticks", "5")
	h.want(200, get+"/heat", "", "cell_size", "16", "size", "[256,256]")
	h.want(200, get+"/trace", "", "traceEvents.0.args.name", "Home")
	for _, path := range []string{"/ticks/6", "/ticks/0"} {
		h.want(404, get+path, "")
	}
	for path, field := range map[string]string{"?window=5": "window", "?at_least=-1s": "at_least", "/ticks/x": "tick", "/ticks?after=x": "after"} {
		h.want(400, get+path, "", "field", field)
	}
}
