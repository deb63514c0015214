package api

import (
	"cmp"
	"encoding/binary"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/formats/terrain"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/region"
)

// shapeRoutes give what a client needs, besides the world stream, to draw a region.
func shapeRoutes() map[string]handler {
	return map[string]handler{
		"POST /regions/{name}/geometry": getGeometry,
		"GET /regions/{name}/heights":   getHeights,
		"GET /regions/{name}/outlines":  getOutlines,
		"GET /regions/{name}/labelled":  listLabelled,
	}
}

// memberShapeRoutes is those that builders and visitors may use.
var memberShapeRoutes = []string{"POST /regions/{name}/geometry", "GET /regions/{name}/heights", "GET /regions/{name}/outlines"}

const (
	// shapesVersion starts the binary answers.
	shapesVersion = 1
	// maxHeightsSide is the most samples along a side of the heights that are sent.
	maxHeightsSide = 1024
	maxSoughtText  = 256
	// labelBudget is how many names a page of a search compares.
	labelBudget = 2000
)

var little = binary.LittleEndian

// visitable describes the region of the path, if it is public or the caller's own workroom.
func (c *call) visitable() (hosting.RegionInfo, error) {
	info, err := c.host.Info(c.PathValue("name"))
	if owner, private := stage.WorkroomOwner(info.Name); err == nil && private && owner == c.caller.ID {
		return info, nil
	}
	return info, cmp.Or(c.seesRegion(c.PathValue("name")), err)
}

// borrow takes a value that never changes from a visitable region, so that the work on it is not the heartbeat's.
func borrow[T any](c *call, take func(*region.Scene) T) (value T, err error) {
	info, err := c.visitable()
	if err == nil {
		err = hosting.WithScene(c.Context(), c.host, info.ID.String(), 0, func(s *region.Scene) error { value = take(s); return nil })
	}
	return value, err
}

func (c *call) sendBytes(body []byte) (any, error) {
	c.writer.Header().Set("Content-Type", "application/octet-stream")
	c.writer.Header().Set("Content-Length", strconv.Itoa(len(body)))
	return nil, c.relay(forwardedAnswer{Status: http.StatusOK, Body: body})
}

func appendWords(out []byte, words ...int) []byte {
	for _, word := range words {
		out = little.AppendUint32(out, uint32(word))
	}
	return out
}

func getHeights(c *call) (any, error) {
	ground, err := borrow(c, (*region.Scene).Terrain)
	if err != nil {
		return nil, err
	}
	return c.sendBytes(encodeHeights(ground))
}

func encodeHeights(ground *terrain.Heightmap) []byte {
	step := 1
	for max(ground.Width, ground.Height) > step*maxHeightsSide {
		step *= 2
	}
	columns, rows := ground.Width/step, ground.Height/step
	out := appendWords(make([]byte, 0, 16+4*columns*rows), shapesVersion, columns, rows, step)
	for i := range columns * rows {
		height := ground.At(i%columns*step, i/columns*step)
		if math.IsNaN(float64(height)) || math.IsInf(float64(height), 0) {
			height = 0
		}
		out = little.AppendUint32(out, math.Float32bits(height))
	}
	return out
}

func listLabelled(c *call) (any, error) {
	after, badCursor := c.whole("after", 0, 0, math.MaxInt64-1)
	limit, badLimit := c.limit()
	text := c.query.Get("text")
	if err := cmp.Or(badCursor, badLimit); err != nil {
		return nil, err
	} else if text == "" || len(text) > maxSoughtText {
		return nil, property.Errorf("text", "wants from 1 to %d bytes of a label or a name", maxSoughtText)
	}
	text = strings.ToLower(text)
	has := func(name string) bool { return strings.Contains(strings.ToLower(name), text) }
	return c.inScene(0, func(s *region.Scene) (any, error) {
		found, left := ObjectPage{Objects: []ObjectView{}}, labelBudget
		for o := range s.Objects(after) {
			if left--; left < 0 || len(found.Objects) == limit {
				found.Next = new(strconv.FormatInt(o.Number()-1, 10))
				break
			} else if l := o.Linkset(); l != nil && has(l.Name()) || has(o.Name()) {
				found.Objects = append(found.Objects, brief(o))
			}
		}
		return found, nil
	})
}
