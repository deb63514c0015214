package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/heartland-sim/heartland/host/play"
)

// Table lines up rows, whose cells must have no tabs, and indents them.
func Table(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
	}
	_ = table.Flush() // a Builder takes everything
	lines := strings.Split(strings.TrimRight(text.String(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// Usage lists the verb's syntaxes and options.
func (v *Verb) Usage() string {
	var rows [][]string
	for i, syntax := range v.Syntaxes {
		words := []string{v.Verb}
		for at, text := range strings.Fields(syntax.Pattern) {
			if field := v.patterns[i][at].field; field == nil || field.Kind != play.Secret {
				words = append(words, strings.ReplaceAll(text, "...", ""))
			}
		}
		rows = append(rows, []string{strings.Join(words, " "), syntax.Summary})
	}
	for _, option := range v.options() {
		name := "  --" + option.Name
		if option.Kind != play.Flag {
			name += " <" + option.Name + ">"
		}
		rows = append(rows, []string{name, option.Help})
	}
	return Table(rows)
}

// Help describes the verb in full.
func (v *Verb) Help() string {
	var fields [][]string
	for _, field := range v.Fields {
		help := field.Help
		if len(field.Choices) > 0 {
			help = strings.TrimSpace(help + " One of " + strings.Join(field.Choices, ", ") + ".")
		}
		if help != "" && !field.Option {
			fields = append(fields, []string{"<" + field.Name + ">", help})
		}
	}
	return strings.TrimSpace(v.Summary + "\n" + v.Usage() + "\n" + Table(fields))
}

// List has a line for each verb.
func (all Verbs) List() string {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, []string{name, all[name].Summary})
	}
	return Table(rows)
}

// Like returns the verbs that a mistyped one may have meant.
func (all Verbs) Like(typed string) (verbs []string) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if len(typed) > 1 && (strings.HasPrefix(name, typed) || oneSlipApart(name, typed)) {
			verbs = append(verbs, name)
		}
	}
	return verbs
}

// oneSlipApart allows a letter added, left out or changed, or two swapped.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
