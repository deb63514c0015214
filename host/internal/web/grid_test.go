package web_test

import (
	"testing"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

func TestTheGridShowsEachRegionWhereItLies(t *testing.T) {
	h := startHost(t, cli.Extensions{}, "--bots", "0")
	p := h.open("/archives")
	p.choose(shared(t, "archives/opensim/multi2x2.oar"))
	p.waitText("#outcome", "New region")
	p.screenshot("archives-several")
	p.press("Import")
	p.waitText("#outcome", "Imported")

	p.press("Grid")
	p.waitText("main", "5 regions on 1 host")
	p.wait(`document.querySelectorAll(".tile.drawn").length === 5`)
	corners := evaluate[[][2]float64](p, `[...document.querySelectorAll(".tile")].map(e => [e.offsetLeft, e.offsetTop])`)
	var grid struct{ Regions []struct{ Cell [2]int } }
	h.call("GET", "/grid", nil, &grid)
	for i, a := range grid.Regions {
		for j, b := range grid.Regions {
			if a.Cell[0] < b.Cell[0] != (corners[i][0] < corners[j][0]) || a.Cell[1] < b.Cell[1] != (corners[i][1] > corners[j][1]) {
				t.Errorf("cells %v and %v are drawn at %v and %v", a.Cell, b.Cell, corners[i], corners[j])
			}
		}
	}
	p.waitText("#region", "Running")
	p.screenshot("grid")
}
