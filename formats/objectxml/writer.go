package objectxml

import (
	"encoding/base64"
	"math"
	"reflect"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// writer spells values as OpenSimulator reads them.
type writer struct {
	buf []byte
	// part is the part being written, which its inventory refers to.
	part uuid.UUID
}

func writerFor(values any) writer {
	if v, ok := values.(*partValues); ok {
		return writer{part: v.part.ID}
	}
	return writer{}
}

func (w *writer) raw(xml string) { w.buf = append(w.buf, xml...) }

func (w *writer) open(name, attributes string) {
	w.buf = append(append(append(append(w.buf, '<'), name...), attributes...), '>')
}

func (w *writer) close(name string) {
	w.buf = append(append(append(w.buf, '<', '/'), name...), '>')
}

func (w *writer) integer(n int64) { w.buf = strconv.AppendInt(w.buf, n, 10) }

func (w *writer) axes(names string, values ...float32) {
	for i, f := range values {
		w.buf = append(w.buf, '<', names[i], '>')
		w.buf = appendFloat(w.buf, float64(f), 32)
		w.buf = append(w.buf, '<', '/', names[i], '>')
	}
}

func (w *writer) named(value, step int, names []string) {
	if value/step < len(names) {
		w.raw(names[value/step])
	} else {
		w.integer(int64(value))
	}
}

func (w *writer) value(source any) {
	switch v := source.(type) {
	case *mgl32.Vec3:
		w.axes("XYZ", v[:]...)
	case *mgl32.Quat:
		w.axes("XYZW", v.V[0], v.V[1], v.V[2], v.W)
	case *[4]uint8:
		w.axes("RGBA", float32(v[0]), float32(v[1]), float32(v[2]), float32(v[3]))
	case *uuid.UUID:
		w.open("UUID", "")
		w.buf = appendID(w.buf, v)
		w.close("UUID")
	case *string:
		w.buf = xmltext.AppendEscaped(w.buf, xmltext.Repair([]byte(*v)))
	case *innerXML:
		w.raw(string(*v))
	case *blob:
		w.buf = base64.StdEncoding.AppendEncode(w.buf, []byte(*v))
	case *[]linkset.Item:
		w.inventory(*v)
	case *bool:
		w.buf = strconv.AppendBool(w.buf, *v)
	case *float32:
		w.buf = appendFloat(w.buf, float64(*v), 32)
	case *float64:
		w.buf = appendFloat(w.buf, *v, 64)
	case *uint8:
		w.integer(int64(*v))
	case *int8:
		w.integer(int64(*v))
	case *shear:
		w.integer(int64(uint8(*v)))
	case *uint16:
		w.integer(int64(*v))
	case *int32:
		w.integer(int64(*v))
	case *uint32:
		w.integer(int64(int32(*v))) // OpenSimulator parses even masks as int32
	case *uint64:
		w.buf = strconv.AppendUint(w.buf, *v, 10)
	case *profileShape:
		w.named(int(*v), 1, profileNames)
	case *hollowShape:
		w.named(int(*v), hollowStep, hollowNames)
	case *linkset.Flags:
		w.raw(v.String())
	}
}

// isDefault compares through two pointers of one type.
func isDefault(value, blank any) bool {
	switch v := value.(type) {
	case *[]linkset.Item:
		return len(*v) == 0
	case *mgl32.Vec3:
		return sameBits(v, blank.(*mgl32.Vec3))
	case *float32:
		return math.Float32bits(*v) == math.Float32bits(*blank.(*float32))
	}
	return reflect.ValueOf(value).Elem().Equal(reflect.ValueOf(blank).Elem())
}
