package oar

// Settings, parcels and items are small documents whose known values are fields of a struct. To
// write one, its Raw is parsed again and only the values that differ are replaced.

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// binding ties an element to a pointer, whose type decides the spelling.
type binding struct {
	name  string
	value any
}

func readValues(parent *xmltree.Node, bindings []binding) error {
	for _, b := range bindings {
		if element := parent.Child(b.name); element != nil && !parseValue(element.Text, b.value) {
			return fmt.Errorf("<%s>: cannot read the value %.40q", b.name, element.Text)
		}
	}
	return nil
}

// writeValues makes parent hold now. before is what it holds, or nil to write every value.
func writeValues(parent *xmltree.Node, now, before []binding) {
	for i, b := range now {
		text := formatValue(b.value)
		if before == nil || text != formatValue(before[i].value) || hasDecimalComma(parent.Child(b.name), b.value) {
			parent.Ensure(b.name).Text = text
		}
	}
}

func hasDecimalComma(element *xmltree.Node, value any) bool {
	switch value.(type) {
	case *float64, *mgl32.Vec3:
		return element != nil && strings.Count(element.Text, ",") > strings.Count(formatValue(value), ",")
	}
	return false
}

// reopen parses raw and lets read fill stored. If raw is empty, the document is new and before is nil.
func reopen(raw []byte, root string, read func(*xmltree.Node) error, stored []binding) (document *xmltree.Node, before []binding, err error) {
	if len(raw) == 0 {
		return &xmltree.Node{Name: root}, nil, nil
	}
	if document, err = xmltree.Parse(raw, root); err != nil {
		return nil, nil, err
	}
	return document, stored, read(document)
}

func parseDocument(data []byte, root string, read func(*xmltree.Node) error) error {
	document, err := xmltree.Parse(data, root)
	if err != nil {
		return err
	}
	return read(document)
}

func formatValue(value any) string {
	switch v := value.(type) {
	case *string:
		return *v
	case *bool:
		if *v {
			return "True"
		}
		return "False"
	case *uuid.UUID:
		return v.String()
	case *int:
		return strconv.Itoa(*v)
	case *int64:
		return strconv.FormatInt(*v, 10)
	case *uint32:
		return strconv.FormatUint(uint64(*v), 10)
	case *float64:
		return strconv.FormatFloat(*v, 'f', -1, 64)
	case *mgl32.Vec3:
		return fmt.Sprintf("<%v, %v, %v>", v[0], v[1], v[2])
	case *[]byte:
		return base64.StdEncoding.EncodeToString(*v)
	}
	panic(fmt.Sprintf("oar: no spelling for %T", value))
}

func parseValue(text string, target any) bool {
	if s, ok := target.(*string); ok {
		*s = text
		return true
	}
	if text = strings.TrimSpace(text); text == "" {
		return true
	}
	var err error
	switch v := target.(type) {
	case *[]byte:
		*v, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	case *bool:
		*v = text == "1" || strings.EqualFold(text, "true")
	case *uuid.UUID:
		*v = lenientID(text)
	case *int:
		*v, err = strconv.Atoi(text)
	case *int64:
		*v, err = strconv.ParseInt(text, 10, 64)
	case *uint32:
		n, err := strconv.ParseInt(text, 10, 64)
		*v = uint32(n)
		return err == nil && n >= math.MinInt32 && n <= math.MaxUint32
	case *float64:
		var ok bool
		*v, ok = xmltext.ParseFloat(text, 64)
		return ok
	case *mgl32.Vec3:
		return parseVector(text, v)
	}
	return err == nil
}

// parseVector reads "<x, y, z>". With decimal commas, only a comma and a space divide the numbers.
func parseVector(text string, v *mgl32.Vec3) bool {
	text = strings.Trim(text, "<>")
	axes := strings.Split(text, ",")
	if len(axes) != len(v) {
		axes = strings.Split(text, ", ")
	}
	if len(axes) != len(v) {
		return false
	}
	for i, axis := range axes {
		f, ok := xmltext.ParseFloat(strings.TrimSpace(axis), 32)
		if !ok {
			return false
		}
		v[i] = float32(f)
	}
	return true
}

// lenientID reads bad text as the zero id, as OpenSimulator does.
func lenientID(text string) uuid.UUID {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return uuid.Nil
	}
	return id
}
