package objectxml

import (
	"bytes"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// span is one child element, with the space and comments before it. Spans follow one another
// without gaps.
type span struct {
	length int32
	// lead is the length of the space and comments.
	lead  int32
	field fieldID
	scope scope
	// irregular says that the element holds something that its value does not.
	irregular bool
}

// source is an element's content, divided into spans.
type source struct {
	text  []byte
	spans []span
}

// join returns the XML of all the elements that were read as one field.
func (s source) join(id fieldID, in scope) string {
	var joined []byte
	text := s.text
	for _, span := range s.spans {
		if span.field == id && span.scope == in {
			joined = append(joined, text[span.lead:span.length]...)
		}
		text = text[span.length:]
	}
	return string(xmltext.Repair(joined))
}

// mostFields is at least the length of every schema.
const mostFields = 160

// extra collects what the settled values leave out of src. Where settling changed any of them,
// asRead has the values from before; otherwise it is nil.
func (s *schema[T]) extra(src source, in scope, settled, asRead *T) linkset.Extra {
	var extra linkset.Extra
	var present, irregular [mostFields]bool
	unknown, regular := false, asRead == nil
	for _, span := range src.spans {
		if span.scope != in {
			continue
		}
		unknown = unknown || span.field == unknownElement
		if id := span.field; id >= 0 {
			irregular[id], present[id] = span.irregular || present[id], true
			regular = regular && !irregular[id]
		}
	}
	if unknown {
		extra.Elements = src.join(unknownElement, in)
	}
	if regular {
		return extra
	}
	now, before := writerFor(settled), writerFor(settled)
	for id := range s.fields {
		f := &s.fields[id]
		if f.scope() != in || f.traits&derived != 0 || f.traits&byMaterial != 0 && !present[id] {
			continue
		}
		now.buf, before.buf = now.buf[:0], before.buf[:0]
		s.writeField(&now, f, settled)
		if asRead != nil {
			s.writeField(&before, f, asRead)
		}
		if irregular[id] || asRead != nil && !bytes.Equal(now.buf, before.buf) {
			extra.Originals = append(extra.Originals,
				linkset.Original{Element: f.name, ReadAs: string(now.buf), XML: src.join(fieldID(id), in)})
		}
	}
	return extra
}

// addAttributes appends t's attributes to those in list. The first of a name stands.
func addAttributes(list string, t *tag) string {
	if len(t.attributes) == 0 || t.is(partElement) && string(t.attributes) == partNamespaces {
		return list
	}
	seen := map[string]bool{}
	if t.is(partElement) {
		seen["xmlns:xsi"], seen["xmlns:xsd"] = true, true // written with every part
	}
	var out strings.Builder
	for s := (scanner{src: append([]byte(list), xmltext.Repair(t.attributes)...)}); ; {
		s.skipSpace()
		name, quoted := s.attribute()
		if name == nil {
			return out.String()
		}
		// Old assets have this malformed prefix.
		for bytes.HasPrefix(name, []byte("xmlns:xmlns:")) {
			name = name[len("xmlns:"):]
		}
		if !seen[string(name)] {
			seen[string(name)] = true
			out.WriteString(" " + string(name) + "=" + string(quoted))
		}
	}
}
