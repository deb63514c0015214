package api

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
)

func TestLifecycleSurvivesARestart(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	h.want(200, "PUT /templates/chest", `{"values":{"world":{"scale":[2,1,1]},"loot":{"gold":5},"inventory":{"items":["box"]}}}`)
	chest := "/objects/" + h.want(201, "POST /regions/Home/objects", `{"template":"chest","persistent":true,"overrides":{"loot.gold":7}}`,
		"name", "chest_1", "state", "despawned").at("id")
	spawned, unloaded, fleeting := h.box(""), h.box(`"world.position":[4,5,6]`), h.box("")
	h.want(200, "PATCH "+spawned+"/properties", `{"world":{"position":[1,2,3],"label":"Café"}}`, "previous.world", `{"label":"Object","position":[0,0,0]}`)
	h.want(200, "PUT "+chest+"/properties/loot/gold", `{"value":8}`, "previous", "7")
	h.want(202, "PUT "+chest+"/properties/loot/gems?wait=false", `{"value":["ruby"]}`)
	h.want(204, "PUT "+chest+"/relationships/guards/"+idOf(unloaded), "")
	h.want(200, "POST "+unloaded+"/unload", "", "state", "unloaded")
	h.want(200, "PATCH "+fleeting, `{"persistent":false,"name":"fleeting"}`, "state", "spawned")
	h.want(409, "POST "+fleeting+"/save", "")
	h.want(204, "PUT /regions/Home/data/scores/a/b", `{"value":{"best":18446744073709551615}}`)
	h.close()

	h = openHost(t, data)
	h.want(200, "GET "+chest, "", "state", "despawned", "namespaces.loot", `{"gems":["ruby"],"gold":8}`, "namespaces.inventory.items.0.template", "box")
	h.want(200, "GET "+spawned, "", "state", "spawned", "namespaces.world.position", "[1,2,3]", "label", "Café")
	h.want(200, "GET "+unloaded, "", "state", "unloaded", "namespaces", "null")
	h.want(200, "GET "+unloaded+"/relationships", "", "relationships.0.other", idOf(chest))
	h.want(200, "POST "+unloaded+"/load", "", "state", "despawned", "position", "[4,5,6]")
	h.want(200, "POST "+unloaded+"/spawn", "", "state", "spawned")
	h.want(200, "POST "+unloaded+"/despawn", "", "state", "despawned")
	h.want(200, "GET "+unloaded+"/properties?key=world.position&key=physics.physical", "", "world", `{"position":[4,5,6]}`, "physics.physical", "false")
	h.want(404, "GET "+fleeting, "")
	h.want(200, "GET /regions/Home/data/scores", "", "keys", `["a/b"]`)
	h.want(200, "GET /regions/Home/data/scores/a/b", "", "value.best", "18446744073709552000")
	if text := h.want(200, "GET /templates/chest?format=toml", "").at("text"); !strings.Contains(text, `[templates.chest.loot]\ngold = 5`) {
		t.Errorf("the template as TOML: %s", text)
	}
	h.want(409, "DELETE /templates/box", "")
	h.want(204, "DELETE /templates/chest", "")
	h.want(204, "DELETE "+chest, "")
	h.want(200, "GET /regions/Home/objects", "", "objects.#", "2")
	h.want(200, "GET "+unloaded+"/relationships", "", "relationships", "[]")
}

func TestMessagesAndDelayedDeletion(t *testing.T) {
	h := openHost(t, "")
	box := h.box(`"behaviours.stubborn":{"refusals":1}`)
	h.want(200, "POST "+box+"/messages", `{"topic":"hello","body":[1]}`, "receivers", "1")
	h.want(200, "GET "+box+"/properties/behaviours/stubborn", "", "value.heard", "1")
	if dump := h.want(200, "GET "+box+"/dump", "", "parts.#", "1").at("components"); !strings.Contains(dump, "Heard:1") {
		t.Errorf("dump: %s", dump)
	}
	h.want(202, "DELETE "+box, "")
	h.want(204, "DELETE "+box+"?force=true", "")
	h.want(404, "GET "+box, "")
}

func TestLinkSearchAndPaging(t *testing.T) {
	h := openHost(t, "")
	var boxes []string
	for x := range 7 {
		boxes = append(boxes, h.box(fmt.Sprintf(`"world.position":[%d,10,30]`, 10*x)))
	}
	var names []string
	for after := "0"; after != "null"; {
		page := h.want(200, "GET /regions/Home/objects?limit=2&box=5,0,0,55,20,40&after="+after, "")
		names, after = append(names, page.at("objects.0.name"), page.at("objects.1.name")), page.at("next")
	}
	if got := strings.Join(names, " "); got != "box_2 box_3 box_4 box_5 box_6 null" {
		t.Errorf("pages held %s", got)
	}
	h.want(200, "GET /regions/Home/search?sphere=31,10,30,10", "", "total", "2", "objects.0.name", "box_4")
	h.want(200, "GET /regions/Home/search?nearest=900,10,30&limit=1", "", "objects.0.name", "box_7")
	h.want(200, "GET /regions/Home/search?name=box_3", "", "objects.0.id", idOf(boxes[2]))
	h.want(200, "POST "+boxes[0]+"/link", `{"objects":["`+idOf(boxes[3])+`"]}`, "parts.1.link", "2", "parts.1.id", idOf(boxes[3]))
	h.want(404, "GET "+boxes[3], "")
	h.want(200, "PATCH "+boxes[0]+"/properties", `{"world.type":"light"}`)
	h.want(200, "POST "+boxes[0]+"/unlink", "", "objects.0.position", "[30,10,30]", "objects.0.id", idOf(boxes[3]))
	h.want(200, "GET "+boxes[3]+"/properties/world/type", "", "value", "light")
}

