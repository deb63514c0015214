package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestObjectAndRegionCommands(t *testing.T) {
	data := t.TempDir()
	h := startHost(t, shared(t, "archives/opensim/rich.oar"), "--data", data)
	reach := []string{"--host", h.url, "--token-file", filepath.Join(data, "admin.token")}
	const physical = "0eac1e00-0000-4000-8000-00000000002b"
	for _, step := range []struct {
		arguments []string
		status    int
		want      string
	}{
		{[]string{"object", "list", "--parcel", "SW plot"}, 0, "box cut hollow taper"},
		{[]string{"object", "list", physical}, 0, "135.00,130.00,40.50"},
		{[]string{"object", "freeze", "--box", "<130,125,0>,<150,135,100>"}, 0, "3 objects matched, 2 changed"},
		{[]string{"object", "set", physical, "world.position=<1,2,33>", "world.name=Crate", "world.label=a\x1bb"}, 0, "1 changed"},
		{[]string{"object", "show", "Crate"}, 0, `world.label "a\u001bb"`},
		{[]string{"object", "show", physical}, 0, "world.position [1,2,33]"},
		{[]string{"object", "set", physical, "world.scale=big"}, 1, "world.scale: wants a list of 3, not text"},
		{[]string{"object", "set", physical}, 2, "KEY=VALUE is missing"},
		{[]string{"object", "delete", "Crate"}, 2, "is not an id"},
		{[]string{"object", "delete", "--region", "..", "--all"}, 1, "a name in the path"},
		{[]string{"object", "delete"}, 2, "--all"},
		{[]string{"object", "delete", "--parcel", "Atlantis"}, 1, `no parcel "Atlantis"`},
		{[]string{"object", "delete", "--owner", "99999999-0000-4000-8000-000000000000"}, 0, "0 objects matched"},
		{[]string{"object", "delete", "--parcel", "NE plot"}, 0, "3 objects matched, 3 changed"},
		{[]string{"object", "create", "box", "--spawn", "physics.physical=true"}, 0, `state "spawned"`},
		{[]string{"region", "set", "R00", "water_height=12.5"}, 0, "water_height 12.5"},
		{[]string{"region", "set-parcel", "R00", "NE plot", "name=Moor"}, 0, `name "Moor"`},
		{[]string{"region", "add-parcel", "R00", "rectangle=0,0,8,8", "name=Corner"}, 0, "area 64"},
		{[]string{"region", "parcels", "R00"}, 0, "Café 日本 <&>"},
		{[]string{"region", "create", "A/B ?", "--size", "512"}, 0, "cell [1,0]"},
		{[]string{"object", "list"}, 1, "name one with --region"},
		{[]string{"region", "show", "a/b ?"}, 0, "settings.water_height 20"},
		{[]string{"region", "create", "Den", "--instance", "--persistent"}, 0, "instance true"},
		{[]string{"region", "unload", "Den"}, 0, ""},
		{[]string{"region", "list"}, 0, "Den 256x256 instance true false"},
		{[]string{"region", "delete", "A/B ?"}, 0, ""},
		{[]string{"region", "show", "A/B ?"}, 1, "there is no region"},
	} {
		got := try(t, append(step.arguments, reach...)...)
		if text := strings.Join(strings.Fields(got.stdout+got.stderr), " "); got.status != step.status || !strings.Contains(text, step.want) || strings.Contains(text, "\x1b") {
			t.Errorf("heartland %q: %+v, want exit %d and %q", step.arguments, got, step.status, step.want)
		}
	}
	if got := try(t, "region", "list", "--host", h.url, "--token-file", writeFile(t, "token", []byte("wrong"))); got.status != 1 || !strings.Contains(got.stderr, "refused the token") {
		t.Errorf("a wrong token: %+v", got)
	}
}

func TestATokenFromTheEnvironmentIsNotLogged(t *testing.T) {
	const token = "chosen-by-the-operator"
	t.Setenv("HEARTLAND_TOKEN", token)
	h := startHost(t)
	succeed(t, "region", "list", "--host", h.url)
	if h.stop(os.Kill); strings.Contains(h.log.String(), token) {
		t.Errorf("the log has the token:\n%s", &h.log)
	}
}

func TestAnEmptiedTokenFileIsRefilledForItsOwnerAlone(t *testing.T) {
	path := writeFile(t, "admin.token", nil)
	check(t, os.Chmod(path, 0o644))
	h := startHost(t, "--data", filepath.Dir(path))
	info, err := os.Stat(path)
	if check(t, err); h.token == "" || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token is %q, and its mode %v", h.token, info.Mode())
	}
}

func TestCommandsFollowNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	got := try(t, "region", "delete", "Home", "--host", server.URL, "--token-file", writeFile(t, "token", []byte("secret")))
	if got.status != 1 || !strings.Contains(got.stderr, "307") {
		t.Errorf("%+v", got)
	}
}

func TestTemplateMistakeNamesFileLineAndKey(t *testing.T) {
	path := writeFile(t, "mobs.toml", []byte("[templates.rat.world]\ntype = \"mob\"\nscale = [1, 2]\n"))
	if got := try(t, "run", "--ticks", "1", "--templates", path); got.status != 1 || !strings.Contains(got.stderr, "mobs.toml:3: templates.rat.world.scale: wants a list of 3") {
		t.Errorf("%+v", got)
	}
}
