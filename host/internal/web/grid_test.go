package web_test

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

func TestTheGridShowsEachRegionWhereItLies(t *testing.T) {
	bus, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	check(t, err)
	bus.Start()
	t.Cleanup(bus.Shutdown)
	if !bus.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	other := startHost(t, cli.Extensions{}, shared(t, "archives/public/aurora-genesis.oar"), "--nats", bus.ClientURL(), "--host-name", hostileName)
	h := startHost(t, cli.Extensions{}, "--nats", bus.ClientURL(), "--host-name", "east")
	p := h.open("/archives")
	p.choose(shared(t, "archives/opensim/multi2x2.oar"))
	p.waitText("#outcome", "New region")
	p.screenshot("archives-several")
	p.press("Import")
	p.waitText("#outcome", "Imported")

	p.press("Grid")
	p.waitText("main", "5 regions on 2 hosts")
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
	p.waitText("#hosts", hostileName)
	p.screenshot("grid")

	evaluate[any](p, `document.querySelector(".tile:not([title^=R0], [title^=R1])").click()`)
	p.waitText("#region", hostileName)
	p.press("Open its ticks")
	p.waitText("#breakdown", "collision")
	p.screenshot("ticks-remote")
	p.press("Grid")
	p.press("Open in World")
	p.wait(figures + `?.complete === "true" && ` + figures + `.vertices > 0`)
	p.screenshot("world-remote")
	p.press("Grid")
	p.waitText("#region", "Running")
	p.wait(`document.querySelectorAll(".tile.drawn").length === 5`)
	other.stop()
	p.waitText("#region", "Its host is down")
	p.screenshot("grid-down")
}
