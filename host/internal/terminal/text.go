// Package terminal writes to a person's screen: safe text, progress and a status line.
package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text makes untrusted text safe for one line of a terminal. Control characters, marks
// that reorder text and invalid bytes become escapes such as \x1b; all else is unchanged.
func Text(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unsafe(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Lines is Text for a message of several lines.
func Lines(s string) string {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(s, "\t", "  ")), "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, "\n")
}

// JSON escapes the unsafe characters that encoding/json leaves raw in a document's strings.
func JSON(document string) string {
	var out strings.Builder
	out.Grow(len(document))
	for _, r := range document {
		if r > '~' && unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Cell is Text for tab-separated values. It doubles backslashes, so it can be undone.
func Cell(s string) string { return Text(strings.ReplaceAll(s, `\`, `\\`)) }

func unsafe(r rune) bool {
	return r < ' ' || r > '~' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
