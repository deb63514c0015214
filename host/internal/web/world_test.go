package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

const (
	scriptTag = "<script>alert(1)</script>"
	figures   = `document.querySelector(".world canvas")?.dataset`
)

type object = map[string]any

// startMeadow runs a host with a flat, empty region.
func startMeadow(t *testing.T, arguments ...string) *liveHost {
	findBrowser(t)
	h := startHost(t, cli.Extensions{}, append(arguments, "--bots", "0")...)
	h.call("POST", "/regions", object{"name": "Meadow"}, nil)
	h.call("DELETE", "/regions/Demo", nil, nil)
	return h
}

func (h *liveHost) rez(world object) (id string) {
	var made struct{ ID string }
	h.call("POST", "/regions/Meadow/objects", object{"template": "box", "spawn": true, "persistent": true, "overrides": object{"world": world}}, &made)
	return made.ID
}

func (h *liveHost) position(id string) [3]float64 {
	var found struct{ Position [3]float64 }
	h.call("GET", "/objects/"+id, nil, &found)
	return found.Position
}

func (p *page) until(what string, done func() bool) {
	p.t.Helper()
	if !eventually(done) {
		p.screenshot("failure")
		p.t.Fatalf("this never happened: %s\nThe page says:\n%s", what, p.text("body"))
	}
}

// figure is one of those that the canvas gives of its last frame.
func (p *page) figure(name string) float64 {
	return evaluate[float64](p, "Number("+figures+"."+name+")")
}

func (p *page) waitDrawn(objects int) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`%s?.complete === "true" && %[1]s.objects === "%d"`, figures, objects))
}

// centre is that of an element, in the page.
func (p *page) centre(selector string) (x, y float64) {
	at := evaluate[[2]float64](p, fmt.Sprintf(`(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector(%q).getBoundingClientRect())`, selector))
	return at[0], at[1]
}

func (p *page) picture() image.Image {
	data, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	check(p.t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	check(p.t, err)
	return picture
}

// waitPixel waits for the middle of the canvas to be grass, or else a white prim.
func (p *page) waitPixel(grass bool) {
	p.t.Helper()
	x, y := p.centre(".world canvas")
	p.until(fmt.Sprint("grass in the middle: ", grass), func() bool {
		red, green, blue, _ := p.picture().At(int(x*pixelRatio()), int(y*pixelRatio())).RGBA()
		if grass {
			return green > red+0x800 && green > blue+0x1800
		}
		return min(red, green, blue) > 0x8000 && green < blue+0x1000
	})
}

func (p *page) drag(x, y, toX, toY float64) {
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mousePressed", X: x, Y: y, Button: "left", Buttons: 1},
		{Type: "mouseMoved", X: toX, Y: toY, Button: "left", Buttons: 1},
		{Type: "mouseReleased", X: toX, Y: toY, Button: "left"},
	} {
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
		check(p.t, err)
	}
}

func (p *page) clickMiddle() {
	x, y := p.centre(".world canvas")
	p.drag(x, y, x, y)
}

func TestSelectingMovingAndDeletingAnObject(t *testing.T) {
	h := startMeadow(t)
	id := h.rez(object{"label": scriptTag, "position": []int{100, 100, 23}, "scale": []int{8, 8, 4}})
	h.rez(object{"label": "Hoop", "shape": "torus", "position": []int{30, 200, 24}, "rotation": []float64{0, math.Sqrt2 / 2, 0, math.Sqrt2 / 2}, "scale": []int{2, 20, 20}})
	p := h.open("/world?at=100,100")
	p.expected = []string{"status of 400"}
	p.waitDrawn(2)
	p.waitPixel(false)

	p.clickMiddle()
	p.waitText(".world-inspector h2", scriptTag)
	p.fill(`[name="world.position.2"]`, "1e30\r")
	p.waitText(".world-inspector [role=alert]", "position")
	p.fill(`[name="world.position.1"]`, "130\r")
	p.until("the object moves north", func() bool { return h.position(id) == [3]float64{100, 130, 23} })
	p.waitPixel(true)
	x, y := p.centre(".arrow.z")
	p.drag(x, y, x, y-40)
	p.until("the object is dragged up", func() bool { at := h.position(id); return at[0] == 100 && at[1] == 130 && at[2] > 25 })
	p.screenshot("world-selected")

	p.press("Delete")
	p.press("Delete for good")
	p.waitDrawn(1)

	p.fill("[name=search]", "oo")
	p.waitText(".world-results", "1 found")
	p.do(chromedp.KeyEvent("\r"))
	p.waitText(".world-inspector h2", "Hoop")
	p.press("Parcels")
	p.waitText(".world-legend", "1 parcel")
	p.press("Parcels")

	// A ray through the hole of the torus meets the ground, where its bounding box would be hit.
	p.visit("/world?at=30,200,24")
	p.wait(`document.querySelector(".world-inspector")?.hidden`)
	p.waitDrawn(1)
	p.waitPixel(true)
	p.clickMiddle()
	if text := p.text(".world-inspector:not([hidden])"); text != "" {
		t.Errorf("a click through the hole selected %.20q", text)
	}
	// Beats go on, and with nothing changed the frames stop.
	p.until("drawing stops", func() bool {
		var first, last struct{ Tick int }
		before := p.figure("frames")
		h.call("GET", "/regions/Meadow", nil, &first)
		p.until("15 beats", func() bool { h.call("GET", "/regions/Meadow", nil, &last); return last.Tick > first.Tick+15 })
		return p.figure("frames") == before
	})
}

