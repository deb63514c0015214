package objectxml

import (
	"bytes"
	"errors"
	"fmt"
)

// scanner walks XML in memory. The first failure sticks and moves pos to the end, so loops stop by
// themselves and callers need check only once.
type scanner struct {
	src []byte
	pos int
	err *Error
	// irregular is set on passing something that the value being read has no room for.
	irregular bool
	// sawPart is set when skip passes a SceneObjectPart.
	sawPart   bool
	unescaped []byte
}

// tag is a start tag. Its slices alias the source.
type tag struct {
	name, attributes []byte
	start            int
	selfClosed       bool
}

func (t *tag) is(name string) bool { return string(t.name) == name }

const mostAttributeBytes = 1 << 16

var errUnclosed = errors.New("the XML ends before the element does")

func (s *scanner) fail(in *tag, cause error) { s.failAt(s.pos, in, cause) }

func (s *scanner) failAt(pos int, in *tag, cause error) {
	if s.err == nil {
		before := s.src[:min(pos, len(s.src))]
		s.err = &Error{
			Element: string(in.name), Err: cause,
			Line: 1 + bytes.Count(before, []byte("\n")), Column: len(before) - bytes.LastIndexByte(before, '\n'),
		}
	}
	s.pos = len(s.src)
}

func (s *scanner) limit(in *tag, count, most int, unit string) {
	if count > most {
		s.fail(in, fmt.Errorf("%w: more than %d %s", ErrLimit, most, unit))
	}
}

func (s *scanner) at(text string) bool {
	return len(s.src)-s.pos >= len(text) && string(s.src[s.pos:s.pos+len(text)]) == text
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func (s *scanner) skipSpace() {
	for s.pos < len(s.src) && isSpace(s.src[s.pos]) {
		s.pos++
	}
}

// through moves past opening, then past the next closing, and returns what stood between.
func (s *scanner) through(in *tag, opening, closing string) []byte {
	rest := s.src[s.pos+len(opening):]
	n := bytes.Index(rest, []byte(closing))
	if n < 0 {
		s.fail(in, fmt.Errorf("the XML ends before the %s that closes this %s", closing, opening))
		return nil
	}
	s.pos += len(opening) + n + len(closing)
	return rest[:n]
}

// skipRemark moves past a comment or a processing instruction, if one is next.
func (s *scanner) skipRemark(in *tag) bool {
	switch {
	case s.at("<!--"):
		s.through(in, "<!--", "-->")
	case s.at("<?"):
		s.through(in, "<?", "?>")
	default:
		return false
	}
	return true
}

func (s *scanner) skipFiller(in *tag) {
	for s.skipSpace(); s.skipRemark(in); {
		s.skipSpace()
	}
}

// child reads the start tag of parent's next child into next. At parent's end it moves past the
// end tag and returns false.
func (s *scanner) child(parent, next *tag) bool {
	if parent.selfClosed {
		return false
	}
	s.skipFiller(parent)
	switch {
	case s.pos+1 >= len(s.src):
		s.fail(parent, errUnclosed)
	case s.src[s.pos] != '<' || s.at("<![CDATA["):
		s.fail(parent, fmt.Errorf("text %.20q stands where an element should", s.src[s.pos:]))
	case s.src[s.pos+1] == '/':
		s.endTag(parent)
	default:
		s.startTag(next)
		return s.err == nil
	}
	return false
}

var nameBytes = func() (table [256]bool) {
	for c := range table {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		table[c] = letter || c >= '0' && c <= ':' || c == '_' || c == '-' || c == '.' || c >= 0x80
	}
	return table
}()

func (s *scanner) name() []byte {
	src, end := s.src, s.pos
	for end < len(src) && nameBytes[src[end]] {
		end++
	}
	name := src[s.pos:end]
	s.pos = end
	return name
}

// startTag expects to stand at a '<'.
func (s *scanner) startTag(t *tag) {
	t.start, t.attributes, t.selfClosed = s.pos, nil, false
	s.pos++
	if t.name = s.name(); len(t.name) == 0 {
		s.failAt(t.start, t, fmt.Errorf("%.20q is not the start of an element", s.src[t.start:]))
		return
	}
	for first := s.pos; ; t.attributes = s.src[first:s.pos] {
		s.skipSpace()
		switch {
		case s.at(">"):
			s.pos++
			return
		case s.at("/>"):
			s.pos += 2
			t.selfClosed = true
			return
		}
		s.limit(t, len(t.attributes), mostAttributeBytes, "bytes of attributes")
		if name, _ := s.attribute(); name == nil {
			s.fail(t, errors.New("the start tag is malformed or cut short"))
			return
		}
	}
}

// attribute reads name="value" and returns the value with its quotes, or nils.
func (s *scanner) attribute() (name, quoted []byte) {
	name = s.name()
	if s.skipSpace(); len(name) == 0 || !s.at("=") {
		return nil, nil
	}
	s.pos++
	if s.skipSpace(); !s.at(`"`) && !s.at("'") {
		return nil, nil
	}
	n := bytes.IndexByte(s.src[s.pos+1:], s.src[s.pos])
	if n < 0 {
		return nil, nil
	}
	quoted = s.src[s.pos : s.pos+n+2]
	s.pos += len(quoted)
	return name, quoted
}

// endTag expects to stand at "</".
func (s *scanner) endTag(open *tag) {
	start := s.pos
	if end := start + 2 + len(open.name); end < len(s.src) && s.src[end] == '>' && bytes.Equal(s.src[start+2:end], open.name) {
		s.pos = end + 1
		return
	}
	s.pos += 2
	name := s.name()
	switch s.skipSpace(); {
	case s.pos == len(s.src):
		s.fail(open, errUnclosed)
	case !bytes.Equal(name, open.name) || !s.at(">"):
		s.failAt(start, open, fmt.Errorf("its end tag is %.40q", s.src[start:s.pos+1]))
	default:
		s.pos++
	}
}

// skip moves past an element's content and end tag, checking how it nests, and returns the content.
func (s *scanner) skip(open *tag) []byte { return s.skipNested(*open, 1) }

// skipNested takes a copy of the tag, which keeps the recursion off the heap.
func (s *scanner) skipNested(element tag, depth int) []byte {
	open := &element
	s.sawPart = s.sawPart || open.is(partElement)
	s.limit(open, depth, MaxDepth, "levels of nesting")
	if open.selfClosed {
		return nil
	}
	for start := s.pos; s.err == nil; {
		n := bytes.IndexByte(s.src[s.pos:], '<')
		if n < 0 {
			s.fail(open, errUnclosed)
			break
		}
		switch s.pos += n; {
		case s.at("</"):
			content := s.src[start:s.pos]
			s.endTag(open)
			return content
		case s.at("<![CDATA["):
			s.through(open, "<![CDATA[", "]]>")
		case !s.skipRemark(open):
			var inner tag
			s.startTag(&inner)
			s.skipNested(inner, depth+1)
		}
	}
	return nil
}
