package play

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/region"
)

// Command declares a verb. Parsing, prompts and help all come from the declaration.
type Command struct {
	// Verb is one word in lower case.
	Verb, Summary string
	// Role is the least that may use it, and Visitor if unset.
	Role Role
	// Platform says that it needs no avatar, and applies in every flavor. It runs on its
	// connection's goroutine. Any other command runs on the heartbeat of the avatar's region.
	Platform bool
	Syntaxes []Syntax
	// Fields describes those that the patterns name, and the options. One that is left out is text.
	Fields []Field
}

// Syntax is one way to use a verb.
type Syntax struct {
	// Pattern is what follows the verb, as in "<item...> to <player> [count]". A plain word must
	// be typed as it is, <name> is a field, and [name] one that may be left out. With three dots
	// a field takes all the words up to the next plain one.
	Pattern, Summary string
	// Check looks at the whole form, once each field is valid.
	Check func(Args) error
	// Writes has the answer wait until the changes are on the disk.
	Writes bool
	// Run does the work. Its error is shown to the person.
	Run func(*Call) error
}

// Kind is what a field holds.
type Kind uint8

// The kinds of field.
const (
	Text Kind = iota
	Number
	// Vector is written x,y,z or <x,y,z>.
	Vector
	// Flag is an option with no value.
	Flag
	// Secret is always asked for, with echo off, and never read from the command's line.
	Secret
)

// Field is an argument or an option.
type Field struct {
	Name, Help string
	Kind       Kind
	// Option says that it is written --name, anywhere on the line, and is in no pattern.
	Option bool
	// Prompt asks for it when it is missing or invalid, and is the name if unset.
	Prompt string
	// Choices, if set, is all that it may be, in any letter case.
	Choices []string
	// Min and Max bound a number, or each part of a vector, unless they are equal.
	Min, Max float64
	// Check may refuse a value that is of the right kind.
	Check func(value string) error
}

// Args holds the fields that were given, each of them valid. A flag's value is "true".
type Args map[string]string

// Has reports whether a field was given.
func (a Args) Has(name string) bool { return a[name] != "" }

// Number returns a field of that kind, or 0.
func (a Args) Number(name string) float64 {
	number, _ := strconv.ParseFloat(a[name], 64)
	return number
}

// Vector returns a field of that kind, or zeros.
func (a Args) Vector(name string) (v mgl32.Vec3) {
	for axis, text := range strings.SplitN(a[name], ",", len(v)) {
		number, _ := strconv.ParseFloat(text, 32)
		v[axis] = float32(number)
	}
	return v
}

// Call is one use of a command. It is valid during Run.
type Call struct {
	Args
	Context context.Context
	Actor   Actor
	// Avatar is the zero Object in a platform command.
	Avatar region.Object
	// Messages are sent once Run has succeeded.
	Messages []Message
	// Travel, if Run sets it, sends the avatar there afterwards, as teleport does.
	Travel *Journey
}

// Journey names where to go.
type Journey struct {
	// Region is the name of a region or an instance.
	Region string
	// Position is the region's landing point if unset.
	Position *mgl32.Vec3
}

// Reply tells the person who gave the command.
func (c *Call) Reply(format string, arguments ...any) {
	c.Send(Message{Topic: TopicReply, Context: Stdout, Text: fmt.Sprintf(format, arguments...)})
}

// Send posts a message, from the actor unless it names a sender.
func (c *Call) Send(m Message) {
	if m.From == "" {
		m.From, m.Sender = c.Actor.PlayerName, c.Actor.Player
	}
	c.Messages = append(c.Messages, m)
}
