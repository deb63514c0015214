package telnet

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const narrowest = 20

// wrap breaks lines between words to fit some columns, or not at all for 0, and keeps their
// indentation. A longer word is left to the terminal, so that an id can be copied whole.
func wrap(text string, columns int) string {
	if columns == 0 || len(text) <= columns {
		return text
	}
	columns = max(columns, narrowest)
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	for line := range strings.Lines(text) {
		rest, ends := strings.CutSuffix(line, "\n")
		indent := rest[:min(len(rest)-len(strings.TrimLeft(rest, " ")), columns/2)]
		for at := 0; rest != ""; {
			fromWord := strings.TrimLeft(rest, " ")
			word, _, _ := strings.Cut(fromWord, " ")
			gap, size := rest[:len(rest)-len(fromWord)], columnsOf(word)
			if rest = fromWord[len(word):]; at+len(gap)+size > columns && size == 0 {
				gap = ""
			} else if at > 0 && at+len(gap)+size > columns {
				out.WriteByte('\n')
				gap, at = indent, 0
			}
			out.WriteString(gap)
			out.WriteString(word)
			at += len(gap) + size
		}
		if ends {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// columnsOf counts nothing for ANSI colours and combining marks, and two for a wide character.
func columnsOf(word string) (columns int) {
	escaped := false
	for _, r := range word {
		switch {
		case escaped || r == '\x1b':
			escaped = r == '[' || r < '@'
		case r < unicode.MaxASCII:
			columns++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		default:
			if columns++; width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth {
				columns++
			}
		}
	}
	return columns
}