func TestQueriesWaitForGeometry(t *testing.T) {
	h := openHost(t, "")
	ring := h.box(`"world":{"position":[50,50,30],"scale":[4,4,1],"shape":"cylinder","prim":{"profile_hollow":40000}}`)
	h.want(200, "POST /regions/Home/ray", `{"from":[50,50,40],"to":[50,50,0]}`, "hit.object", "null", "hit.point", "[50,50,21]")
	h.want(200, "POST /regions/Home/ray", `{"from":[51.8,50,40],"to":[51.8,50,0]}`, "hit.object", idOf(ring), "hit.distance", "9.5")
	h.want(200, "POST /regions/Home/sweep", `{"shape":"sphere","size":[3.5,3.5,3.5],"position":[50,50,40],"to":[50,50,0]}`, "hit.part", idOf(ring))
	h.want(200, "POST /regions/Home/overlap", `{"shape":"box","size":[1,1,1],"position":[50,50,30]}`, "total", "0")
	h.want(200, "POST /regions/Home/overlap", `{"shape":"box","size":[1,1,1],"position":[52,50,30]}`, "hits.0.object", idOf(ring))
	h.want(409, "POST "+ring+"/push", `{"impulse":[1,0,0]}`)
	h.want(200, "POST "+ring+"/move-to", `{"position":[60,50,30],"seconds":2}`)
	h.want(200, "GET "+ring+"/properties/path/frames", "", "value.0.move", "[10,0,0]")
	body := h.box(`"physics.physical":true,"world.position":[9,9,40]`)
	h.want(200, "POST "+body+"/push", `{"impulse":[2.5,0,0]}`)
	h.want(200, "GET "+body+"/properties/physics/velocity", "", "value", "[2,0,0]")
}

func TestLandIsEditedAndKept(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	owner := uuid.NewString()
	h.want(200, "PATCH /regions/Home/settings", `{"water_height":18.5,"estate_owner":"`+owner+`"}`)
	h.want(400, "PATCH /regions/Home/settings", `{"water":1}`, "field", "water")
	h.want(201, "POST /regions/Home/parcels", `{"name":"Plot <1>","rectangle":[0,0,32,16]}`, "area", "512", "owner_id", "00000000-0000-0000-0000-000000000000")
	h.want(400, "POST /regions/Home/parcels", `{"rectangle":[0,0,33,16]}`, "field", "rectangle")
	h.want(200, "PATCH /regions/Home/parcels/Plot%20%3C1%3E", `{"sale_price":9}`)
	h.want(204, "PUT /regions/Home/ground", `{"x":31,"y":5,"width":2,"heights":[30,40]}`)
	inside, _ := h.box(`"world.position":[31,15,30]`), h.box(`"world.position":[33,15,30]`)
	h.close()

	h = openHost(t, data)
	h.want(200, "GET /regions/Home/settings", "", "water_height", "18.5", "estate_owner", owner)
	parcels := h.want(200, "GET /regions/Home/parcels", "", "parcels.#", "2", "parcels.0.area", "65024", "parcels.1.sale_price", "9")
	h.want(200, "GET /regions/Home/ground?at=31.5,5", "", "height", "35")
	h.want(200, "DELETE /regions/Home/objects?parcel="+parcels.at("parcels.1.local_id"), "", "changed", "1")
	h.want(404, "GET "+inside, "")
}

func TestSubscriberGetsValuesThenChanges(t *testing.T) {
	h := openHost(t, "")
	watched, other := h.box(`"world.position":[5,5,50]`), h.box("")
	response := h.open("GET /subscribe?namespace=world&id="+idOf(watched), "")
	defer func() { check(t, response.Body.Close()) }()
	lines := bufio.NewScanner(response.Body)
	next := func() (event reply) {
		for lines.Scan() {
			if text, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
				check(t, json.Unmarshal([]byte(text), &event.body))
				break
			}
		}
		return event
	}
	if first := next(); first.at("values.world.position") != "[5,5,50]" || first.at("values.physics") != "null" {
		t.Fatalf("first event: %v", first.body)
	}
	h.Begin()
	h.want(200, "PATCH "+other+"/properties", `{"world.label":"unwatched"}`)
	h.want(200, "PATCH "+watched+"/properties", `{"world.label":"watched"}`)
	if got := next().at("values"); got != `{"world":{"label":"watched"}}` {
		t.Errorf("after a set: %s", got)
	}
	h.want(200, "PATCH "+watched+"/properties", `{"physics.physical":true}`)
	if got := next(); !strings.HasPrefix(got.at("values.world.position"), "[5,5,49.9") {
		t.Errorf("as it falls: %v", got.body)
	}
	h.want(204, "DELETE "+watched, "")
	for event := next(); event.at("state") != "gone"; event = next() {
		if event.body == nil {
			t.Fatal("the stream ended before the deletion was told")
		}
	}
}
