package api

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
)

func openHostWithAccounts(t *testing.T) *testHost {
	h := openHost(t, "")
	store, err := account.OpenSQLite(t.Context(), "")
	check(t, err)
	accounts := account.New(store, account.Options{Cheap: true})
	t.Cleanup(func() { h.close(); check(t, accounts.Close()) })
	check(t, h.server.Serve(h.Host, testToken, Services{Identity: Identity{accounts}}))
	return h
}

func (h *testHost) as(token string) *testHost {
	other := *h
	other.token = token
	return &other
}

// user makes an account, and returns the host as it sees it, and its id.
func (h *testHost) user(name, role string) (*testHost, string) {
	id := h.want(201, "POST /users", `{"name":"`+name+`","role":"`+role+`"}`, "role", role).at("id")
	return h.as(h.want(201, "POST /users/"+id+"/tokens", "").at("token")), id
}

func TestRegisterLogInAndOut(t *testing.T) {
	h := openHostWithAccounts(t)
	const right = `{"name":"ada","password":"long enough"}`
	stranger := h.as("")
	h.want(200, "PATCH /registration", `{"role":"visitor","aliases":{"l":null,"n":"go north"},"login_commands":[]}`,
		"open", "true", "aliases", `{"i":"inventory","n":"go north"}`, "login_commands", "[]")
	stranger.want(400, "POST /register", `{"name":"ada","password":"short"}`)
	stranger.want(400, "POST /register", `{"name":"ada","password":"long enough","role":"admin"}`, "field", "role")
	first := h.as(stranger.want(201, "POST /register", right, "user.role", "visitor").at("token"))
	stranger.want(409, "POST /register", right)
	wrong := stranger.want(401, "POST /login", `{"name":"ada","password":"not that one"}`)
	stranger.want(401, "POST /login", `{"name":"eve","password":"not that one"}`, "error", wrong.at("error"))
	second := h.as(stranger.want(200, "POST /login", right).at("token"))
	first.want(200, "GET /me", "", "name", "ada", "preferences.aliases.n", "go north")
	first.want(204, "POST /logout", "")
	first.want(401, "GET /me", "")
	second.want(200, "GET /me", "")
	h.want(200, "PUT /users/ADA/password", `{"password":"a new password"}`)
	second.want(401, "GET /me", "")
	h.want(200, "GET /me", "", "role", "admin")
	h.want(409, "POST /logout", "")
	h.want(200, "PATCH /registration", `{"open":false}`, "role", "visitor")
	stranger.want(403, "POST /register", `{"name":"bob","password":"long enough"}`)
}

func TestAStreamEndsWithTheRightToIt(t *testing.T) {
	h := openHostWithAccounts(t)
	ada, _ := h.user("ada", "admin")
	stream := ada.open("GET /subscribe?id="+idOf(h.box("")), "")
	h.want(200, "PATCH /users/ada", `{"role":"builder"}`)
	_, err := io.ReadAll(stream.Body)
	if check(t, stream.Body.Close()); err != nil || stream.StatusCode != 200 {
		t.Error(stream.Status, err)
	}
	ada.want(403, "GET /users", "")
}

