package web_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/heartland-sim/heartland/host/internal/cli"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/systems"
)

// hostileName is a name that would do harm as anything but text.
const hostileName = "<script>alert(1)</script><img src=x>"

type molasses struct{}

func (molasses) Run(*systems.Tick) int {
	time.Sleep(60 * time.Millisecond)
	return 1
}

func plantMolasses(s *region.Scene) error {
	return s.AddSystemAfter(region.PhaseCollision, "molasses", molasses{})
}

func TestAPlantedSlowSystemIsFound(t *testing.T) {
	dawdle := &region.Behaviour[struct{}]{
		Name:   "dawdle",
		Create: func(self region.Self, _ *struct{}) { self.SubscribeTick() },
		Tick:   func(region.Self, *struct{}) { time.Sleep(10 * time.Millisecond) },
	}
	h := startHost(t, cli.Extensions{Definitions: []region.Definition{dawdle}, Setup: []func(*region.Scene) error{plantMolasses}})
	h.call("POST", "/regions", map[string]any{"name": "Yard"}, nil)
	h.call("POST", "/regions/Demo/pause", nil, nil)
	var slow struct{ ID string }
	h.call("POST", "/regions/Yard/objects", map[string]any{"template": "box", "spawn": true, "overrides": map[string]any{
		"world.label": hostileName, "world.position": []int{70, 180, 40}, "behaviours.dawdle": map[string]any{},
	}}, &slow)
	p := h.open("/ticks?region=Yard")
	p.waitText("#heaviest", "molasses")
	p.waitText("#offenders tbody tr:first-child", hostileName)
	p.wait(fmt.Sprintf(`document.querySelector("#offenders a").hash.endsWith("select=%s")`, slow.ID))
	p.wait(`document.querySelector("#hottest").hash.includes("at=70%2C180&overlay=cost")`)
	p.waitText("#tables", "position")
	p.screenshot("ticks")

	bar := evaluate[[]float64](p, `(r => [r.right - 26, r.top + 150])(document.querySelector(".chart").getBoundingClientRect())`)
	p.do(chromedp.MouseClickXY(bar[0], bar[1]))
	p.waitText("#breakdown", "Allocations")
	p.waitText("#breakdown", "molasses")

	p.do(chromedp.KeyEvent(kb.Escape))
	p.waitText("#breakdown", "Mean ms")
	p.do(chromedp.KeyEvent(kb.ArrowLeft))
	p.waitText("#breakdown", "Allocations")

	p.press("Record 30 s")
	p.press("Stop")
	p.press("Download")
	if file := p.downloaded("*.hlr"); !strings.HasPrefix(file, "heartland recording") {
		t.Errorf("the recording starts with %.30q", file)
	}
	evaluate[any](p, `document.querySelector("main").scrollTop = 2000`)
	p.screenshot("ticks-below")
	p.press("Download trace")
	if file := p.downloaded("Yard-trace.json"); !json.Valid([]byte(file)) || !strings.Contains(file, "molasses") {
		t.Errorf("the trace starts with %.100q", file)
	}

	p.press("Pause")
	p.waitText("#paused", "Paused")
	var before, after struct{ Tick int }
	h.call("GET", "/regions/Yard/heartbeat", nil, &before)
	p.press("Step")
	p.wait(fmt.Sprintf(`document.querySelector("#paused").innerText.endsWith((%d).toLocaleString("en"))`, before.Tick+1))
	if h.call("GET", "/regions/Yard/heartbeat", nil, &after); after.Tick != before.Tick+1 {
		t.Errorf("a step went from tick %d to %d", before.Tick, after.Tick)
	}
	p.screenshot("ticks-paused")
}

func TestAViewOutlastsARestart(t *testing.T) {
	data := t.TempDir()
	h := startHost(t, cli.Extensions{}, "--data", data)
	p := h.open("/ticks")
	p.waitText("#worst", "Began")
	p.screenshot("ticks-demo")
	p.expected = []string{"Failed to load resource"}
	h.stop()
	p.waitText("header", "Reconnecting")
	p.screenshot("reconnecting")
	startHost(t, cli.Extensions{Setup: []func(*region.Scene) error{plantMolasses}}, "--data", data, "--listen", strings.TrimPrefix(h.url, "http://"))
	p.waitText("#breakdown", "molasses")
	p.wait(`!document.querySelector("header").innerText.includes("Reconnecting")`)
}
