// Package linkset is the value model of an object: a linkset and its parts as plain values,
// shared by every reader and writer.
//
// What simulation and listings need is held in fields. Everything else is a [Record], which
// Details methods decode on demand. Lengths are metres, Z is up, and byte strings are held as
// Go strings so that they are immutable and can be shared. Numbers are kept as a file had them,
// so a position, scale or velocity may be NaN or infinite; rotations that a reader returns
// always have unit length.
package linkset

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// Linkset is one object: one or more parts that move together. It holds no maps, functions or
// caches, and its only pointers are its strings and slices.
type Linkset struct {
	// ID equals Parts[0].ID, where there are parts.
	ID uuid.UUID
	// Position and Rotation place the root part in the region.
	Position mgl32.Vec3
	Rotation mgl32.Quat
	// Velocity, AngularVelocity (radians a second) and Acceleration are in region axes.
	Velocity, AngularVelocity, Acceleration mgl32.Vec3
	// Flags holds the root's bits that govern the whole, those in [LinksetFlags].
	Flags Flags
	// Buoyancy scales gravity by 1 - Buoyancy.
	Buoyancy  float32
	AxisLocks AxisLocks
	// Keyframes is OpenSimulator's serialised keyframed motion, as opaque bytes.
	Keyframes string
	// Parts has the root first, then the children in the order of the file. It is empty only
	// for an object with no place in the world, which has nothing but an id and Namespaces.
	Parts []Part
	// Cold is the encoded [GroupDetails].
	Cold Record
	// Despawned says that the object exists but is not in the world, like an item in a bag.
	Despawned bool
	// Namespaces is Heartland's own data, in order of name.
	Namespaces []Namespace

	// Future holds the fields that a later release added to the binary encoding. Pass it on as it is.
	Future string
}

// AxisLocks says which axes a physical linkset cannot turn about.
type AxisLocks uint8

// The axes that can be locked.
const (
	LockX AxisLocks = 2
	LockY AxisLocks = 4
	LockZ AxisLocks = 8
)

// New returns an unrotated linkset at rest. It copies the parts and numbers their links in the
// order given. The root's offset and rotation are reset, since the linkset's own stand for them.
// A child with a zero id gets one derived from id and its link number.
func New(id uuid.UUID, position mgl32.Vec3, root Part, children ...Part) *Linkset {
	parts := make([]Part, 1+len(children))
	root.ID, root.LinkNum, root.Offset, root.Rotation = id, 0, mgl32.Vec3{}, mgl32.QuatIdent()
	if len(children) > 0 {
		root.LinkNum = 1
	}
	flags := root.Flags & LinksetFlags
	root.Flags &^= LinksetFlags
	parts[0] = root
	for i, child := range children {
		child.LinkNum = int32(i + 2)
		if child.ID == uuid.Nil {
			child.ID = childID(id, child.LinkNum)
		}
		parts[i+1] = child
	}
	return &Linkset{ID: id, Position: position, Rotation: mgl32.QuatIdent(), Flags: flags, Parts: parts}
}

// Clone returns a copy whose fields, parts and namespaces can be changed without touching l.
func (l *Linkset) Clone() *Linkset {
	clone := *l
	clone.Parts, clone.Namespaces = slices.Clone(l.Parts), slices.Clone(l.Namespaces)
	return &clone
}

// Name returns the root part's name, or "" if there are no parts.
func (l *Linkset) Name() string {
	if len(l.Parts) == 0 {
		return ""
	}
	return l.Parts[0].Name
}

// Physical reports whether the linkset moves under physics. An attachment point on the root
// turns physics off, whatever the flags say.
func (l *Linkset) Physical() bool {
	if len(l.Parts) == 0 {
		return false
	}
	root := &l.Parts[0].Shape
	return l.Flags&FlagPhysical != 0 && (root.PCode != PCodePrim || root.State == 0)
}

// Phantom reports whether other objects pass through the linkset. Volume detection implies it.
func (l *Linkset) Phantom() bool { return l.Flags&(FlagPhantom|FlagVolumeDetect) != 0 }

// Temporary reports whether the linkset expires by itself and is never saved.
func (l *Linkset) Temporary() bool { return l.Flags&FlagTemporary != 0 }

// VolumeDetect reports whether the linkset senses what passes through it.
func (l *Linkset) VolumeDetect() bool { return l.Flags&FlagVolumeDetect != 0 }

// WorldTransform returns the position and rotation of Parts[part] in the region.
func (l *Linkset) WorldTransform(part int) (mgl32.Vec3, mgl32.Quat) {
	if part == 0 {
		return l.Position, l.Rotation
	}
	p := &l.Parts[part]
	return l.Position.Add(l.Rotation.Rotate(p.Offset)), l.Rotation.Mul(p.Rotation)
}