func TestFollowingALinkAndFlyingOverABorder(t *testing.T) {
	findBrowser(t)
	config := filepath.Join(t.TempDir(), "heartland.toml")
	check(t, os.WriteFile(config, []byte("[[region]]\nname = 'Meadow'\nposition = [1001, 1000]\n[[region]]\nname = 'Moor'\nposition = [1000, 1000]\n"), 0o600))
	h := startHost(t, cli.Extensions{}, "--config", config, "--bots", "0")
	id := h.rez(object{"label": "Gate", "position": []int{6, 60, 23}, "scale": []int{8, 8, 4}})
	h.call("POST", "/regions/Moor/objects", object{"template": "box", "spawn": true, "overrides": object{"world": object{"position": []int{250, 70, 23}, "scale": []int{4, 4, 4}}}}, nil)
	p := h.open("/world?region=Meadow&select=" + id)
	p.waitText(".world-inspector h2", "Gate")
	offCentre := func() float64 {
		middle, _ := p.centre(".world canvas")
		x, _ := p.centre(".arrow.z")
		return x - middle
	}
	p.until("the camera comes to the object", func() bool { return math.Abs(offCentre()) < 1 })

	// An orbit would keep it in the middle.
	p.press("Fly")
	p.hold("ArrowLeft", "the camera turns away", func() bool { return math.Abs(offCentre()) > 100 })
	p.screenshot("world-flown")

	p.visit("/play?region=Meadow")
	p.waitText(".world-status", "Meadow")
	p.command("teleport Meadow at 2,50,22", "@Meadow")
	p.waitDrawn(3)
	p.screenshot("play-border")
	p.do(chromedp.KeyEvent(kb.Escape))
	p.hold("KeyA", "the avatar crosses", func() bool { return strings.Contains(p.text(".world-status"), "Moor") })
	p.waitDrawn(3)
	p.screenshot("play-crossed")
}

func TestDistinctShapesShareDrawCalls(t *testing.T) {
	const count = 600
	h := startMeadow(t)
	for i := range count {
		kind := []string{"box", "cylinder", "prism", "sphere", "torus", "tube", "ring"}[i%7]
		prim := object{"profile_hollow": 5000 + 50*i, "path_begin": i % 5 * 5000}
		h.rez(object{"shape": kind, "prim": prim, "position": []int{116 + i%25, 116 + i/25, 22 + i%3}})
	}
	p := h.open("/world?at=128,128")
	p.waitDrawn(count)
	// With boxes or plain shapes in their place, there would be far fewer vertices.
	p.wait(figures + `.detail === "1.00" && ` + figures + `.vertices > 150000`)
	if calls, parts := p.figure("calls"), p.figure("parts"); calls > 40 || parts != count {
		t.Errorf("%v parts took %v draw calls", parts, calls)
	}
	p.screenshot("world-shapes")
}

func TestTheWorldReconnects(t *testing.T) {
	data := t.TempDir()
	h := startMeadow(t, "--data", data)
	h.rez(object{"position": []int{128, 128, 23}})
	p := h.open("/world")
	p.expected = []string{"WebSocket connection to"}
	p.waitDrawn(1)
	h.stop()
	p.waitText("header", "Reconnecting")
	p.screenshot("world-reconnecting")
	startHost(t, cli.Extensions{}, "--data", data, "--bots", "0", "--listen", strings.TrimPrefix(h.url, "http://"))
	h.rez(object{"position": []int{120, 128, 23}})
	p.waitDrawn(2)
	p.wait(`document.querySelector(".world-notice").hidden && !document.querySelector("header").innerText.includes("Reconnecting")`)
}

// TestFirstView measures, and is run by hand: see docs/console-world.md.
func TestFirstView(t *testing.T) {
	archive := os.Getenv("HEARTLAND_FIRST_VIEW")
	if archive == "" {
		t.Skip("HEARTLAND_FIRST_VIEW names no archive")
	}
	h := startHost(t, cli.Extensions{}, archive)
	p := h.open("/nowhere")
	for run := range 3 {
		p.waitText("main", "There is no such page")
		t.Log(run+1, evaluate[string](p, `new Promise(done => {
			const start = performance.now(), said = [];
			const stages = [["first parts", d => d.vertices > 0], ["all objects and shapes", d => d.complete === "true"]];
			const painted = () => new Promise(next => requestAnimationFrame(() => requestAnimationFrame(next)));
			location.hash = "/world";
			(async () => {
				for (const [name, reached] of stages) {
					while (!reached(`+figures+` ?? {})) await new Promise(next => setTimeout(next, 5));
					const figures = JSON.stringify(`+figures+`);
					await painted();
					said.push("\n" + name + " after " + Math.round(performance.now() - start) + " ms: " + figures);
				}
				done(said.join(""));
			})();
		})`))
		p.visit("/nowhere")
		p.do(chromedp.Reload())
	}
}
