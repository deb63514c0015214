package console

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/host/play"
)

func verb(t testing.TB, fields []play.Field, patterns ...string) *Verb {
	t.Helper()
	command := play.Command{Verb: "do", Summary: "Do it.", Fields: fields}
	for _, pattern := range patterns {
		command.Syntaxes = append(command.Syntaxes, play.Syntax{Pattern: pattern, Run: func(*play.Call) error { return nil }})
	}
	v, err := Compile(command)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

var fields = []play.Field{
	{Name: "direction", Choices: []string{"north", "south"}}, {Name: "metres", Kind: play.Number, Min: 0.1, Max: 100},
	{Name: "position", Kind: play.Vector}, {Name: "run", Kind: play.Flag, Option: true}, {Name: "as", Option: true},
}

func TestTheBestSyntaxWins(t *testing.T) {
	v := verb(t, fields, "<direction> [metres]", "to <thing...>", "to <position>", "<item...> for <player>", "back")
	for line, want := range map[string]string{
		"NORTH":                      "0 map[direction:north]",
		"north 0.1 --run":            "0 map[direction:north metres:0.1 run:true]",
		"to the  old mill":           "1 map[thing:the  old mill]",
		"to old --as=me mill":        "1 map[as:me thing:old mill]",
		`to "1,2,3 Lane" --as "a b"`: "1 map[as:a b thing:1,2,3 Lane]",
		"to 1,2,3":                   "2 map[position:1,2,3]",
		"to <1, 2, -3.5>":            "2 map[position:1,2,-3.5]",
		"to 1, 2, 3":                 "2 map[position:1,2,3]",
		"tea for two for Ann":        "3 map[item:tea for two player:Ann]",
		`"to" for Ann`:               "3 map[item:to player:Ann]",
		`it's 5" wide for Ann`:       `3 map[item:it's 5" wide player:Ann]`,
		"back":                       "4 map[]",
	} {
		form, err := v.Match(line)
		if err != nil || len(form.gaps) > 0 {
			t.Errorf("%q: %v, %v", line, form, err)
		} else if got := fmt.Sprint(form.Syntax, " ", form.Args); got != want {
			t.Errorf("%q gives %s, want %s", line, got, want)
		}
	}
}

func TestUsageIsShownWhenNothingFits(t *testing.T) {
	v := verb(t, fields, "to <position>", "back")
	for _, line := range []string{"", "sideways", "back again", "back --fast"} {
		if _, err := v.Match(line); err == nil || !strings.Contains(err.Error(), "do to <position>") || !strings.Contains(err.Error(), "--as <as>") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestMissingAndInvalidFieldsAreAskedFor(t *testing.T) {
	secret := append([]play.Field{{Name: "word", Kind: play.Secret}}, fields...)
	for _, c := range []struct{ line, answers, asked, want string }{
		{"", "south|2| pass ", "Direction: |Metres: |Word: *", "map[direction:south metres:2 word: pass ]"},
		{"up by NaN", "north|101|7|x", "!Direction: |!Metres: |!Metres: |Word: *", "map[direction:north metres:7 word:x]"},
		{"north", "a|b|c", "Metres: |!Metres: |!Metres: ", `the metres must be a number, not "c"`},
		{"north", " ", "Metres: ", "cancelled"},
		{"north by 13", "x", "Word: *", "unlucky"},
	} {
		v := verb(t, secret, "<direction> by <metres> <word>")
		v.Syntaxes[0].Check = func(args play.Args) error {
			if args.Number("metres") == 13 {
				return errors.New("unlucky")
			}
			return nil
		}
		form, err := v.Match(c.line)
		if err != nil {
			t.Fatal(err)
		}
		var asked []string
		err = form.Complete(func(q Question) (string, error) {
			asked = append(asked, map[bool]string{true: "!"}[q.Fault != nil]+q.Prompt+map[bool]string{true: "*"}[q.Secret])
			return strings.Split(c.answers, "|")[len(asked)-1], nil
		})
		got := fmt.Sprint(form.Args)
		if err != nil {
			got = err.Error()
		}
		if got != c.want || strings.Join(asked, "|") != c.asked {
			t.Errorf("%q asked %q and gave %s", c.line, asked, got)
		}
	}
	if _, err := verb(t, secret, "<name> <word>").Match("ann hunter2"); err == nil || strings.Contains(err.Error(), "word") {
		t.Errorf("a secret on the line gives %v", err)
	}
}

func TestWrongDeclarationsAreRefused(t *testing.T) {
	run := func(*play.Call) error { return nil }
	for pattern, want := range map[string]string{"<a": "not a word", "<a...> <b>": "where", "<run>": "an option"} {
		_, err := Compile(play.Command{Verb: "do", Fields: fields, Syntaxes: []play.Syntax{{Pattern: pattern, Run: run}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}

func TestAliasesExpandOnce(t *testing.T) {
	aliases := map[string]string{"n": "go north", "hi": "say hello, $*!", "look": "look me"}
	for line, want := range map[string]string{"N 5": "go north 5", "hi Ann": "say hello, Ann!", "look": "look me ", "say n": "say n"} {
		if got := Expand(line, aliases); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func FuzzMatch(f *testing.F) {
	v := verb(f, fields, "<direction> [metres]", "to <position>", "<item...> for <player>")
	for _, seed := range []string{`a "b for" for <1, 2,3> --as`, `"" --run=`, "\xff\u00a0\"", "< 1,2,3 "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		form, err := v.Match(line)
		if err != nil {
			return
		}
		for name, value := range form.Args {
			if again, err := read(v.field(name), value); err != nil || again != value || value == "" {
				t.Errorf("%q gives %s the invalid value %q", line, name, value)
			}
		}
	})
}
