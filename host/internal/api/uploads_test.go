package api

import (
	"errors"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (h *testHost) picture(route string) image.Image {
	h.t.Helper()
	response := h.open(route, "")
	defer func() { check(h.t, response.Body.Close()) }()
	picture, err := png.Decode(response.Body)
	check(h.t, err)
	return picture
}

func TestAnUploadIsSurveyedAndThenImported(t *testing.T) {
	data := t.TempDir()
	h := openHost(t, data)
	h.Begin()
	h.box(`"world.position":[40,200,30],"world.scale":[20,10,2]`)
	var exported strings.Builder
	response := h.open("POST /export", `{}`)
	_, err := io.Copy(&exported, response.Body)
	check(t, errors.Join(err, response.Body.Close()))

	upload := "/uploads/" + h.want(201, "POST /uploads?file=home.oar", exported.String(), "name", "home.oar").at("id")
	h.want(200, "GET /uploads", "", "uploads.#", "1")
	h.want(200, "GET "+upload+"/inspection", "", "linksets", "1", "region_list.0.size", "[256,256]")
	h.want(200, "GET "+upload+"/findings", "", "problems.#", "0")
	h.want(200, "GET "+upload+"/footprints", "", "objects", "1", "footprints.0.box", "[30,195,50,205]")
	h.want(400, "GET "+upload+"/map?index=1", "", "field", "index")

	before := h.picture("GET /regions/Home/map")
	box, ground := before.At(40, 255-200), before.At(140, 255-200)
	if box == ground || h.picture("GET "+upload+"/map").At(40, 255-200) != box {
		t.Errorf("the box is %v on ground of %v, or the upload's map differs", box, ground)
	}
	h.want(200, "POST "+upload+"/import", `{"dry_run":true}`, "regions.0.added", "1")
	h.want(200, "POST "+upload+"/import", `{"displacement":[100,0,0]}`, "regions.0.new_ids", "1")
	h.want(200, "GET /regions/Home", "", "linksets", "2")
	h.want(200, "GET "+upload, "", "progress", "null")
	if h.picture("GET /regions/Home/map").At(140, 255-200) != box {
		t.Error("the map does not show the import")
	}
	h.want(204, "DELETE "+upload, "")
	h.want(404, "GET "+upload+"/inspection", "")

	cut := "/uploads/" + h.want(201, "POST /uploads?file=cut.oar", exported.String()[:exported.Len()/2]).at("id")
	for _, route := range []string{"GET %/inspection", "GET %/findings", "GET %/map", "GET %/footprints", "POST %/import"} {
		if message := h.want(400, strings.Replace(route, "%", cut, 1), "").at("error"); !strings.HasPrefix(message, "cut.oar: ") {
			t.Errorf("%s says %s", route, message)
		}
	}
	h.close()
	if left, err := os.ReadDir(filepath.Join(data, ".transfers")); err != nil || len(left) > 0 {
		t.Errorf("the host left %v, %v", left, err)
	}
}

func TestALargeRegionHasASmallTile(t *testing.T) {
	h := openHost(t, "")
	h.Begin()
	h.want(201, "POST /regions", `{"name":"Wide","size":768}`)
	wide, home := h.picture("GET /regions/Wide/map"), h.picture("GET /regions/Home/map")
	if wide.Bounds().Dx() != 384 || wide.At(383, 383) != home.At(9, 9) {
		t.Errorf("it spans %v, and flat ground is %v, not %v", wide.Bounds(), wide.At(383, 383), home.At(9, 9))
	}
}
