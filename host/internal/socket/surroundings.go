package socket

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/region"
)

const (
	maxNeighbours = 8
	// stride is the metres that an avatar goes before its neighbours' views are told, at most every leastWait.
	stride    = 1
	leastWait = 20 * time.Millisecond
)

// A neighbour's view opens early enough to load before it is needed, and closes where the
// perception contract ends, so that an avatar which lingers between the two costs nothing.
func opensWithin(sight float32) float32  { return 1.125*sight + 8 }
func closesBeyond(sight float32) float32 { return 1.25*sight + 16 }

// shares splits a budget between the avatar's own region and each of some others.
func shares(rate, others int) (home, each int) {
	if others == 0 {
		return rate, 0
	}
	return max(rate/2, 1), max(rate/2/others, 1)
}

// surroundings is the neighbours of a region whose hosts are alive, as one directory has them.
type surroundings struct {
	directory  *grid.Directory
	home       grid.Region
	neighbours []grid.Region
}

func (s *surroundings) update(directory *grid.Directory, home uuid.UUID) {
	if s.directory == directory && s.home.ID == home {
		return
	}
	*s = surroundings{directory: directory}
	listed, found := directory.Region(home)
	if found { // an instance is not
		s.home = listed
		s.neighbours = slices.DeleteFunc(directory.Neighbours(listed), func(n grid.Region) bool { return !directory.Host(n.Host).Alive })
	}
}

// outlook is a neighbour, with the avatar's eye in its coordinates and the distance to its edge.
type outlook struct {
	place    relay.Place
	eye      mgl32.Vec3
	distance float32
}

func (s *surroundings) outlook(n grid.Region, eye mgl32.Vec3) outlook {
	var outside mgl32.Vec2
	for axis := range outside {
		eye[axis] += float32((s.home.Cell[axis] - n.Cell[axis]) * region.CellSize)
		outside[axis] = max(-eye[axis], eye[axis]-float32(n.Size[axis]), 0)
	}
	return outlook{relay.Place{Region: n.ID, Host: n.Host}, eye, outside.Len()}
}

// surround keeps windows on the neighbours that the avatar can see into, and returns when to do so again.
func (w *watcher) surround(b bearings) time.Duration {
	around := &w.surroundings
	around.update(w.server.config.Views.Directory(), b.home.place.Region)
	var wanted []outlook
	for _, n := range around.neighbours {
		o := around.outlook(n, b.position)
		_, failed := w.failed[n.ID]
		if o.distance <= opensWithin(b.sight) && !failed || o.distance <= closesBeyond(b.sight) && w.windows[n.ID] != nil {
			wanted = append(wanted, o)
		}
	}
	slices.SortFunc(wanted, func(a, b outlook) int { return cmp.Compare(a.distance, b.distance) })
	wanted = wanted[:min(len(wanted), maxNeighbours)]
	for _, open := range w.windows {
		if open != b.home && !slices.ContainsFunc(wanted, func(o outlook) bool { return o.place == open.place }) {
			w.shut(open)
		}
	}
	home, each := shares(w.server.config.Rate, len(wanted))
	b.home.adjust(region.Camera{Eye: b.position, Radius: b.sight}, home)
	for _, o := range wanted {
		camera := region.Camera{Eye: o.eye, Radius: b.sight}
		if open := w.windows[o.place.Region]; open != nil {
			open.adjust(camera, each)
		} else {
			w.open(o.place, region.Viewer{Avatar: w.followed, Camera: camera, Rate: each})
		}
	}
	if len(around.neighbours) == 0 || b.speed <= stride {
		return retryInterval
	}
	return max(time.Duration(float32(time.Second)*stride/b.speed), leastWait)
}

// adjust passes over small changes, but not for long: a region ignores an aim that comes while it has the avatar.
func (w *window) adjust(camera region.Camera, rate int) {
	if rate != w.rate || camera.Radius != w.camera.Radius || camera.Eye.Sub(w.camera.Eye).Len() >= stride/2.0 || time.Since(w.aimed) >= retryInterval {
		w.camera, w.rate, w.aimed = camera, rate, time.Now()
		w.view.Adjust(camera, rate)
	}
}
