package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/host/play"
)

var (
	errTooLong  = fmt.Errorf("a line is at most %d bytes, and that one was thrown away", link.MaxLineBytes)
	errEnded    = errors.New("that session has ended")
	errNoPlayer = errors.New("that needs a player: see 'players'")
)

func (c *connection) handle(ctx context.Context, input link.Input) error {
	switch {
	case input.TooLong:
		return errTooLong
	case input.Token != "":
		return c.logInByToken(ctx, input.Token)
	}
	return c.execute(ctx, typed(input.Line))
}

// typed makes a line safe to pass on to anyone, as one line.
func typed(line string) string {
	return terminal.Text(strings.ReplaceAll(strings.TrimPrefix(line, "\uFEFF"), "\t", " "))
}

// request is a command on its way down from a connection.
type request struct {
	*play.Call
	*connection
	// target is the session of the player that it is for, or else the user's, or nil before login.
	target *session
}

type requestKey struct{}

// platform makes a command's Run of a function that needs the connection.
func platform(run func(request) error) func(*play.Call) error {
	return func(call *play.Call) error { return run(call.Context.Value(requestKey{}).(request)) }
}

// forPlayer is platform for a command that needs a player.
func forPlayer(run func(request) error) func(*play.Call) error {
	return platform(func(r request) error {
		if r.Actor.PlayerName == "" {
			return errNoPlayer
		}
		return run(r)
	})
}

// address finds the session that a line is for. One that starts with @NAME is for that player.
func (c *connection) address(line string) (target *session, rest string, err error) {
	c.manager.mutex.Lock()
	defer c.manager.mutex.Unlock()
	first, rest := console.FirstWord(line)
	name, addressed := strings.CutPrefix(first, "@")
	if !addressed || c.root == nil {
		return cmp.Or(c.current, c.root), line, nil
	}
	for _, player := range c.playing() {
		if strings.EqualFold(player.actor.PlayerName, name) {
			return player, rest, nil
		}
	}
	return nil, "", fmt.Errorf("you have no player %.40q in the world: see 'players'", name)
}

func (c *connection) execute(ctx context.Context, line string) error {
	m := c.manager
	target, line, err := c.address(line)
	if err != nil {
		return err
	}
	r := request{&play.Call{}, c, target}
	if name, _ := console.FirstWord(line); target != nil {
		m.locked(func() {
			if r.Actor = target.actor; name != "alias" { // or a bad alias could not be undone
				line = console.Expand(line, target.preferences.Aliases)
			}
		})
	}
	name, rest := console.FirstWord(line)
	if name == "" {
		return nil
	}
	verb, err := r.find(ctx, name)
	if err != nil {
		return err
	}
	form, err := c.fill(ctx, verb, rest)
	if err != nil {
		return err
	}
	ended := false
	if r.Args = form.Args; target != nil {
		// Its role may have changed, or its session ended, during a prompt.
		m.locked(func() { r.Actor, ended = target.actor, target.state == done })
	}
	if ended {
		return errEnded
	} else if !r.may(verb) {
		return fmt.Errorf("%s is for the role %s", name, verb.Role)
	} else if !verb.Platform {
		return r.send(ctx, stage.Request{Step: stage.Run, Actor: r.Actor, Verb: name, Syntax: form.Syntax, Args: form.Args})
	}
	return r.runHere(ctx, verb.Syntaxes[form.Syntax])
}

// fill matches what follows a verb, and asks for the rest.
func (c *connection) fill(ctx context.Context, verb *console.Verb, rest string) (*console.Form, error) {
	form, err := verb.Match(rest)
	if err != nil {
		return nil, err
	}
	return form, post.Guard(c.manager.Logger, func() error {
		return form.Complete(func(q console.Question) (string, error) { return c.ask(ctx, q) })
	})
}

func (r request) may(verb *console.Verb) bool {
	return r.target == nil || r.Actor.Role.AtLeast(cmp.Or(verb.Role, play.Visitor))
}

