package web_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

func (p *page) choose(path string) {
	p.t.Helper()
	p.waitText("main", "Drop a file here")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
}

func TestAnArchiveIsPreviewedImportedAndExported(t *testing.T) {
	rich := shared(t, "archives/opensim/rich.oar")
	h := startHost(t, cli.Extensions{}, "--bots", "0")
	p := h.open("/archives")
	p.waitText("main", "Drop a file here")
	p.screenshot("archives")
	p.choose(rich)
	p.waitText("#outcome", "Demo: 41 objects (60 prims) added")
	p.waitText("#verdict", "problem")
	p.waitText("#legend", "41 objects placed")

	// The page works out by itself what a placement crops, and must agree with the host.
	p.fill("[name=rotation]", "30")
	p.fill("[name=x]", "110")
	p.waitText("#outcome", "cropped")
	cropped := regexp.MustCompile(`(\d+) objects? cropped`).FindStringSubmatch(p.text("#outcome"))[1]
	if legend := p.text("#legend"); !strings.Contains(legend, "\n"+cropped+" cropped") {
		t.Errorf("the host crops %s, and the preview says %q", cropped, legend)
	}
	p.screenshot("archives-placed")
	evaluate[any](p, `document.querySelector("main").scrollTop = 2000`)
	p.screenshot("archives-below")

	p.do(chromedp.Reload())
	p.press("Replace")
	p.waitText("#outcome", "deleted")
	p.press("Import")
	p.waitText("dialog", "Replace Demo?")
	p.screenshot("archives-confirm")
	p.press("Replace it")
	p.waitText("#outcome", "Imported")
	var demo struct{ Linksets, Parts int }
	if h.call("GET", "/regions/Demo", nil, &demo); demo.Linksets != 41 || demo.Parts != 60 {
		t.Errorf("the region has %+v", demo)
	}
	p.screenshot("archives-imported")

	h.call("POST", "/regions/Demo/objects", map[string]any{"template": "box", "spawn": true, "overrides": map[string]any{"world.label": hostileName}}, nil)
	h.call("POST", "/regions/Demo/parcels", map[string]any{"name": hostileName, "rectangle": []int{0, 0, 16, 16}}, nil)
	p.press("Close")
	p.press("Download")
	p.waitText("#exported", "42 objects (61 prims)")
	exported, cut := filepath.Join(t.TempDir(), "again.oar"), filepath.Join(t.TempDir(), "cut.oar")
	file := []byte(p.downloaded("Demo.oar"))
	check(t, os.WriteFile(exported, file, 0o600))
	check(t, os.WriteFile(cut, file[:len(file)/2], 0o600))
	p.choose(exported)
	p.press("Parcels")
	p.waitText("#contents", hostileName)

	p.press("Close")
	p.choose(shared(t, "archives/opensim/inventory.iar"))
	p.waitText("#outcome", "added")
	p.screenshot("archives-inventory")

	p.press("Close")
	p.waitText("main", "Drop a file here")
	evaluate[any](p, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([new Float32Array(256 * 256).fill(30)], "<b>flat.r32"));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
	}`)
	p.waitText("h1", "<b>flat.r32")
	p.press("Replace")
	p.waitText("#outcome", "terrain taken")

	p.press("Close")
	p.expected = []string{"status of 400"}
	p.choose(cut)
	p.waitText("[role=alert]", "cut.oar")
	p.screenshot("archives-refused")
}
