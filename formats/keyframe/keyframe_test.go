package keyframe

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
)

// lift ping-pongs from (60, 60, 40): 10 m east and a radian about Z in 20 s, then (0, 5, 2) in 10 s.
func lift(t testing.TB) *linkset.Linkset {
	t.Helper()
	var found *linkset.Linkset
	_, err := oar.Read(t.Context(), fixture.Archive(t, "opensim/rich.oar"), oar.Handler{
		Linkset: func(_ *oar.Region, l *linkset.Linkset) error {
			if l.Name() == "keyframed moving" {
				found = l
			}
			return nil
		},
	})
	if err != nil || found == nil {
		t.Fatal("no lift: ", err)
	}
	return found
}

func mustParse(t *testing.T, blob string) *Motion {
	t.Helper()
	m, err := Parse(blob)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func yaw(radians float32) mgl32.Quat { return mgl32.QuatRotate(radians, mgl32.Vec3{0, 0, 1}) }

func checkPose(t *testing.T, m *Motion, seconds float64, position mgl32.Vec3, rotation mgl32.Quat, ended bool) {
	t.Helper()
	p, q, e := m.Pose(seconds)
	if same := p.Sub(position).Len() < 1e-3 && min(q.Sub(rotation).Len(), q.Add(rotation).Len()) < 1e-4; !same || e != ended {
		t.Errorf("mode %d after %v s: %v %v %v, want %v %v %v", m.Mode, seconds, p, q, e, position, rotation, ended)
	}
}

func TestALiftResumesWhereItStood(t *testing.T) {
	l := lift(t)
	m := mustParse(t, l.Keyframes)
	if m.Mode != PingPong || !m.Running || !m.Translates || !m.Rotates || m.Backward || m.Finished || len(m.Frames) != 2 ||
		m.Frames[1] != (Frame{mgl32.Vec3{0, 5, 2}, mgl32.QuatIdent(), 10}) || m.BasePosition != (mgl32.Vec3{60, 60, 40}) {
		t.Fatalf("got %+v", m)
	}
	checkPose(t, m, 0, l.Position, l.Rotation, false)
	start := -float64(m.Elapsed)
	checkPose(t, m, start+20, mgl32.Vec3{70, 60, 40}, yaw(1), false)
	checkPose(t, m, start+30, mgl32.Vec3{70, 65, 42}, yaw(1), false)
	checkPose(t, m, start+50, mgl32.Vec3{65, 60, 40}, yaw(0.5), false)
	checkPose(t, m, start+6000, mgl32.Vec3{60, 60, 40}, yaw(0), false)

	// The table was made a moment before the save, so its pose comes round on the way back.
	for _, row := range fixture.Table(string(fixture.Read(t, "opensim/rich.tsv"))) {
		if row["name"] == l.Name() {
			x, _ := strconv.ParseFloat(row["px"], 64)
			qz, _ := strconv.ParseFloat(row["qz"], 64)
			p, _, _ := m.Pose(start + 60 - 20*2*math.Asin(qz))
			if math.Abs(float64(p[0])-x) > 0.1 {
				t.Errorf("at the table's rotation x is %v, want %v", p[0], x)
			}
			return
		}
	}
	t.Error("the table has no lift")
}

// withState rewrites the mode, the count of passes and the count of queued frames in the lift's bytes.
func withState(t *testing.T, blob string, mode Mode, passes, queued uint32) string {
	t.Helper()
	data := []byte(blob)
	put := func(after string, skip int, v uint32) {
		at := strings.LastIndex(blob, after)
		if at < 0 {
			t.Fatalf("no %q", after)
		}
		binary.LittleEndian.PutUint32(data[at+len(after)+skip:], v)
	}
	put("PlayMode\x01\x00\x00\x00\x07value__", 6, uint32(mode))
	put("DataFormat\x01\x00\x00\x00\x07value__", 11, passes)
	put("\x08\x08\t\x11\x00\x00\x00", 0, queued)
	return string(data)
}

func TestProgressInEachMode(t *testing.T) {
	blob := lift(t).Keyframes
	start, stored, beyond := mgl32.Vec3{60, 60, 40}, mgl32.Vec3{70, 65, 42}, mgl32.Vec3{80, 70, 44}
	for _, c := range []struct {
		mode               Mode
		passes, queued     uint32
		backward, finished bool
		played             int
		base               mgl32.Vec3
	}{
		{PingPong, 3, 1, false, false, 1, start},
		{PingPong, 2, 2, true, false, 0, beyond},
		{PingPong, 1, 0, true, false, 0, stored},
		{Loop, 2, 2, false, false, 0, start},
		{Reverse, 1, 1, true, false, 1, beyond},
		{Forward, 0, 0, false, false, 0, stored},
		{Forward, 1, 0, false, true, 0, stored},
	} {
		m := mustParse(t, withState(t, blob, c.mode, c.passes, c.queued))
		if m.Backward != c.backward || m.Finished != c.finished || m.Running == c.finished || m.Played != c.played || m.BasePosition != c.base {
			t.Errorf("%+v: got %+v", c, m)
		}
	}
}

func TestModesPlay(t *testing.T) {
	roll := mgl32.QuatRotate(1, mgl32.Vec3{1, 0, 0})
	motion := func(mode Mode) *Motion {
		frames := []Frame{{mgl32.Vec3{4, 0, 0}, yaw(0.5).Scale(-1), 2}, {mgl32.Vec3{0, 2, 0}, mgl32.QuatIdent(), 1}}
		return &Motion{Mode: mode, Backward: mode == Reverse, BaseRotation: roll, Frames: frames}
	}
	checkPose(t, motion(Forward), 1, mgl32.Vec3{2, 0, 0}, roll.Mul(yaw(0.25)), false)
	checkPose(t, motion(Forward), 9, mgl32.Vec3{4, 2, 0}, roll.Mul(yaw(0.5)), true)
	checkPose(t, motion(Reverse), 0.5, mgl32.Vec3{0, -1, 0}, roll, false)
	checkPose(t, motion(Reverse), 9, mgl32.Vec3{-4, -2, 0}, roll.Mul(yaw(-0.5)), true)
	checkPose(t, motion(Loop), 31, mgl32.Vec3{42, 20, 0}, roll.Mul(yaw(5.25)), false)
	checkPose(t, motion(PingPong), 33.5, mgl32.Vec3{4, 1, 0}, roll.Mul(yaw(0.5)), false)
}

func TestBadBytesAreRefused(t *testing.T) {
	blob := lift(t).Keyframes
	for n := range len(blob) {
		if _, err := Parse(blob[:n]); err == nil {
			t.Fatalf("the first %d bytes were accepted", n)
		}
	}
	header := blob[:17]
	for want, bad := range map[string]string{
		"deep":            header + strings.Repeat("\x10\x01\x00\x00\x00\x01\x00\x00\x00", 100),
		"values":          header + "\x10\x01\x00\x00\x00\xff\xff\xff\x7f",
		"nulls":           header + "\x10\x01\x00\x00\x00\x02\x00\x00\x00\x0d\x09",
		"never described": header + "\x01\x01\x00\x00\x00\x01\x00\x00\x00",
		"not plain data":  header + "\x15\x00\x00\x00\x00",
		"no known mode":   withState(t, blob, 4, 1, 2),
		"NaN":             strings.ReplaceAll(blob, "\x00\x00\xa0@", "\x00\x00\xc0\x7f"),
		"over the limit":  blob + strings.Repeat("\x00", MaxSize),
	} {
		if _, err := Parse(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(lift(f).Keyframes)
	f.Fuzz(func(t *testing.T, blob string) {
		m, err := Parse(blob)
		if err != nil {
			return
		}
		for _, seconds := range []float64{0, 7, 1e6} {
			p, q, _ := m.Pose(seconds)
			if sum := float64(p[0] + p[1] + p[2]); math.IsNaN(sum-sum) || !(math.Abs(float64(q.Len())-1) < 1e-3) {
				t.Fatalf("%+v is at %v %v after %v s", m, p, q, seconds)
			}
		}
	})
}
