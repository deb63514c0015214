package objectxml

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// text reads an element's character data and moves past its end tag. The result is valid until the
// next call. Line ends are kept as they are, as OpenSimulator keeps them.
func (s *scanner) text(open *tag) []byte {
	s.irregular = s.irregular || len(open.attributes) > 0
	if open.selfClosed {
		return nil
	}
	rest := s.src[s.pos:]
	if n := bytes.IndexByte(rest, '<'); n >= 0 && n+1 < len(rest) && rest[n+1] == '/' && bytes.IndexByte(rest[:n], '&') < 0 {
		s.pos += n
		s.endTag(open)
		return rest[:n]
	}
	return s.mixedText(open)
}

func (s *scanner) mixedText(open *tag) []byte {
	text := s.unescaped[:0]
	for s.err == nil {
		n := bytes.IndexAny(s.src[s.pos:], "<&")
		if n < 0 {
			s.fail(open, errUnclosed)
			break
		}
		text = append(text, s.src[s.pos:s.pos+n]...)
		switch s.pos += n; {
		case s.at("&"):
			text = utf8.AppendRune(text, s.reference(open))
		case s.at("</"):
			s.endTag(open)
			s.unescaped = text
			return text
		case s.at("<![CDATA["):
			text = append(text, s.through(open, "<![CDATA[", "]]>")...)
		case !s.skipRemark(open):
			var inner tag
			s.startTag(&inner)
			s.skip(&inner)
			s.irregular = true
		}
	}
	return nil
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// reference reads an entity or a character reference, control characters included.
func (s *scanner) reference(in *tag) rune {
	const longest = 16
	window := s.src[s.pos:min(len(s.src), s.pos+longest)]
	if name, _, closed := bytes.Cut(window[1:], []byte(";")); closed {
		if r, ok := referent(name); ok {
			s.pos += len(name) + 2
			return r
		}
	}
	s.fail(in, fmt.Errorf("%q is not a reference to a character; write & as &amp;", window))
	return 0
}

func referent(name []byte) (rune, bool) {
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	if !numeric {
		r, ok := entities[string(name)]
		return r, ok
	}
	base := 10
	if len(digits) > 0 && digits[0]|0x20 == 'x' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(string(digits), base, 21)
	return rune(code), err == nil && code <= utf8.MaxRune
}
