package console

import (
	"cmp"
	"errors"
	"strings"

	"github.com/heartland-sim/heartland/host/play"
)

// maxTries is how often one field is asked for.
const maxTries = 3

// ErrCancelled is the result of an empty answer.
var ErrCancelled = errors.New("cancelled")

// Question asks for a field.
type Question struct {
	Field, Prompt string
	Secret        bool
	// Fault is what was wrong with the last value, if there was one.
	Fault error
}

// Complete asks for each field that is missing or invalid, and then runs the syntax's own check.
func (f *Form) Complete(ask func(Question) (string, error)) error {
	for _, gap := range f.gaps {
		value, err := fill(gap, ask)
		if err != nil {
			return err
		}
		f.Args[gap.field.Name] = value
	}
	if check := f.Verb.Syntaxes[f.Syntax].Check; check != nil {
		return check(f.Args)
	}
	return nil
}

func fill(g gap, ask func(Question) (string, error)) (string, error) {
	name := strings.ReplaceAll(g.field.Name, "_", " ")
	question := Question{
		Field: g.field.Name, Prompt: cmp.Or(g.field.Prompt, strings.ToUpper(name[:1])+name[1:]) + ": ",
		Secret: g.field.Kind == play.Secret, Fault: g.fault,
	}
	for range maxTries {
		answer, err := ask(question)
		if !question.Secret {
			answer = strings.TrimSpace(answer)
		}
		if err != nil || answer == "" {
			return "", cmp.Or(err, ErrCancelled)
		}
		if answer, question.Fault = read(g.field, answer); question.Fault == nil {
			return answer, nil
		}
	}
	return "", question.Fault
}
