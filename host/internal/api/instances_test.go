package api

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/heartland-sim/heartland/region"
)

const dungeon = `{"values":{"instance":{"size":512,"ground":5,"objects":[{"template":"box","overrides":{"world":{"name":"altar","position":[9,9,6]}}}]}}}`

func (h *testHost) player() (path string) {
	body := `{"template":"avatar","persistent":true,"spawn":true,"overrides":{"world.position":[10,20,22],"inventory.items":[{"template":"box","equipped":true}]}}`
	return "/objects/" + h.want(201, "POST /regions/Home/objects", body).at("id")
}

func (h *testHost) enter(player, instance string) {
	h.want(200, "POST "+player+"/move", `{"region":"`+instance+`","position":[1,2,7],"remember":true}`, "region", instance, "position", "[1,2,7]", "state", "spawned")
}

func TestAnObjectLoadsItsInstanceOrSaysThatItIsGone(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	h.want(200, "PUT /templates/dungeon", dungeon)
	h.want(201, "POST /instances", `{"name":"Crypt","template":"dungeon","persistent":true}`, "size", "[512,512]")
	h.want(201, "POST /instances", `{"name":"Twin","template":"dungeon","persistent":true}`)
	altar := "/objects/" + h.want(200, "GET /regions/Crypt/search?name=altar", "").at("objects.0.id")
	if twin := h.want(200, "GET /regions/Twin/search?name=altar", "").at("objects.0.id"); twin == idOf(altar) {
		t.Error("two instances share an id")
	}
	h.want(409, "POST /regions/Home/unload", "")
	h.want(204, "POST /regions/Crypt/unload", "")
	h.close()

	h = openHost(t, data)
	h.want(200, "GET /regions", "", "regions.#", "1", "regions.0.name", "Home")
	h.want(200, "GET /instances", "", "instances.0.loaded", "false", "instances.1.loaded", "true")
	h.want(200, "POST "+altar+"/load", "", "region", "Crypt", "position", "[9,9,6]")
	h.want(200, "GET /regions/Crypt/ground?at=400,400", "", "height", "5")
	h.want(204, "DELETE /regions/Crypt", "")
	if got := h.want(410, "POST "+altar+"/load", "").at("error"); !strings.Contains(got, `Crypt`) {
		t.Errorf("error: %s", got)
	}
	if files, _ := filepath.Glob(filepath.Join(data, "regions", "*.db")); len(files) != 2 {
		t.Errorf("region files: %v", files)
	}
}

func TestPlayersOutliveTheirInstances(t *testing.T) {
	for _, data := range []string{"", t.TempDir()} {
		h := openHost(t, data)
		player := h.player()
		for _, name := range []string{"A", "B", "C"} {
			h.want(201, "POST /instances", `{"name":"`+name+`"}`)
			h.enter(player, name)
		}
		item := "/objects/" + h.want(200, "GET "+player, "", "namespaces.restore.points.#", "3").at("children.0")
		h.want(200, "GET "+item, "", "region", "C", "state", "spawned", "position", "[1,2,7]")
		h.want(200, "POST "+player+"/unload", "")

		h.want(204, "DELETE /regions/B", "")
		h.want(204, "POST /regions/C/unload", "") // it is not persistent, so this deletes it
		h.want(200, "GET "+player, "", "region", "A", "namespaces.restore.points.#", "1")
		h.want(200, "POST "+player+"/restore", "", "region", "Home", "position", "[10,20,22]", "namespaces.restore.points", "[]")

		h.want(200, "PATCH "+player+"/properties", `{"restore.fallback":{"instance":"A","position":[3,3,30]}}`)
		h.want(204, "DELETE /regions/Home", "")
		h.want(200, "GET "+item, "", "region", "A", "position", "[3,3,30]")
		h.want(409, "DELETE /regions/A", "")
		h.want(200, "GET "+player, "", "region", "A")
	}
}

func TestAnInstanceThatIsNotPersistentReturnsItsPlayersAtTheNextStart(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	player := h.player()
	h.want(201, "POST /instances", `{"name":"Arena"}`, "persistent", "false")
	h.enter(player, "Arena")
	h.close()

	h = openHost(t, data)
	h.want(200, "GET /instances", "", "instances", "[]")
	h.want(200, "GET "+player, "", "region", "Home", "position", "[10,20,22]", "children.#", "1")
}

func TestUnloadingAnInstanceSendsBackPlayersWhoAreNotSaved(t *testing.T) {
	h := openHost(t, t.TempDir())
	saved, guest := h.player(), h.player()
	h.want(200, "PATCH "+guest, `{"persistent":false}`)
	h.want(201, "POST /instances", `{"name":"Crypt","persistent":true}`)
	h.enter(saved, "Crypt")
	h.enter(guest, "Crypt")
	h.want(204, "POST /regions/Crypt/unload", "")
	h.want(200, "GET "+guest, "", "region", "Home", "position", "[10,20,22]")
	h.want(200, "GET "+saved, "", "region", "Crypt")
}

func TestAnObjectIsFoundWhileOthersMoveItAndUnloadItsInstance(t *testing.T) {
	h := openHost(t, t.TempDir())
	player := h.player()
	h.want(201, "POST /instances", `{"name":"Crypt","persistent":true}`)
	done := make(chan struct{})
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(done)
	for _, route := range []string{"GET " + player, "GET " + player, "GET " + player, "GET /regions/Crypt/objects"} {
		readers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					h.want(200, route, "")
				}
			}
		})
	}
	for range 8 {
		h.enter(player, "Crypt")
		h.want(204, "POST /regions/Crypt/unload", "")
		h.want(200, "POST "+player+"/restore", "", "region", "Home")
	}
}

func TestAPlayerWhoIsUnloadedDuringTheDeletionOutlivesTheInstance(t *testing.T) {
	h := openHost(t, t.TempDir())
	player := h.player()
	h.want(201, "POST /instances", `{"name":"Crypt","persistent":true}`)
	h.enter(player, "Crypt")
	h.want(200, "POST "+player+"/unload", "")
	crypt, err := h.Region(t.Context(), "Crypt")
	check(t, err)
	// Stands in for a client that unloads it again as soon as it has loaded, a few times.
	unloads := 0
	var unloadAgain func(*region.Scene)
	unloadAgain = func(s *region.Scene) {
		if players := s.Players(); len(players) > 0 && players[0].Unload() == nil {
			unloads++
		}
		if unloads < 3 {
			_ = crypt.Submit(unloadAgain)
		}
	}
	check(t, crypt.Submit(unloadAgain))
	h.want(204, "DELETE /regions/Crypt", "")
	h.want(200, "GET "+player, "", "region", "Home", "children.#", "1")
}

func TestNamesakesOnTwoHostsMakeDifferentIDs(t *testing.T) {
	item := func() string {
		h := openHost(t, t.TempDir())
		return h.want(200, "GET "+h.player(), "").at("children.0")
	}
	if a, b := item(), item(); a == b {
		t.Errorf("both hosts made %s", a)
	}
}
