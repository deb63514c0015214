package web_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/host/internal/web"
)

func serve(method, path, tag string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", tag)
	web.Serve(response, request)
	return response
}

func TestEveryFileIsServedUnderThePolicy(t *testing.T) {
	tags := map[string]bool{}
	check(t, fs.WalkDir(os.DirFS("static"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		response := serve("GET", "/"+name, `"older"`)
		policy, tag := response.Header().Get("Content-Security-Policy"), response.Header().Get("ETag")
		if response.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || tags[tag] {
			t.Errorf("%s answers %d with %v", name, response.Code, response.Header())
		}
		if again := serve("GET", "/"+name, tag); again.Code != http.StatusNotModified {
			t.Errorf("%s, unchanged, answers %d", name, again.Code)
		}
		tags[tag] = true
		return nil
	}))
	for route, want := range map[string]int{"GET /": 200, "GET /lib/": 404, "GET /web.go": 404, "POST /": 405} {
		method, path, _ := strings.Cut(route, " ")
		if got := serve(method, path, "").Code; got != want {
			t.Errorf("%s answers %d, want %d", route, got, want)
		}
	}
}
