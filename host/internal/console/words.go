package console

import (
	"strings"
	"unicode"
)

// word is one word of a line, or the words between double quotes.
type word struct {
	text   string
	quoted bool
	// start and end are its place in the line, quotes included.
	start, end int
}

func (w word) is(plain string) bool { return !w.quoted && strings.EqualFold(w.text, plain) }

// split keeps a vector with spaces in one piece. A quote with no partner is an ordinary character.
func split(line string) (words []word) {
	for at := 0; ; {
		rest := strings.TrimLeftFunc(line[at:], unicode.IsSpace)
		if at = len(line) - len(rest); rest == "" {
			return words
		}
		next := word{start: at}
		if inner, _, closed := strings.Cut(rest[1:], `"`); rest[0] == '"' && closed {
			next.text, next.quoted, at = inner, true, at+len(inner)+2
		} else {
			next.text = rest[:bareLength(rest)]
			at += len(next.text)
		}
		next.end = at
		words = append(words, next)
	}
}

func bareLength(text string) int {
	if vector := spacedVector.FindString(text); vector != "" {
		return len(strings.TrimRightFunc(vector, unicode.IsSpace))
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return end
	}
	return len(text)
}

// FirstWord cuts a line into its verb, in lower case, and the rest.
func FirstWord(line string) (first, rest string) {
	line = strings.TrimSpace(line)
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		line, rest = line[:end], strings.TrimSpace(line[end:])
	}
	return strings.ToLower(line), rest
}

// Expand replaces a verb that is an alias, once, so that an alias may use its own name. The
// rest of the line takes the place of $*, or else follows.
func Expand(line string, aliases map[string]string) string {
	verb, rest := FirstWord(line)
	switch meaning, known := aliases[verb]; {
	case !known:
		return line
	case strings.Contains(meaning, "$*"):
		return strings.Replace(meaning, "$*", rest, 1)
	default:
		return meaning + " " + rest
	}
}
