package api

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

const testToken = "open sesame"

type stubborn struct{ Refusals, Heard int }

// testBehaviour counts messages, and delays its deletion.
var testBehaviour = &region.Behaviour[stubborn]{
	Name:         "stubborn",
	Message:      func(_ region.Self, s *stubborn, _ region.Message) { s.Heard++ },
	ShouldDelete: func(_ region.Self, s *stubborn) bool { return s.Refusals == 0 },
}

// testHost is a real server on a real socket, over a region "Home". It beats only after Begin.
type testHost struct {
	*hosting.Host
	t      *testing.T
	server *Server
	close  func()
	token  string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openHost(t *testing.T, data string) *testHost {
	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	h, err := hosting.Open(t.Context(), hosting.Config{Data: data, Definitions: []region.Definition{testBehaviour}, Region: region.Config{Logger: logger, Hz: 100}})
	check(t, err)
	server, err := Listen(t.Context(), "127.0.0.1:0", http.NotFoundHandler(), logger)
	check(t, err)
	check(t, server.Serve(h, testToken, Services{}))
	opened := &testHost{h, t, server, sync.OnceFunc(func() { check(t, errors.Join(server.Close(), h.Close())) }), testToken}
	t.Cleanup(opened.close)
	if len(h.Regions()) == 0 {
		opened.want(201, "POST /regions", `{"name":"Home"}`)
	}
	return opened
}

// reply is a response's JSON.
type reply struct {
	status int
	body   any
}

// at follows a path of keys and indexes, as in "objects.0.name", and returns the JSON there.
func (r reply) at(path string) string {
	value := r.body
	for step := range strings.SplitSeq(path, ".") {
		if list, isList := value.([]any); isList && step == "#" {
			value = len(list)
		} else if index, err := strconv.Atoi(step); isList && err == nil && index < len(list) {
			value = list[index]
		} else {
			values, _ := value.(map[string]any)
			value = values[step]
		}
	}
	text, _ := json.Marshal(value)
	return strings.Trim(string(text), `"`)
}

func (h *testHost) open(route, body string) *http.Response {
	h.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(h.t.Context(), method, h.server.URL()+Prefix+path, strings.NewReader(body))
	check(h.t, err)
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	check(h.t, err)
	return response
}

// want makes a request, and checks its status and then pairs of a path and the JSON at it.
func (h *testHost) want(status int, route, body string, pairs ...string) reply {
	h.t.Helper()
	response := h.open(route, body)
	text, err := io.ReadAll(response.Body)
	check(h.t, errors.Join(err, response.Body.Close()))
	got := reply{status: response.StatusCode}
	if json.Unmarshal(text, &got.body) != nil {
		got.body = map[string]any{"text": string(text)}
	}
	if got.status != status {
		h.t.Fatalf("%s %.200s: status %d, want %d: %.500s", route, body, got.status, status, text)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if at := got.at(pair[0]); at != pair[1] {
			h.t.Errorf("%s %.200s: %s is %s, want %s, in %.500s", route, body, pair[0], at, pair[1], text)
		}
	}
	return got
}

// box generates a spawned, persistent box in Home, and returns its path.
func (h *testHost) box(overrides string) (path string) {
	h.t.Helper()
	body := `{"template":"box","persistent":true,"spawn":true,"overrides":{` + overrides + `}}`
	return "/objects/" + h.want(201, "POST /regions/Home/objects", body).at("id")
}

func idOf(path string) string { return strings.TrimPrefix(path, "/objects/") }

func TestOpenAPIListsExactlyTheRoutes(t *testing.T) {
	var document struct {
		Paths      map[string]map[string]json.RawMessage
		Components map[string]map[string]any
	}
	check(t, json.Unmarshal(openAPI(), &document))
	var documented, served []string
	for path, item := range document.Paths {
		for method := range item {
			if method != "parameters" {
				documented = append(documented, strings.ToUpper(method)+" "+path)
			}
		}
	}
	for route := range routes() {
		served = append(served, strings.ReplaceAll(route, "...}", "}"))
	}
	slices.Sort(documented)
	if slices.Sort(served); !slices.Equal(documented, served) {
		t.Errorf("documented:\n%s\n\nserved:\n%s", strings.Join(documented, "\n"), strings.Join(served, "\n"))
	}
	for _, ref := range regexp.MustCompile(`#/components/(\w+)/(\w+)`).FindAllStringSubmatch(string(openAPI()), -1) {
		if document.Components[ref[1]][ref[2]] == nil {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	h := openHost(t, "")
	all := []string{"GET /debug/pprof/", "GET /debug/pprof/heap"}
	for route := range routes() {
		if route == "POST /login" || route == "POST /register" {
			continue
		}
		all = append(all, regexp.MustCompile(`\{.*?\}`).ReplaceAllString(strings.Replace(route, " ", " "+Prefix, 1), "x"))
	}
	for _, route := range all {
		for _, header := range []string{"", "Bearer ", "Bearer wrong", "Basic " + testToken} {
			method, path, _ := strings.Cut(route, " ")
			request, response := httptest.NewRequest(method, h.server.URL()+path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", header)
			if h.server.http.Handler.ServeHTTP(response, request); response.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q answers %d", route, header, response.Code)
			}
		}
	}
}

func TestAStalledBodyIsAnsweredAndHungUpOn(t *testing.T) {
	h := openHost(t, "")
	server := httptest.NewServer(impatient(h.server.handler(http.NotFoundHandler()), 20*time.Millisecond))
	defer server.Close()
	for token, want := range map[string]string{testToken: "HTTP/1.1 400", "wrong": "HTTP/1.1 401"} {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		check(t, err)
		_, err = io.WriteString(connection, "POST "+Prefix+"/regions HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\nAuthorization: Bearer "+token+"\r\n\r\n{")
		check(t, err)
		answer, err := io.ReadAll(connection)
		if check(t, errors.Join(err, connection.Close())); !strings.HasPrefix(string(answer), want) {
			t.Errorf("the answer is %q, want %s", answer, want)
		}
	}
}

func TestBadRequestsNameTheFieldAndChangeNothing(t *testing.T) {
	h := openHost(t, t.TempDir())
	box := h.box(`"world.position":[1,2,30],"world.name":"first"`)
	second := h.box(`"inventory.items":["box"]`)
	item := "/objects/" + h.want(200, "GET "+second, "").at("children.0")
	state := func() string {
		return h.want(200, "GET /regions/Home/objects", "").at("objects") + h.want(200, "GET "+box, "").at("namespaces") + h.want(200, "GET "+second, "").at("namespaces")
	}
	before := state()
	const generate = "POST /regions/Home/objects"
	for _, c := range []struct {
		status             int
		route, body, field string
	}{
		{400, generate, `{"template":"dragon"}`, "template"},
		{400, generate, `{}`, "template"},
		{400, generate, `{"template":"box","spawn":"yes"}`, "spawn"},
		{400, generate, `{"template":"box","colour":1}`, "colour"},
		{400, generate, `{"template":"base","spawn":true}`, "spawn"},
		{400, generate, `{"template":"box","overrides":{"world":{"position":"here"}}}`, "world.position"},
		{400, generate, `{"template":"box","overrides":{"world":{"position":[1,"NaN",3]}}}`, "world.position[1]"},
		{400, generate, `{"template":"box","overrides":{"world":{"position":[1,1e39,3]}}}`, "world.position[1]"},
		{400, generate, `{"template":"box","overrides":{"world":{"position":[1,1e999,3]}}}`, "overrides.world.position[1]"},
		{400, generate, `{"template":"box","overrides":{"world":{"position":[1,NaN,3]}}}`, "null"},
		{400, generate, `{"template":"box","overrides":{"nowhere":{"a":1}}}`, "nowhere"},
		{400, generate, `{"template":"box","overrides":{"inventory":{"items":["dragon"]}}}`, "inventory.items[0].template"},
		{400, generate, `{"template":"box"} trailing`, "null"},
		{400, generate, `[]`, "null"},
		{409, generate, `{"template":"box","overrides":{"world.name":"first"}}`, "null"},
		{413, generate, `{"template":"` + strings.Repeat("x", maxBodySize) + `"}`, "null"},
		{400, "PATCH " + box + "/properties", `{"world":{"position":[9,9,99],"scale":[0,1,1]}}`, "world.scale"},
		{400, "PATCH " + box + "/properties", `{"world.position":[9,9,99],"physics.density":-1}`, "physics.density"},
		{400, "PATCH " + box + "/properties?wait=false", `{"world.rotation":[0,0,0,0]}`, "world.rotation"},
		{409, "PATCH " + second + "/properties", `{"world":{"position":[9,9,99],"name":"first"}}`, "null"},
		{400, "PUT " + box + "/properties/world/position", `[1,2,3]`, "null"},
		{400, "PATCH " + box, `{"name":"other","parent":"` + uuid.NewString() + `"}`, "parent"},
		{409, "PATCH " + box, `{"name":"other","parent":"` + idOf(box) + `"}`, "null"},
		{409, "PATCH " + item, `{"name":"other","persistent":false}`, "null"},
		{409, "PATCH " + second, `{"name":"other","parent":"` + idOf(box) + `","equipped":true,"persistent":false}`, "null"},
		{400, "POST " + box + "/move", `{"position":[1,2,3]}`, "region"},
		{400, "DELETE /regions/Home/data/notes/../..", "", "null"},
		{400, "DELETE /regions//Home", "", "null"},
		{400, "DELETE /regions/Home?id=" + idOf(box), "", "id"},
		{400, "DELETE " + box + "?froce=true", "", "froce"},
		{400, "POST /regions", `{"name":"/"}`, "name"},
		{400, "POST /regions", `{"name":"` + h.Regions()[0].ID.String() + `"}`, "name"},
		{400, "DELETE /regions/Home/objects", "", "all"},
		{400, "DELETE /regions/Home/objects?ownr=" + uuid.NewString() + "&all=true", "", "ownr"},
		{400, "PATCH /regions/Home/objects?all", `{"world.name":"same"}`, "world.name"},
		{400, "GET /regions/Home/objects?limit=1001", "", "limit"},
		{400, "GET /regions/Home/search?sphere=1,2,NaN,4", "", "sphere"},
		{400, "GET /objects/7", "", "id"},
		{400, "GET /subscribe?namespace=wrold&id=" + idOf(box), "", "namespace"},
		{400, "PATCH /regions/Home/settings", `{"water_height":1e30}`, "water_height"},
		{400, "POST /regions", `{"name":"Boxy","template":"box"}`, "template"},
		{400, "POST /regions", `{"name":"Big","size":300}`, "size"},
		{400, "POST /regions", `{"name":"a\u001bb"}`, "name"},
		{400, "POST /instances", `{"name":"A","template":"dragon"}`, "template"},
		{409, "POST /regions", `{"name":"HOME"}`, "null"},
		{404, "GET /objects/" + uuid.NewString(), "", "null"},
		{404, "GET /regions/Nowhere/objects", "", "null"},
		{404, "GET " + box + "/properties/world/colour", "", "null"},
		{404, "GET /nowhere", "", "null"},
		{405, "PUT /regions", "", "null"},
	} {
		if got := h.want(c.status, c.route, c.body, "field", c.field); len(got.at("error")) < 10 {
			t.Errorf("%s: the error is %s", c.route, got.at("error"))
		}
	}
	h.want(400, generate, `{"overrides":`+strings.Repeat(`{"a":`, 5000)+"1"+strings.Repeat("}", 5001))
	if after := state(); after != before || len(h.Regions()) != 1 {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
