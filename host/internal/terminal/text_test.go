package terminal_test

import (
	"testing"

	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func TestTextStaysText(t *testing.T) {
	for input, want := range map[string]string{
		`Café "日本" 😀 a\b`:    `Café "日本" 😀 a\b`,
		"a\tb\r\nc":          `a\tb\r\nc`,
		"\x1b[2J\u009b\x7f":  `\x1b[2J\u009b\x7f`,
		"bad\xff\u202eorder": `bad\xff\u202eorder`,
	} {
		if got := terminal.Text(input); got != want {
			t.Errorf("Text(%q) = %s, want %s", input, got, want)
		}
	}
	if got := terminal.JSON("{\n\"é\u009b\"}"); got != "{\n\"é\\u009b\"}" {
		t.Errorf("JSON = %s", got)
	}
	if got := terminal.Cell("a\\t\t"); got != `a\\t\t` {
		t.Errorf("Cell = %s", got)
	}
}
