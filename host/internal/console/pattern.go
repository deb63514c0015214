// Package console reads command lines by the declarations of package play: it picks the best
// syntax, asks for what is missing, and writes the help.
package console

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/play"
)

// element is a plain word or a field of a pattern.
type element struct {
	word            string
	field           *play.Field
	optional, words bool
}

var (
	plainWord    = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	fieldPattern = regexp.MustCompile(`^(?:<([a-z_]+)(\.\.\.)?>|\[([a-z_]+)(\.\.\.)?\])$`)
)

// Verb is a command whose patterns have been checked.
type Verb struct {
	play.Command
	patterns [][]element
}

// Compile checks a declaration.
func Compile(command play.Command) (*Verb, error) {
	v := &Verb{Command: command}
	if !plainWord.MatchString(v.Verb) || len(v.Syntaxes) == 0 {
		return nil, fmt.Errorf("the command %q needs a verb of one word in lower case, and a syntax", v.Verb)
	}
	for _, syntax := range v.Syntaxes {
		pattern, err := v.compile(syntax)
		if err != nil {
			return nil, fmt.Errorf("the command %q: %w", strings.TrimSpace(v.Verb+" "+syntax.Pattern), err)
		}
		v.patterns = append(v.patterns, pattern)
	}
	return v, nil
}

func (v *Verb) compile(syntax play.Syntax) (pattern []element, err error) {
	if syntax.Run == nil {
		return nil, fmt.Errorf("it has no Run")
	}
	for _, text := range strings.Fields(syntax.Pattern) {
		parts := fieldPattern.FindStringSubmatch(text)
		if parts == nil && !plainWord.MatchString(text) {
			return nil, fmt.Errorf("%q is not a word in lower case, a <field> or an optional [field]", text)
		} else if parts == nil {
			pattern = append(pattern, element{word: text})
			continue
		}
		field := v.field(parts[1] + parts[3])
		if field.Option || field.Kind == play.Flag {
			return nil, fmt.Errorf("%q is an option, which stands in no pattern", field.Name)
		}
		if last := len(pattern) - 1; last >= 0 && pattern[last].words {
			return nil, fmt.Errorf("nothing says where %q ends and %q begins", pattern[last].field.Name, field.Name)
		}
		pattern = append(pattern, element{field: field, optional: parts[3] != "", words: parts[2]+parts[4] != ""})
	}
	return pattern, nil
}

func (v *Verb) field(name string) *play.Field {
	if at := slices.IndexFunc(v.Fields, func(f play.Field) bool { return f.Name == name }); at >= 0 {
		return &v.Fields[at]
	}
	return &play.Field{Name: name}
}

func (v *Verb) options() []play.Field {
	return slices.DeleteFunc(slices.Clone(v.Fields), func(f play.Field) bool { return !f.Option })
}

// Verbs is commands by verb.
type Verbs map[string]*Verb

// Add compiles commands, each of which replaces any of the same verb.
func (all Verbs) Add(commands ...play.Command) error {
	for _, command := range commands {
		verb, err := Compile(command)
		if err != nil {
			return err
		}
		all[verb.Verb] = verb
	}
	return nil
}
