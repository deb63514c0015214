package region

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/keyframe"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// pathState is a path and how far it has been played. The object is at the motion's pose,
// shifted and turned; moving it by hand takes the path along.
type pathState struct {
	motion *keyframe.Motion
	// source is the linkset's keyframe bytes, for as long as the path is still theirs.
	source  string
	running bool
	elapsed float64
	shift   mgl32.Vec3
	turn    mgl32.Quat
	// Where the last beat should have left it.
	position mgl32.Vec3
	rotation mgl32.Quat
}

func (o Object) pathRunning() bool {
	state := o.region.paths.Get(o.entity)
	return state != nil && state.running
}

func (o Object) setPath(motion *keyframe.Motion, source string, running bool, elapsed float64) {
	wasPlaying := o.pathRunning()
	o.region.paths.Add(o.entity, pathState{motion: motion, source: source, running: running && len(motion.Frames) > 0, elapsed: elapsed})
	if wasPlaying || o.pathRunning() {
		o.restate()
	}
}

// importKeyframes keeps the path in step with the linkset's bytes. The caller sets the state.
func (o Object) importKeyframes(source string) {
	paths := o.region.paths
	if state := paths.Get(o.entity); state == nil && source == "" || state != nil && state.source == source {
		return
	}
	paths.Remove(o.entity)
	if source == "" {
		return
	}
	if motion, err := keyframe.Parse(source); err != nil {
		o.region.warn("keyframed motion cannot be read, so it is kept and not played", "object", o.id, "error", err)
	} else {
		paths.Add(o.entity, pathState{motion: motion, source: source, running: motion.Running && len(motion.Frames) > 0})
	}
}

// followPaths gives each object on a path the motion that takes it to its next pose, so that
// kinematics moves it, collision sees what pushes, and onlookers can predict it.
func (r *Region) followPaths() {
	c, step := r.tables, r.tick.Step
	r.scratch = r.scratch[:0]
	for t := range r.players.Tables {
		positions, rotations, velocities, paths := c.Position.Read(t), c.Rotation.Read(t), c.Velocity.Write(t), r.paths.Write(t)
		for i, e := range t.Entities() {
			p := &paths[i]
			p.anchor(positions[i], rotations[i])
			if _, _, ended := p.motion.Pose(p.elapsed); ended {
				r.scratch = append(r.scratch, e)
				continue
			}
			p.elapsed += float64(step)
			position, rotation, _ := p.motion.Pose(p.elapsed)
			p.position, p.rotation = position.Add(p.shift), p.turn.Mul(rotation)
			velocities[i] = p.position.Sub(positions[i]).Mul(1 / step)
			for axis, speed := range velocities[i] {
				velocities[i][axis] = min(max(speed, -maxRate), maxRate)
			}
			if spin := spinBetween(rotations[i], p.rotation, step); spin != *c.AngularVelocity.Get(e) {
				c.AngularVelocity.Set(e, spin)
			}
		}
	}
	for _, e := range r.scratch {
		r.paths.Mut(e).running = false
		r.object(e).restate()
	}
}

// anchor shifts the path to the object if that is not where the path left it. Rounding is
// let be, and so is corrected by the next beat and never adds up.
func (p *pathState) anchor(position mgl32.Vec3, rotation mgl32.Quat) {
	if samePose(position, p.position, rotation, p.rotation) {
		return
	}
	onPath, turned, _ := p.motion.Pose(p.elapsed)
	p.shift, p.turn = position.Sub(onPath), rotation.Mul(turned.Conjugate()).Normalize()
}

func samePose(a, b mgl32.Vec3, turnA, turnB mgl32.Quat) bool {
	const slack = 0.02
	return a.Sub(b).Len() < slack && mgl32.Abs(turnA.Dot(turnB)) > 1-slack*slack
}

func spinBetween(from, to mgl32.Quat, seconds float32) mgl32.Vec3 {
	turn := to.Mul(from.Conjugate())
	sine := turn.V.Len()
	if sine < 1e-6 {
		return mgl32.Vec3{}
	}
	angle := 2 * float32(math.Atan2(float64(sine), math.Abs(float64(turn.W))))
	return turn.V.Mul(float32(math.Copysign(float64(angle/sine/seconds), float64(turn.W))))
}

// rewind returns an imported path's linkset to the moment that its keyframe bytes describe.
// OpenSimulator would otherwise take the whole path to have moved.
func (o Object) rewind(l *linkset.Linkset) {
	state := o.region.paths.Get(o.entity)
	if state == nil || state.source == "" {
		return
	}
	content := *o.region.content.Get(o.entity)
	l.Velocity, l.AngularVelocity, l.Acceleration = content.Velocity, content.AngularVelocity, content.Acceleration
	if setRow(l, linkset.Namespace{Name: pathName}); state.elapsed > 0 {
		thenAt, thenTurned, _ := state.motion.Pose(0)
		nowAt, nowTurned, _ := state.motion.Pose(state.elapsed)
		l.Position, l.Rotation = l.Position.Add(thenAt.Sub(nowAt)), l.Rotation.Mul(nowTurned.Conjugate()).Mul(thenTurned).Normalize()
		// Unless it has been moved, it goes out as it came in, without the rounding.
		if samePose(l.Position, content.Position, l.Rotation, content.Rotation) {
			l.Position, l.Rotation = content.Position, content.Rotation
		}
	}
}
