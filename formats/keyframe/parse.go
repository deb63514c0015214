package keyframe

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/keyframe/internal/nrbf"
)

// Limits on what Parse accepts.
const (
	MaxSize   = 8 << 20
	MaxFrames = 16384

	maxCoordinate = 1e9
	leastSeconds  = 0.05
)

// Parse reads the bytes of Linkset.Keyframes. They are a .NET object graph, which is read as plain
// data only. A path with a coordinate that is not finite, or is beyond 1e9, is an error.
func Parse(blob string) (*Motion, error) {
	m, err := parse(blob)
	if err != nil {
		return nil, fmt.Errorf("unreadable keyframed motion: %w", err)
	}
	return m, nil
}

func parse(blob string) (*Motion, error) {
	if len(blob) > MaxSize {
		return nil, fmt.Errorf("%d bytes are over the limit of %d", len(blob), MaxSize)
	}
	document, err := nrbf.Parse(blob)
	if err != nil {
		return nil, err
	}
	d, root := decoder{Document: document}, document.Root()
	mode, known := d.Member(d.Member(root, "m_mode"), "value__").(float64)
	if !known || !(mode >= 0 && mode <= float64(PingPong)) {
		return nil, errors.New("it has no known mode")
	}
	const rotates, translates = 1, 2
	data := int(d.number(d.Member(root, "m_data"), "value__"))
	m := &Motion{
		Mode:          Mode(mode),
		Translates:    data&translates != 0,
		Rotates:       data&rotates != 0,
		BasePosition:  d.vector(root, "m_basePosition"),
		BaseRotation:  d.rotation(root, "m_baseRotation"),
		SavedPosition: d.vector(root, "m_serializedPosition"),
	}
	frames, _ := d.Member(root, "m_keyframes").([]nrbf.Value)
	if len(frames) > MaxFrames {
		return nil, fmt.Errorf("%d frames are over the limit of %d", len(frames), MaxFrames)
	}
	for _, f := range frames {
		seconds := max(d.number(f, "TimeMS")/1000, leastSeconds)
		m.Frames = append(m.Frames, Frame{d.vector(f, "Position"), d.rotation(f, "Rotation"), float32(seconds)})
	}
	d.progress(m, root)
	return m, d.err
}

// decoder reads members, taking an absent one as zero. It keeps its first error.
type decoder struct {
	*nrbf.Document
	err error
}

// progress works out where the pass stands. OpenSimulator lays out a whole pass as it begins: it
// queues the frames, counts the pass as made, and moves its base to where the pass will end.
func (d *decoder) progress(m *Motion, root nrbf.Value) {
	queued := min(int(d.number(d.Member(root, "m_frames"), "_size")), len(m.Frames))
	passes := int(d.number(root, "m_iterations"))
	if queued > 0 {
		passes--
	}
	m.Backward = m.Mode == Reverse || m.Mode == PingPong && passes&1 == 1
	m.Finished = queued <= 0 && passes > 0 && (m.Mode == Forward || m.Mode == Reverse)
	running, _ := d.Member(root, "m_running").(bool)
	m.Running = running && !m.Finished && len(m.Frames) > 0
	if queued <= 0 {
		return
	}
	undo, _ := m.pass(!m.Backward)
	m.BasePosition, m.BaseRotation = undo.apply(m.BasePosition, m.BaseRotation, 1)
	m.Played = len(m.Frames) - queued
	seconds := m.played(m.Played, m.Backward).Seconds
	left := float32(d.number(d.Member(root, "m_currentFrame"), "TimeMS") / 1000)
	m.Elapsed = max(0, min(seconds-left, seconds))
}

func (d *decoder) bounded(object nrbf.Value, name string, limit float64) float64 {
	v, _ := d.Member(object, name).(float64)
	if math.Abs(v) <= limit {
		return v
	}
	if d.err == nil {
		d.err = fmt.Errorf("%s is %v", name, v)
	}
	return 0
}

func (d *decoder) number(object nrbf.Value, name string) float64 {
	return d.bounded(object, name, math.MaxInt32)
}

func (d *decoder) vector(object nrbf.Value, name string) (v mgl32.Vec3) {
	for i, axis := range [...]string{"X", "Y", "Z"} {
		v[i] = float32(d.bounded(d.Member(object, name), axis, maxCoordinate))
	}
	return v
}

func (d *decoder) rotation(object nrbf.Value, name string) mgl32.Quat {
	q := mgl32.Quat{W: float32(d.bounded(d.Member(object, name), "W", maxCoordinate)), V: d.vector(object, name)}
	if q.Len() < 1e-6 {
		return mgl32.QuatIdent()
	}
	return q.Scale(1 / q.Len())
}
