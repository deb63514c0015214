package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/play"
)

// Form is a syntax with what has been given of its fields.
type Form struct {
	Verb *Verb
	// Syntax is its index in the command.
	Syntax int
	Args   play.Args
	gaps   []gap
	// The words that matched: plain ones, values of a stated kind, and other text.
	plain, typed, texts int
	invalid             int
}

// gap is a field to ask for, and why what was given will not do.
type gap struct {
	field *play.Field
	fault error
}

// Match picks the syntax that best fits what follows the verb. Its error shows the usage.
func (v *Verb) Match(rest string) (*Form, error) {
	options := &Form{Args: play.Args{}}
	words, err := v.takeOptions(split(rest), options)
	if err != nil {
		return nil, err
	}
	var best *Form
	for i, pattern := range v.patterns {
		form := &Form{Verb: v, Syntax: i, Args: play.Args{}}
		if form.fit(pattern, words, rest) && (best == nil || slices.Compare(form.score(), best.score()) > 0) {
			best = form
		}
	}
	if best == nil {
		return nil, fmt.Errorf("usage:\n%s", v.Usage())
	}
	for name, value := range options.Args {
		best.Args[name] = value
	}
	best.gaps = append(options.gaps, best.gaps...)
	return best, nil
}

func (f *Form) score() []int { return []int{f.plain, -f.invalid, -len(f.gaps), f.typed, f.texts} }

// takeOptions leaves the words of a verb with no options alone, so that anything can be said.
func (v *Verb) takeOptions(words []word, into *Form) (others []word, err error) {
	options := v.options()
	for i := 0; i < len(words); i++ {
		name, isOption := strings.CutPrefix(words[i].text, "--")
		if !isOption || words[i].quoted || len(options) == 0 {
			others = append(others, words[i])
			continue
		}
		name, value, joined := strings.Cut(name, "=")
		at := slices.IndexFunc(options, func(f play.Field) bool { return strings.EqualFold(f.Name, name) })
		switch {
		case at < 0:
			return nil, fmt.Errorf("there is no option --%.40s; usage:\n%s", name, v.Usage())
		case options[at].Kind == play.Flag && joined:
			return nil, fmt.Errorf("--%s takes no value", options[at].Name)
		case options[at].Kind == play.Flag:
			value = "true"
		case !joined && i+1 < len(words):
			i++
			value = words[i].text
		}
		into.give(&options[at], value)
	}
	return others, nil
}

func (f *Form) give(field *play.Field, text string) {
	if text == "" {
		f.gaps = append(f.gaps, gap{field: field})
		return
	}
	value, err := read(field, text)
	switch {
	case err != nil:
		f.gaps, f.invalid = append(f.gaps, gap{field, err}), f.invalid+1
		return
	case field.Kind != play.Text || len(field.Choices) > 0:
		f.typed++
	default:
		f.texts++
	}
	f.Args[field.Name] = value
}

// fit reports whether the words can be read by a pattern. They may stop short once a field has come.
func (f *Form) fit(pattern []element, words []word, line string) bool {
	begun := false
	for i, e := range pattern {
		switch {
		case e.field == nil && len(words) > 0 && words[0].is(e.word):
			f.plain, words = f.plain+1, words[1:]
		case e.field == nil && (len(words) > 0 || !begun):
			return false
		case e.field == nil, e.optional && len(words) == 0:
		case e.field.Kind == play.Secret || len(words) == 0:
			f.give(e.field, "")
		default:
			count := extent(pattern[i:], words)
			f.give(e.field, joined(words[:count], line))
			words = words[count:]
		}
		begun = begun || e.field != nil
	}
	return len(words) == 0
}

// extent is how many words the pattern's first field takes: for one of several, up to the last use of the next plain word.
func extent(pattern []element, words []word) int {
	if !pattern[0].words {
		return 1
	}
	for at := len(words) - 1; at > 0 && len(pattern) > 1; at-- {
		if words[at].is(pattern[1].word) {
			return at
		}
	}
	return len(words)
}

// joined returns words as they were typed, unless an option stood between them.
func joined(words []word, line string) string {
	if len(words) == 1 {
		return words[0].text
	}
	var text strings.Builder
	for i, w := range words {
		if i > 0 {
			between := line[words[i-1].end:w.start]
			if strings.TrimSpace(between) != "" {
				between = " "
			}
			text.WriteString(between)
		}
		text.WriteString(line[w.start:w.end])
	}
	return text.String()
}
