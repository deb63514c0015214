package linkset

// The binary encoding is stored, so what a version means never changes. docs/native-format.md
// specifies it.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

const binaryVersion = 1

// MaxParts is the most parts, and the most namespaces, that a [Decoder] reads in one linkset.
const MaxParts = 1 << 16

// The errors of decoding.
var (
	ErrDamaged      = errors.New("the encoded object is damaged")
	ErrNewerVersion = errors.New("the object was written by a newer release of Heartland: upgrade to read it")
)

// A pose's mask has a bit for each of its floats, and then this one.
const (
	poseFloats    = 16
	poseDespawned = 1 << poseFloats
)

var restingPose = [poseFloats]float32{6: 1}

// The bits of a body's mask say which fields follow.
const (
	hasFlags = 1 << iota
	hasBuoyancy
	hasAxisLocks
	hasKeyframes
	hasGroupCold
	hasFuture
	bodyMaskEnd
)

// AppendPose appends what changes as an object moves: position, rotation, velocity, angular
// velocity, acceleration and Despawned. It takes at most 68 bytes.
func (l *Linkset) AppendPose(buf []byte) []byte {
	var pose [poseFloats]float32
	copy(pose[0:], l.Position[:])
	copy(pose[3:], l.Rotation.V[:])
	pose[6] = l.Rotation.W
	copy(pose[7:], l.Velocity[:])
	copy(pose[10:], l.AngularVelocity[:])
	copy(pose[13:], l.Acceleration[:])
	mask := changedFloats(pose[:], restingPose[:])
	buf = binary.AppendUvarint(append(buf, binaryVersion), mask|bitIf(l.Despawned, poseDespawned))
	return appendFloats(buf, pose[:], mask)
}

// DecodePose sets the fields that [Linkset.AppendPose] wrote. On an error it changes nothing.
func (l *Linkset) DecodePose(data []byte) error {
	in, posed := input{data: data}, *l
	in.pose(&posed)
	if err := in.finish(); err != nil {
		return err
	}
	*l = posed
	return nil
}

func (in *input) pose(l *Linkset) {
	in.version()
	mask, pose := in.below(poseDespawned<<1), restingPose
	in.floats(pose[:], mask&^poseDespawned)
	l.Position, l.Rotation = mgl32.Vec3(pose[0:3]), mgl32.Quat{V: mgl32.Vec3(pose[3:6]), W: pose[6]}
	l.Velocity, l.AngularVelocity, l.Acceleration = mgl32.Vec3(pose[7:10]), mgl32.Vec3(pose[10:13]), mgl32.Vec3(pose[13:16])
	l.Despawned = mask&poseDespawned != 0
}

// AppendBody appends everything but the pose and the namespaces. Equal bodies give equal bytes.
func (l *Linkset) AppendBody(buf []byte) []byte {
	buoyancy := math.Float32bits(l.Buoyancy)
	mask := bitIf(l.Flags != 0, hasFlags) | bitIf(buoyancy != 0, hasBuoyancy) | bitIf(l.AxisLocks != 0, hasAxisLocks) |
		bitIf(l.Keyframes != "", hasKeyframes) | bitIf(l.Cold != "", hasGroupCold) | bitIf(l.Future != "", hasFuture)
	buf = append(append(buf, binaryVersion), l.ID[:]...)
	buf = binary.AppendUvarint(buf, mask)
	for _, number := range [...]uint32{uint32(l.Flags), buoyancy, uint32(l.AxisLocks)} {
		if number != 0 {
			buf = binary.AppendUvarint(buf, uint64(number))
		}
	}
	for _, text := range [...]string{l.Keyframes, string(l.Cold), l.Future} {
		if text != "" {
			buf = appendText(buf, text)
		}
	}
	return l.appendParts(buf)
}

// AppendBinary appends the whole linkset: pose, body and namespaces. It fails only past [MaxParts].
func (l *Linkset) AppendBinary(buf []byte) ([]byte, error) {
	if max(len(l.Parts), len(l.Namespaces)) > MaxParts {
		return buf, fmt.Errorf("object %s has more than %d parts or namespaces", l.ID, MaxParts)
	}
	buf = l.AppendBody(l.AppendPose(buf))
	buf = binary.AppendUvarint(buf, uint64(len(l.Namespaces)))
	for _, namespace := range l.Namespaces {
		buf = appendText(appendText(buf, namespace.Name), namespace.Data)
	}
	return buf, nil
}

func bitIf(condition bool, bit uint64) uint64 {
	if condition {
		return bit
	}
	return 0
}

func appendText(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}

// changedFloats compares bits, so that NaN and negative zero survive.
func changedFloats(values, before []float32) (mask uint64) {
	for i, value := range values {
		mask |= bitIf(math.Float32bits(value) != math.Float32bits(before[i]), 1<<i)
	}
	return mask
}

func appendFloats(buf []byte, values []float32, mask uint64) []byte {
	for i, value := range values {
		if mask&(1<<i) != 0 {
			buf = binary.LittleEndian.AppendUint32(buf, math.Float32bits(value))
		}
	}
	return buf
}
