package oar

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
)

// controlReference matches the references to control characters that OpenSimulator writes and
// encoding/xml refuses.
var controlReference = regexp.MustCompile(`&#(x0*([0-8bcefBCEF]|1[0-9a-fA-F])|0*([0-8]|1[124-9]|2[0-9]|3[01]));|[\x00-\x08\x0b\x0c\x0e-\x1f]`)

// unmarshal decodes one of the small documents. Control characters become U+FFFD in the decoded
// values; the documents' Raw fields keep them.
func unmarshal(data []byte, into any) error {
	text, err := xmltext.ToUTF8(data)
	if err != nil {
		return err
	}
	text = controlReference.ReplaceAllLiteral(xmltext.Repair(text), []byte("\ufffd"))
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The files declare UTF-16 and hold UTF-8.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	err = decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return errors.New("there is no XML in it")
	}
	return err
}

// section is an element whose children each hold one value.
type section struct {
	Values []struct {
		XMLName xml.Name
		Text    string `xml:",chardata"`
	} `xml:",any"`
}

// assign parses each child into the pointer that targets has under its name.
func (s *section) assign(targets map[string]any) error {
	for _, value := range s.Values {
		if target, known := targets[value.XMLName.Local]; known && !parseValue(value.Text, target) {
			return fmt.Errorf("<%s>: cannot read the value %.40q", value.XMLName.Local, value.Text)
		}
	}
	return nil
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
	case *[]string:
		*v = append(*v, text)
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
