package account

import (
	"regexp"
	"slices"
	"strings"
)

// Names are ASCII, which leaves few characters that look alike.
var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9._-]{0,30}[A-Za-z0-9]$`)

var (
	// commandWords mean something else where a command takes a name.
	commandWords = strings.Fields("me my self here there home all none new list switch you everyone nobody someone help quit login register")
	// officialWords would lend a person the host's voice, so their look-alikes are refused too.
	officialWords = strings.Fields("admin administrator root system server host heartland moderator operator staff console")
)

var (
	alikeLetters = strings.NewReplacer("0", "o", "1", "l", "i", "l", ".", "", "_", "", "-", "")
	alikePairs   = strings.NewReplacer("m", "rn", "w", "vv")
)

// skeleton is the same for names that a reader could take for one another.
func skeleton(name string) string {
	return alikePairs.Replace(alikeLetters.Replace(strings.ToLower(name)))
}

func checkSpelling(name string) error {
	if !validName.MatchString(name) {
		return errorf(ErrInvalid, "a name is one word of 2 to 32 characters: a letter (A to Z), then letters and digits, with . _ or - between them if you like")
	}
	official := func(word string) bool { return skeleton(word) == skeleton(name) }
	if slices.Contains(commandWords, strings.ToLower(name)) || slices.ContainsFunc(officialWords, official) {
		return errorf(ErrInvalid, "the name %s is reserved", name)
	}
	return nil
}
