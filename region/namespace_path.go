package region

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/ecs"
	"github.com/heartland-sim/heartland/formats/keyframe"
	"github.com/heartland-sim/heartland/formats/property"
)

// MaxFrames is the most frames in a path that is set; imported ones may have more.
const MaxFrames = 1024

// maxElapsed is about 300 years. An archive may claim more, and a loop would overflow.
const maxElapsed = 1e10

// Frame is one stretch of a path: a move along the region's axes and a turn about the object's own.
type Frame struct {
	Move mgl32.Vec3
	// Turn may be zero for none.
	Turn    mgl32.Quat
	Seconds float32
}

// PathMode says how a path's frames are played.
type PathMode string

// The modes.
const (
	Once     PathMode = "once"
	Reverse  PathMode = "reverse"
	Loop     PathMode = "loop"
	PingPong PathMode = "ping_pong"
)

var pathModes = []PathMode{keyframe.Forward: Once, keyframe.Reverse: Reverse, keyframe.Loop: Loop, keyframe.PingPong: PingPong}

// pathValues is the keys of path. Setting frames or mode starts it afresh from where the object is.
type pathValues struct {
	Frames  []Frame
	Mode    PathMode
	Running bool
	// Elapsed is the seconds played. It cannot be set.
	Elapsed float64
}

// savedPath is the row. Motion is nil while the linkset's own keyframe bytes describe it.
type savedPath struct {
	Motion  *keyframe.Motion
	Running bool
	Elapsed float64
}

type pathNamespace struct{ plain }

func (pathNamespace) needs() []string           { return []string{worldName} }
func (pathNamespace) column(r *Region) ecs.Kind { return r.paths }
func (pathNamespace) has(o Object) bool         { return !o.IsZero() && o.region.paths.Has(o.entity) }

// Play has an object that is not physical follow frames from where it stands. It pushes
// bodies and carries riders. With no frames it stops.
func (o Object) Play(mode PathMode, frames ...Frame) error {
	_, err := o.Set(Values{pathName: {"mode": mode, "frames": frames, "running": len(frames) > 0}})
	return err
}

// MoveTo plays a path of one frame, straight to a position.
func (o Object) MoveTo(position mgl32.Vec3, duration time.Duration) error {
	return o.Play(Once, Frame{Move: position.Sub(o.Position()), Seconds: float32(duration.Seconds())})
}

func (n pathNamespace) read(o Object) pathValues {
	if !n.has(o) {
		return pathValues{Mode: Once}
	}
	state := o.region.paths.Get(o.entity)
	v := pathValues{Mode: pathModes[state.motion.Mode], Running: state.running, Elapsed: state.elapsed}
	for _, frame := range state.motion.Frames {
		v.Frames = append(v.Frames, Frame(frame))
	}
	return v
}

func (n pathNamespace) values(o Object) (property.Map, error) {
	return marshalMap(property.Marshal, n.read(o))
}

func (n pathNamespace) prepare(d *draft, values property.Map) error {
	was := n.read(d.object)
	now := was
	_, newFrames := values["frames"]
	now.Running = now.Running || newFrames
	if err := property.Unmarshal(values, &now); err != nil {
		return err
	}
	if now.Elapsed != was.Elapsed {
		return property.Errorf("elapsed", "cannot be set")
	}
	var motion *keyframe.Motion
	if newFrames || now.Mode != was.Mode || !n.has(d.object) {
		motion = &keyframe.Motion{Mode: keyframe.Mode(slices.Index(pathModes, now.Mode)), Translates: true, Rotates: true, BaseRotation: mgl32.QuatIdent()}
		motion.Backward = now.Mode == Reverse
		for _, frame := range now.Frames {
			motion.Frames = append(motion.Frames, keyframe.Frame(frame))
		}
		if err := fitMotion(motion, MaxFrames); err != nil {
			return err
		}
	} else if now.Running == was.Running {
		return nil
	}
	if body := d.editBody(); body.Keyframes != "" { // they no longer say what it does
		d.editParts()
		body.Keyframes = ""
	}
	var state pathState
	if motion == nil {
		state = *d.object.region.paths.Get(d.object.entity)
	}
	d.then(func(o Object) error {
		o.setPath(cmp.Or(motion, state.motion), "", now.Running, state.elapsed)
		return nil
	})
	return nil
}

// fitMotion checks a motion that did not come from the keyframe parser, and normalises its turns.
func fitMotion(m *keyframe.Motion, mostFrames int) error {
	switch {
	case int(m.Mode) >= len(pathModes):
		return property.Errorf("mode", "choose from once, reverse, loop, ping_pong")
	case len(m.Frames) > mostFrames:
		return property.Errorf("frames", "has at most %d", mostFrames)
	case m.Played < 0 || m.Played >= max(len(m.Frames), 1):
		return property.Errorf("played", "is out of range")
	}
	check := rangeCheck{repair: true}
	check.rotation("", &m.BaseRotation)
	for i := range m.Frames {
		frame := &m.Frames[i]
		check.rotation("", &frame.Turn)
		err := cmp.Or(inRange("seconds", 0.05, 1e7, frame.Seconds), inRange("move", -maxRate*frame.Seconds, maxRate*frame.Seconds, frame.Move[:]...))
		if err != nil {
			return property.At(fmt.Sprintf("frames[%d]", i), err)
		}
	}
	return cmp.Or(CheckPosition(m.BasePosition), CheckPosition(m.SavedPosition), inRange("elapsed", 0, maxElapsed, m.Elapsed))
}

func (pathNamespace) stored(o Object) (property.Map, error) {
	state := o.region.paths.Get(o.entity)
	saved := savedPath{Running: state.running, Elapsed: state.elapsed}
	if state.source == "" {
		saved.Motion = state.motion
	} else if state.elapsed == 0 {
		return nil, nil
	}
	return marshalMap(property.Marshal, saved)
}

func (pathNamespace) restore(o Object, values property.Map) {
	var saved savedPath
	restoreState(o, pathName, &saved, values)
	saved.Elapsed = min(max(saved.Elapsed, 0), maxElapsed)
	if imported := o.region.paths.Get(o.entity); saved.Motion == nil && imported != nil {
		o.setPath(imported.motion, imported.source, saved.Running, saved.Elapsed)
	} else if saved.Motion != nil && o.HasBody() && fitMotion(saved.Motion, keyframe.MaxFrames) == nil {
		o.setPath(saved.Motion, "", saved.Running, saved.Elapsed)
	}
}

func (pathNamespace) leave(o Object, _ bool) {
	o.region.paths.Remove(o.entity)
	o.restate()
}
