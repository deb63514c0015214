// Package session lets people in. It tracks connections, keeps the graph of sessions that they
// drive, sends commands down that graph and brings messages up.
package session

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/console"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
)

// Limits bounds connections and their time.
type Limits struct {
	Connections int
	// Idle ends a connection that sends nothing, and Linger a session that has no connection.
	Idle, Linger time.Duration
}

// DefaultLimits is what a host starts with.
var DefaultLimits = Limits{Connections: 4096, Idle: time.Hour, Linger: 2 * time.Minute}

// stepTimeout bounds the wait for a region or for the accounts.
const stepTimeout = 30 * time.Second

// Config is what a Manager works with.
type Config struct {
	Limits
	Accounts *account.Accounts
	Stage    *stage.Stage
	Office   *post.Office
	Rules    []play.Rules
	Logger   *slog.Logger
	// IsAdminToken knows the host's own token.
	IsAdminToken func(string) bool
	// Regions names those that anyone may go to.
	Regions func() []string
	// Elsewhere, if set, lists the players whose sessions are at other hosts.
	Elsewhere func() []stage.Presence
	// Now is time.Now if unset.
	Now func() time.Time
}

// Manager has the connections and sessions of one host.
type Manager struct {
	Config
	loginVerbs, platformVerbs console.Verbs
	serving                   sync.WaitGroup

	// mutex guards what follows, and every field of the sessions and of what a connection is bound to.
	mutex          sync.Mutex
	connections    map[*connection]bool
	users, players map[uuid.UUID]*session
	turns          map[uuid.UUID]*turn
	lastNumber     int
	closed         bool
}

// New checks the plug-ins' commands.
func New(config Config) (*Manager, error) {
	m := &Manager{
		Config: config, loginVerbs: console.Verbs{}, platformVerbs: console.Verbs{},
		connections: map[*connection]bool{}, users: map[uuid.UUID]*session{}, players: map[uuid.UUID]*session{}, turns: map[uuid.UUID]*turn{},
	}
	if m.Now == nil {
		m.Now = time.Now
	}
	err := cmp.Or(m.loginVerbs.Add(slices.Concat(loginCommands(), commonCommands())...),
		m.platformVerbs.Add(slices.Concat(commonCommands(), playerCommands(), preferenceCommands(), talkCommands(), adminCommands())...))
	for _, rules := range m.Rules {
		for _, command := range rules.Commands {
			if delete(m.platformVerbs, command.Verb); command.Platform {
				err = cmp.Or(err, m.platformVerbs.Add(command))
			}
		}
	}
	m.Accounts.OnChange(m.followAccount)
	return m, err
}

// turn is held for each change to one user's sessions that has to wait for something.
type turn struct {
	sync.Mutex
	wanted int
}

func (m *Manager) takeTurn(user uuid.UUID) (release func()) {
	if user == uuid.Nil { // the holders of the admin token share nothing
		return func() {}
	}
	m.mutex.Lock()
	t := cmp.Or(m.turns[user], &turn{})
	m.turns[user] = t
	t.wanted++
	m.mutex.Unlock()
	t.Lock()
	return func() {
		t.Unlock()
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if t.wanted--; t.wanted == 0 {
			delete(m.turns, user)
		}
	}
}

func (m *Manager) locked(action func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	action()
}

func (m *Manager) step(ctx context.Context, request stage.Request) (stage.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return m.Stage.Do(ctx, request)
}

// Expire ends the connections and sessions whose time is up. Call it about once a second.
func (m *Manager) Expire() {
	now := m.Now()
	due := func(root *session) bool { return root.state == suspended && now.Sub(root.since) >= m.Linger }
	var roots []*session
	m.locked(func() {
		for c := range m.connections {
			c.expire(now)
		}
		// It must not wait for the turn of a user who is busy, as with a slow region.
		roots = slices.DeleteFunc(slices.Collect(maps.Values(m.users)), func(root *session) bool { return !due(root) })
	})
	for _, root := range roots {
		m.endIf(root, func() bool { return due(root) })
	}
}

// Close ends every connection and session, and takes the avatars out of the world.
func (m *Manager) Close() {
	m.locked(func() {
		m.closed = true
		for c := range m.connections {
			c.link.Close("The host is stopping.")
		}
	})
	m.serving.Wait()
	var roots []*session
	m.locked(func() { roots = slices.Collect(maps.Values(m.users)) })
	for _, root := range roots {
		m.endIf(root, func() bool { return true })
	}
}

// Roster lists the players of this host's sessions, those still descending too.
func (m *Manager) Roster() (all []stage.Presence) {
	m.locked(func() {
		for id, s := range m.players {
			all = append(all, stage.Presence{Player: id, Name: s.actor.PlayerName, Region: s.place.Region, Away: s.state != running})
		}
	})
	for i := range all {
		all[i].Region = cmp.Or(m.Stage.RegionOf(all[i].Player), all[i].Region)
	}
	return all
}

func (m *Manager) everyone() []stage.Presence {
	if m.Elsewhere == nil {
		return m.Roster()
	}
	return append(m.Roster(), m.Elsewhere()...)
}

// Has reports whether a session of this host has a player.
func (m *Manager) Has(player uuid.UUID) (has bool) {
	m.locked(func() { has = m.players[player] != nil })
	return has
}

// Census counts connections and the sessions of users and of players.
func (m *Manager) Census() (connections, users, players int) {
	m.locked(func() { connections, users, players = len(m.connections), len(m.users), len(m.players) })
	return connections, users, players
}
