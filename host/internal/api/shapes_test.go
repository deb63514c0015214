package api

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/host/internal/stage"
)

// words reads a binary answer.
func (h *testHost) words(route, body string) (words []uint32) {
	h.t.Helper()
	response := h.open(route, body)
	data, err := io.ReadAll(response.Body)
	check(h.t, errors.Join(err, response.Body.Close()))
	if response.StatusCode != 200 {
		h.t.Fatalf("%s: status %d: %s", route, response.StatusCode, data)
	}
	for word := range slices.Chunk(data, 4) {
		words = append(words, little.Uint32(word))
	}
	return words
}

func TestGeometryComesInTheOrderAsked(t *testing.T) {
	h := openHost(t, "")
	const route = "POST /regions/Home/geometry"
	missingMesh := "0805" + strings.Repeat("ab", 16)
	for range 2 { // built, and then cached
		words := h.words(route, `{"keys":["00","01","`+missingMesh+`"],"detail":3}`)
		var heads [][]uint32
		for rest := words[2:]; len(rest) > 0; rest = rest[3+4*rest[1]+3*rest[2]:] {
			heads = append(heads, rest[:3])
			if indexes := rest[3+4*rest[1]:][:3*rest[2]]; slices.Max(indexes) != rest[1]-1 {
				t.Errorf("the indexes of %d vertices reach %d", rest[1], slices.Max(indexes))
			}
		}
		if heads[1][1] = 0; words[1] != 3 || heads[1][2] < 28 || heads[1][2] > 32 || fmt.Sprint(heads[0], heads[2]) != "[0 24 12] [1 24 12]" {
			t.Errorf("%d shapes, with flags, vertices and triangles %v", words[1], heads)
		}
	}
	many := `{"keys":[` + strings.Repeat(`"`+missingMesh+`",`, maxBatchAssets) + `"00"]}`
	if sent := h.words(route, many)[1]; sent != maxBatchAssets {
		t.Errorf("one answer read %d assets", sent)
	}
	h.want(400, route, `{"keys":[]}`, "field", "keys")
	h.want(400, route, `{"keys":[`+strings.Repeat(`"00",`, maxShapeKeys)+`"00"]}`, "field", "keys")
	h.want(400, route, `{"keys":["00"],"detail":4}`, "field", "detail")
	for _, key := range []string{"", "0", "00zz", "0b", "0001"} {
		h.want(400, route, `{"keys":["00","`+key+`"]}`, "field", "keys[1]")
	}
}

func TestTheShapeCacheKeepsWhatIsUsed(t *testing.T) {
	var cache shapeCache
	used, unused := wantedShape{region: uuid.New()}, wantedShape{region: uuid.New()}
	cache.put(used, []byte{1})
	cache.put(unused, []byte{2})
	for filler := range slices.Values(slices.Repeat([][]byte{make([]byte, shapeGeneration/4)}, 9)) {
		cache.put(wantedShape{region: uuid.New()}, filler)
		if cache.get(used) == nil {
			t.Fatal("a shape in use was forgotten")
		}
	}
	if cache.get(unused) != nil {
		t.Error("an unused shape outlasted two generations")
	}
}

func TestHeights(t *testing.T) {
	h := openHost(t, "")
	h.want(204, "PUT /regions/Home/ground", `{"x":3,"y":2,"width":1,"heights":[40.5]}`)
	words := h.words("GET /regions/Home/heights", "")
	if !slices.Equal(words[:4], []uint32{1, 256, 256, 1}) || len(words) != 4+256*256 || math.Float32frombits(words[4+2*256+3]) != 40.5 {
		t.Errorf("%d words, which begin %v", len(words), words[:4])
	}
	wide := terrain.New(2304, 256)
	wide.Samples[0], wide.Samples[4] = float32(math.NaN()), 7
	want := appendWords(nil, 1, 576, 64, 4, 0, int(math.Float32bits(7)))
	if got := encodeHeights(wide); !slices.Equal(got[:len(want)], want) || len(got) != 16+4*576*64 {
		t.Errorf("a wide region's %d bytes begin %v", len(got), got[:len(want)])
	}
}

func TestOutlinesHaveHoles(t *testing.T) {
	h := openHost(t, "")
	h.want(201, "POST /regions/Home/parcels", `{"name":"Yard","rectangle":[120,120,136,132]}`)
	h.want(200, "GET /regions/Home/outlines", "", "parcels.#", "2",
		"parcels.0.rings", "[[[0,0],[256,0],[256,256],[0,256]],[[124,120],[120,120],[120,132],[136,132],[136,120]]]",
		"parcels.1.name", "Yard", "parcels.1.rings", "[[[120,120],[136,120],[136,132],[120,132]]]", "parcels.1.inside", "[126,126]")
}

func TestSearchByAPartOfALabel(t *testing.T) {
	h := openHost(t, "")
	for _, label := range []string{"Große Brücke", "Tree", "BRÜCKENKOPF"} {
		h.box(`"world":{"label":"` + label + `"}`)
	}
	const route = "GET /regions/Home/labelled"
	next := h.want(200, route+"?text=br%C3%BCcke&limit=1", "", "objects.0.label", "Große Brücke").at("next")
	h.want(200, route+"?text=br%C3%BCcke&after="+next, "", "objects.#", "1", "objects.0.label", "BRÜCKENKOPF", "next", "null")
	h.want(200, route+"?text=BOX_", "", "objects.#", "3")
	h.want(400, route, "", "field", "text")
}

func TestMembersDrawOnlyWhereTheyMayGo(t *testing.T) {
	h := openHostWithAccounts(t)
	ada, adaID := h.user("ada", "visitor")
	own := stage.Workroom(uuid.MustParse(adaID))
	for name, status := range map[string]int{"Home": 200, own: 200, stage.Workroom(uuid.New()): 404, "dungeon": 404} {
		if name != "Home" {
			h.want(201, "POST /instances", `{"name":"`+name+`"}`)
		}
		for _, named := range []string{name, h.want(200, "GET /regions/"+name, "").at("id")} {
			for _, route := range memberShapeRoutes {
				route = strings.Replace(route, "{name}", named, 1)
				ada.want(status, route, `{"keys":["00"]}`)
				h.want(200, route, `{"keys":["00"]}`)
			}
		}
	}
	ada.want(200, "GET /regions/Home/outlines", "", "parcels.#", "1", "parcels.0.name", "")
	ada.want(403, "GET /regions/Home/labelled?text=a", "")
}