// verbs returns the commands that apply to the request's target.
func (r request) verbs() console.Verbs {
	m := r.manager
	if r.target == nil {
		return m.loginVerbs
	}
	verbs := console.Verbs{}
	m.locked(func() {
		for _, name := range r.target.place.Verbs {
			if verb := m.Stage.Verbs()[name]; verb != nil { // the avatar's host may have other plug-ins
				verbs[name] = verb
			}
		}
	})
	maps.Copy(verbs, m.platformVerbs)
	maps.DeleteFunc(verbs, func(_ string, verb *console.Verb) bool { return !r.may(verb) })
	return verbs
}

func (r request) find(ctx context.Context, name string) (*console.Verb, error) {
	m := r.manager
	verbs, world := r.verbs(), m.Stage.Verbs()[name]
	if verbs[name] == nil && world != nil && r.Actor.PlayerName != "" { // it may have walked into another flavor
		if err := r.send(ctx, stage.Request{Step: stage.Locate, Actor: r.Actor}); err != nil {
			return nil, err
		}
		verbs = r.verbs()
	}
	switch known := cmp.Or(m.platformVerbs[name], world); {
	case verbs[name] != nil:
		return verbs[name], nil
	case known != nil && r.target == nil:
		return nil, errors.New("log in first, with 'login NAME' or 'register NAME'")
	case known != nil && !r.may(known):
		return nil, fmt.Errorf("%s is for the role %s", name, known.Role)
	case known != nil && r.Actor.PlayerName == "":
		return nil, errNoPlayer
	case known != nil:
		return nil, fmt.Errorf("%s does not apply here", name)
	}
	if like := verbs.Like(name); len(like) > 0 {
		return nil, fmt.Errorf("there is no such command: did you mean %s?", strings.Join(like, " or "))
	}
	// It is not repeated, since it may be a password that came out of turn.
	return nil, errors.New("there is no such command: try 'help'")
}

func (c *connection) ask(ctx context.Context, q console.Question) (string, error) {
	if c.scripted {
		return "", cmp.Or(q.Fault, fmt.Errorf("a login command lacks its %s", q.Field))
	}
	if q.Fault != nil {
		c.complain(q.Fault)
	}
	c.link.Write(link.Output{Prompt: &link.Prompt{Text: q.Prompt, Field: q.Field, Secret: q.Secret}})
	switch input, err := c.read(ctx); {
	case err != nil:
		return "", err
	case input.TooLong:
		return "", errTooLong
	case q.Secret:
		return input.Line, nil
	default:
		return typed(input.Line), nil
	}
}

// send takes a step on the stage for the target, and makes its avatar again if that has been deleted.
func (r request) send(ctx context.Context, step stage.Request) error {
	m := r.manager
	reply, err := m.step(ctx, step)
	if errors.Is(err, stage.ErrNoAvatar) && !r.Actor.Guest && m.Has(r.Actor.Player) {
		if reply, err = m.step(ctx, stage.Request{Step: stage.Enter, Actor: r.Actor}); err == nil {
			err = errors.New("your avatar was deleted, and a new one stands in your workroom")
		}
	}
	foreground := false
	m.locked(func() {
		if foreground = r.current == r.target; reply.Place.Region != "" {
			r.target.place = reply.Place
		}
	})
	for _, message := range reply.Messages {
		r.show(message, r.Actor, foreground)
	}
	return err
}

func (r request) runHere(ctx context.Context, syntax play.Syntax) error {
	r.Context = context.WithValue(ctx, requestKey{}, r)
	if err := post.Guard(r.manager.Logger, func() error { return syntax.Run(r.Call) }); err != nil {
		return err
	}
	if slices.ContainsFunc(r.Messages, func(m play.Message) bool { return m.To.Within != 0 }) {
		return errors.New("a platform command has no place to send a message from")
	}
	for _, message := range r.Messages {
		if message.To.IsReply() {
			r.show(message, r.Actor, true)
		} else {
			r.manager.Office.Send(message)
		}
	}
	if r.Travel == nil {
		return nil
	} else if r.Actor.PlayerName == "" {
		return errNoPlayer
	}
	return r.send(ctx, stage.Request{Step: stage.Enter, Actor: r.Actor, To: r.Travel})
}
