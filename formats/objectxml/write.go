package objectxml

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
)

const partNamespaces = ` xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xsd="http://www.w3.org/2001/XMLSchema"`

// partWrappers are what the original form puts around the root and around each child.
var partWrappers = [2]string{"RootPart", "Part"}

// The children of Shape are partSchema.fields[shapeBegin:shapeEnd].
var (
	shapeBegin = slices.IndexFunc(partSchema.fields, func(f field[partValues]) bool { return f.scope() == shapeScope })
	shapeEnd   = shapeBegin + len(partSchema.byName[shapeScope])
)

type linksetWriter struct {
	writer
	// coldRuns has where in buf each run of cold fields stands, by the index of its first field.
	coldRuns [mostFields]struct{ start, end int }
}

// Append appends l to buf as an xml2 document, in the order and spelling that OpenSimulator reads.
// It fails if l has no parts, too many or a damaged cold record, and then returns buf as it was.
// The XML in a [linkset.Extra] is written unchecked. Append does not change l and may run concurrently.
func Append(buf []byte, l *linkset.Linkset) ([]byte, error) { return appendGroup(buf, l, false) }

// AppendAsset is [Append] for the original form, which is that of object assets.
func AppendAsset(buf []byte, l *linkset.Linkset) ([]byte, error) { return appendGroup(buf, l, true) }

func appendGroup(buf []byte, l *linkset.Linkset, wrapParts bool) ([]byte, error) {
	if len(l.Parts) == 0 {
		return buf, errors.New("objectxml: the linkset has no parts")
	}
	if len(l.Parts) > MaxParts {
		return buf, fmt.Errorf("%w: more than %d parts in one linkset", ErrLimit, MaxParts)
	}
	details, err := l.Details()
	if err != nil {
		return buf, err
	}
	w := linksetWriter{writer: writer{buf: buf}}
	w.open(groupElement, details.Extra.Attributes)
	var values partValues
	for i := range l.Parts {
		if i > 0 && (l.Parts[i].Cold != l.Parts[i-1].Cold || len(values.details.Inventory) > 0) {
			clear(w.coldRuns[:])
		}
		if err := values.load(l, i); err != nil {
			return buf, fmt.Errorf("part %s: %w", l.Parts[i].ID, err)
		}
		if wrapper := partWrappers[min(i, 1)]; wrapParts {
			w.open(wrapper, "")
			w.writePart(&values)
			w.close(wrapper)
		} else {
			w.writePart(&values)
		}
		if i == 0 {
			w.open(childrenElement, details.WrapperExtra.Attributes)
		}
	}
	w.raw(details.WrapperExtra.Elements)
	w.close(childrenElement)
	groupSchema.writeFields(&w.writer, 0, len(groupSchema.fields), &groupValues{details, l.Keyframes}, &details.Extra)
	w.raw(details.Extra.Elements)
	w.close(groupElement)
	return w.buf, nil
}

// load is the reverse of buildPart. It reuses the details of the part before where they are equal.
func (v *partValues) load(l *linkset.Linkset, index int) (err error) {
	part := &l.Parts[index]
	if index == 0 || part.Cold != v.part.Cold {
		if v.details, err = part.Details(); err != nil {
			return err
		}
	}
	v.part, v.position, v.localID, v.parentID = *part, l.Position, int32(index+1), 0
	if own := &v.details.Shadowed; index == 0 {
		v.part.ID, v.part.Offset, v.part.Rotation = l.ID, own.Position, l.Rotation
		v.part.Flags = part.Flags&^linkset.LinksetFlags | l.Flags
		v.velocity, v.angularVelocity, v.acceleration = l.Velocity, l.AngularVelocity, l.Acceleration
		v.buoyancy, v.axisLocks = l.Buoyancy, l.AxisLocks
	} else {
		v.parentID = 1
		if !sameBits(&own.Position, &mgl32.Vec3{}) {
			v.position = own.Position
		}
		v.velocity, v.angularVelocity, v.acceleration = own.Velocity, own.AngularVelocity, own.Acceleration
		v.buoyancy, v.axisLocks = own.Buoyancy, own.AxisLocks
	}
	v.volumeDetect = v.part.Flags&linkset.FlagVolumeDetect != 0
	v.profile, v.hollow = profileShape(part.Shape.ProfileCurve&0x0f), hollowShape(part.Shape.ProfileCurve&0xf0)
	return nil
}

func (w *linksetWriter) writePart(v *partValues) {
	own, shape := &v.details.Extra, &v.details.ShapeExtra
	w.part = v.part.ID
	w.open(partElement, partNamespaces+own.Attributes)
	w.writePartFields(0, shapeBegin, v, own)
	w.open(shapeElement, shape.Attributes)
	w.writePartFields(shapeBegin, shapeEnd, v, shape)
	w.raw(shape.Elements)
	w.close(shapeElement)
	w.writePartFields(shapeEnd, len(partSchema.fields), v, own)
	w.raw(own.Elements)
	w.close(partElement)
}

// writePartFields copies each run of cold fields from an earlier part with the same record.
func (w *linksetWriter) writePartFields(begin, end int, v *partValues, extra *linkset.Extra) {
	for next := begin; begin < end; begin = next {
		temperature := partSchema.fields[begin].traits & hot
		for next < end && partSchema.fields[next].traits&hot == temperature {
			next++
		}
		run, start := &w.coldRuns[begin], len(w.buf)
		if run.end > 0 {
			w.buf = append(w.buf, w.buf[run.start:run.end]...)
		} else if partSchema.writeFields(&w.writer, begin, next, v, extra); temperature != hot {
			run.start, run.end = start, len(w.buf)
		}
	}
}

// writeFields writes fields[begin:end], each as its original if its value is still what was read.
func (s *schema[T]) writeFields(w *writer, begin, end int, values *T, extra *linkset.Extra) {
	for i := begin; i < end; i++ {
		f, start := &s.fields[i], len(w.buf)
		s.writeField(w, f, values)
		for _, original := range extra.Originals {
			if original.Element == f.name && original.ReadAs == string(w.buf[start:]) {
				w.buf = append(w.buf[:start], original.XML...)
				break
			}
		}
	}
}

func (s *schema[T]) writeField(w *writer, f *field[T], values *T) {
	value := f.value(values)
	if f.traits&optional != 0 && isDefault(value, f.value(&s.blank)) {
		return
	}
	w.open(f.name, "")
	w.value(value)
	w.close(f.name)
}
