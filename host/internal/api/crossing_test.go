package api

import (
	"errors"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/roam"
	"github.com/heartland-sim/heartland/region"
)

// westAndEast are two hosts of a grid, each with the region of its name.
func westAndEast(t *testing.T) (west, east *testHost) {
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir()})
	check(t, err)
	if nats.Start(); !nats.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	open := func() *testHost {
		logger := slog.New(slog.NewTextHandler(t.Output(), nil))
		h, err := hosting.Open(t.Context(), hosting.Config{Region: region.Config{Logger: logger}, Grid: grid.Config{URL: nats.ClientURL(), Lease: time.Minute}})
		check(t, err)
		finder, err := roam.NewFinder(h)
		check(t, err)
		listener, err := Listen(t.Context(), "127.0.0.1:0", http.NotFoundHandler(), logger)
		check(t, err)
		check(t, listener.Serve(h, testToken, Services{Finder: finder, Networking: Networking{Grid: hosting.Node(h)}}))
		t.Cleanup(func() { check(t, errors.Join(listener.Close(), h.Close())) })
		return &testHost{Host: h, t: t, server: listener, token: testToken}
	}
	west, east = open(), open()
	west.want(201, "POST /regions", `{"name":"West","cell":[4,7]}`, "cell", "[4,7]")
	east.want(409, "POST /regions", `{"name":"East","cell":[4,7]}`)
	east.want(201, "POST /regions", `{"name":"East","cell":[5,7]}`)
	eventuallyTrue(t, func() bool {
		d := hosting.Node(west.Host).Directory()
		listed, _ := d.Named("East")
		return d.Open(listed)
	})
	return west, east
}

func eventuallyTrue(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to pass")
		}
	}
}

func (h *testHost) boxIn(region string) (id string) {
	return h.want(201, "POST /regions/"+region+"/objects", `{"template":"box","spawn":true}`).at("id")
}

func TestAMoveToAnotherHostIsMadeOnceAndSaysWhere(t *testing.T) {
	west, east := westAndEast(t)
	box := "/objects/" + west.boxIn("West")
	for _, asked := range []*testHost{west, east} {
		asked.want(200, "POST "+box+"/move", `{"region":"east","position":[1,2,30],"remember":true}`, "region", "East", "position", "[1,2,30]")
		east.want(200, "GET "+box, "", "region", "East", "namespaces.restore.points.#", "1")
		asked.want(200, "POST "+box+"/restore", "", "region", "West")
		west.want(200, "GET "+box, "", "region", "West", "namespaces.restore.points.#", "0")
	}
}

func TestRelationshipsAcrossHosts(t *testing.T) {
	west, east := westAndEast(t)
	stays, goes := west.boxIn("West"), west.boxIn("West")
	tie := "/objects/" + stays + "/relationships/owes/" + goes
	west.want(204, "PUT "+tie, "")
	west.want(200, "POST /objects/"+goes+"/move", `{"region":"East","position":[1,2,30]}`)
	west.want(204, "PUT "+tie, "")
	east.want(204, "DELETE "+tie, "")
	eventuallyTrue(t, func() bool {
		return east.want(200, "GET /objects/"+goes+"/relationships", "").at("relationships") == "[]"
	})
	west.want(404, "DELETE "+tie, "")
	west.want(409, "PUT "+tie, "")
	west.want(404, "PUT /objects/"+stays+"/relationships/owes/"+uuid.NewString(), "")
}

func TestAHeldObjectIsShownAndPassedOver(t *testing.T) {
	h := openHost(t, "")
	h.want(400, "POST /regions", `{"name":"Odd","cell":[-1,0]}`, "field", "cell")
	h.want(400, "POST /regions", `{"name":"Odd","cell":[1]}`, "field", "cell")
	held, _ := h.boxIn("Home"), h.boxIn("Home")
	check(t, h.WithObject(t.Context(), uuid.MustParse(held), 0, func(o region.Object) error {
		_, err := o.Dispatch(region.Destination{Region: uuid.New(), Host: uuid.New()})
		return err
	}))
	h.want(200, "GET /regions/Home/objects", "", "objects.0.in_transit", "true", "objects.1.in_transit", "null")
	h.want(200, "PATCH /regions/Home/objects?all=true", `{"world":{"label":"new"}}`, "matched", "2", "changed", "1", "in_transit", "1")
}
