package api

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"
)

// refuseWrites makes one kind of write to a database fail, as in "INSERT ON objects", until it is mended.
func refuseWrites(t *testing.T, path, kind string) (mend func()) {
	run := func(statement string) {
		db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(5000)")
		check(t, err)
		_, err = db.ExecContext(t.Context(), statement)
		check(t, errors.Join(err, db.Close()))
	}
	run("CREATE TRIGGER broken BEFORE " + kind + " BEGIN SELECT RAISE(ABORT, 'the disk fails'); END")
	return func() { run("DROP TRIGGER broken") }
}

func (h *testHost) file(data, name string) string {
	return filepath.Join(data, "regions", h.want(200, "GET /regions/"+name, "").at("id")+".db")
}

func TestAMoveThatMeetsAFailingDiskLeavesNoCopyBehind(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	box := h.box("")
	h.want(201, "POST /regions", `{"name":"Away"}`)
	mend := refuseWrites(t, h.file(data, "Away"), "INSERT ON objects")
	h.want(503, "POST "+box+"/move", `{"region":"Away","position":[1,2,3]}`)
	h.want(503, "DELETE /regions/Home", "")
	for mend(); h.Health() != nil; {
		time.Sleep(time.Millisecond)
	}
	h.want(204, "DELETE "+box, "")
	h.close()

	openHost(t, data).want(404, "GET "+box, "")
}

func TestAMoveCutShortDoesNotDoubleTheSavedChildOfAnUnsavedParent(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	parent, child := h.box(""), h.box("")
	h.want(200, "PATCH "+parent, `{"persistent":false}`)
	h.want(200, "PATCH "+child, `{"parent":"`+idOf(parent)+`"}`)
	h.want(201, "POST /regions", `{"name":"Away"}`)
	mend := refuseWrites(t, h.file(data, "Home"), "DELETE ON objects")
	h.want(200, "POST "+parent+"/move", `{"region":"Away","position":[1,2,3]}`)
	if h.Close() == nil {
		t.Error("closing does not say that changes were lost")
	}
	h.close()
	mend()

	h = openHost(t, data)
	h.want(200, "GET "+child, "", "region", "Away")
	h.want(200, "GET /regions/Home/objects", "", "objects", "[]")
}

func TestAnInstanceStaysLoadedIfItsResidentsCannotBeListed(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	player := h.player()
	h.want(201, "POST /instances", `{"name":"Crypt","persistent":true}`)
	h.enter(player, "Crypt")
	refuseWrites(t, filepath.Join(data, "host.db"), "INSERT ON residents")
	h.want(503, "POST /regions/Crypt/unload", "")
	h.want(200, "GET "+player, "", "region", "Crypt")
}

func TestARegionThatCannotBeStoredIsNotMade(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	mend := refuseWrites(t, filepath.Join(data, "host.db"), "INSERT ON vals")
	h.want(503, "POST /regions", `{"name":"Away"}`)
	h.want(503, "PUT /templates/chest", `{}`)
	failing := h.server.ready()
	if mend(); failing == nil || h.server.ready() != nil {
		t.Errorf("readiness was %v while the disk failed, and is %v now", failing, h.server.ready())
	}
	h.want(201, "POST /regions", `{"name":"Away"}`)
}