func TestAVisitorCannotReadOrChangeWhatIsNotTheirs(t *testing.T) {
	h := openHostWithAccounts(t)
	_, owner := h.user("owner", "builder")
	eve, _ := h.user("eve", "visitor")
	box := h.box(`"world.label":"SECRET","world.owner":"` + owner + `"`)
	h.want(200, "PATCH /regions/Home/parcels/1", `{"name":"SECRET","owner_id":"`+owner+`"}`)
	h.want(201, "POST /instances", `{"name":"SECRET"}`)
	state := func() string {
		return h.want(200, "GET "+box, "").at("namespaces") + h.want(200, "GET /regions/Home/parcels", "").at("parcels") + h.want(200, "GET /users", "").at("users")
	}
	before := state()
	fill := strings.NewReplacer("{name}", "Home", "{id}", idOf(box), "{parcel}", "1", "{namespace}", "world", "{key...}", "label", "{user}", "owner", "{", "", "}", "")
	for route := range routes() {
		status, body := 403, `{"name":"mine"}`
		switch {
		case route == "POST /login" || route == "POST /register" || route == "POST /logout":
			continue
		case slices.Contains([]string{"GET /me", "GET /regions", "GET /regions/{name}/objects", "GET /regions/{name}/parcels"}, route):
			status = 200
		case slices.Contains(memberShapeRoutes, route):
			status, body = 200, `{"keys":["00"]}`
		case slices.Contains(memberRoutes, route):
			status = 404
		}
		if strings.HasPrefix(route, "PUT") {
			body = `{"value":"mine"}`
		} else if strings.HasSuffix(route, "/properties") {
			body = `{"world.label":"mine"}`
		}
		got := eve.want(status, fill.Replace(route), body)
		if text := fmt.Sprint(got.body); strings.Contains(text, "SECRET") || strings.Contains(text, owner) {
			t.Errorf("%s shows %s", route, text)
		}
	}
	eve.want(404, "GET /regions/SECRET/objects", "")
	absent := uuid.NewString()
	eve.want(404, "GET /objects/"+absent, "", "error", "you have no object "+absent)
	eve.want(404, "GET "+box, "", "error", "you have no object "+idOf(box))
	request, response := httptest.NewRequest("GET", h.server.URL()+"/debug/pprof/heap", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+eve.token)
	if h.server.http.Handler.ServeHTTP(response, request); response.Code != 403 {
		t.Errorf("pprof answers %d", response.Code)
	}
	if after := state(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	for _, route := range slices.Concat(memberRoutes, publicRoutes) {
		if routes()[route] == nil {
			t.Errorf("%s is no route", route)
		}
	}
}

func TestOwnersEditWithinTheRules(t *testing.T) {
	h := openHostWithAccounts(t)
	ada, id := h.user("ada", "builder")
	old := uuid.NewString()
	hers := `"world.position":[10,10,30],"world.owner":"` + old + `"`
	box, avatar, holder, others := h.box(hers), h.box(hers+`,"world.type":"player"`), h.box(hers), h.box("")
	h.want(200, "PATCH "+others, `{"parent":"`+idOf(holder)+`"}`)
	h.want(201, "POST /regions/Home/parcels", `{"name":"Hers","rectangle":[0,0,32,32],"flags":0,"owner_id":"`+id+`"}`)
	h.want(201, "POST /regions/Home/parcels", `{"name":"Closed","rectangle":[32,0,64,32],"flags":0,"owner_id":"`+uuid.NewString()+`"}`)
	ada.want(404, "GET "+box, "")
	h.want(200, "PUT /users/ada/owners/"+old, "", "owners.0", old)

	ada.want(200, "GET /regions/Home/objects", "", "objects.#", "3")
	ada.want(200, "PATCH "+box+"/properties", `{"world.label":"Crate","world.position":[20,20,30]}`)
	ada.want(200, "PUT "+box+"/properties/world/position", `{"value":[100,100,30]}`)
	for _, values := range []string{
		`"world.position":[40,10,30]`, `"world.position":[-5,10,30]`, `"world.owner":"` + id + `"`, `"world.type":"player"`, `"physics.velocity":[9,0,0]`,
		`"behaviours.stubborn":true`, `"inventory.items":["box"]`, `"avatar.gait":"fly"`, `"player.user":"x"`, `"restore.points":[]`, `"quest.stage":9`,
	} {
		ada.want(403, "PATCH "+box+"/properties", `{`+values+`}`)
		ada.want(403, "PATCH "+box+"/properties?wait=false", `{`+values+`}`)
	}
	ada.want(403, "PUT "+box+"/properties/world/position", `{"value":[40,10,30]}`)
	ada.want(400, "PATCH "+box+"/properties", `{"world.position":null}`, "field", "world.position")
	ada.want(200, "GET "+box, "", "position", "[100,100,30]", "label", "Crate")
	ada.want(403, "PATCH "+avatar+"/properties", `{"world.label":"x"}`)
	ada.want(403, "DELETE "+avatar, "")
	ada.want(403, "DELETE "+holder, "")
	ada.want(403, "DELETE "+box+"?force=true", "")
	ada.want(204, "DELETE "+box, "")

	ada.want(200, "GET /regions/Home/parcels", "", "parcels.#", "1", "parcels.0.name", "Hers")
	ada.want(200, "PATCH /regions/Home/parcels/Hers", `{"flags":64,"description":"Welcome"}`, "flags", "64")
	ada.want(403, "PATCH /regions/Home/parcels/Hers", `{"rectangle":[0,0,256,256]}`)
	ada.want(403, "PATCH /regions/Home/parcels/Hers", `{"owner_id":"`+old+`"}`)
	ada.want(400, "PATCH /regions/Home/parcels/Hers", `{"name":"`+strings.Repeat("x", maxParcelText+1)+`"}`, "field", "name")
	for _, key := range ownersParcelKeys {
		if ada.want(200, "PATCH /regions/Home/parcels/Hers", "").at(key) == "null" && key != "access_list" {
			t.Errorf("a parcel has no %s", key)
		}
	}
	h.want(200, "DELETE /users/ada/owners/"+old, "", "owners", "[]")
	ada.want(404, "GET "+holder, "")
}

func TestOtherSitesAreRefused(t *testing.T) {
	for _, c := range []struct {
		allowed, method, host, origin string
		want                          int
	}{
		{"", "GET", "localhost:1", "", 200},
		{"", "GET", "[::1]:1", "http://elsewhere.test", 200},
		{"", "GET", "rebound.test", "", 421},
		{"World.test", "GET", "world.test.:443", "", 200},
		{"world.test", "GET", "world.test.other.test", "", 421},
		{"*", "GET", "any.test", "", 200},
		{"", "POST", "localhost:1", "http://localhost:1", 405},
		{"", "POST", "localhost:1", "http://localhost:2", 403},
	} {
		server, err := Options{Hosts: strings.Fields(c.allowed)}.Listen(t.Context(), "127.0.0.1:0", http.NotFoundHandler(), slog.New(slog.DiscardHandler))
		check(t, err)
		request, response := httptest.NewRequest(c.method, "http://"+c.host+"/healthz", nil), httptest.NewRecorder()
		request.Header.Set("Origin", c.origin)
		if server.http.Handler.ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%+v: got %d", c, response.Code)
		}
		check(t, server.Close())
	}
}
