package roam

import (
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/stage"
)

const kindRoster = "roster"

// Roster is the players whose sessions are at other hosts, as those last said.
type Roster struct {
	node *grid.Node
	// linger is how long the players of a silent host count as suspended.
	linger time.Duration

	mutex sync.Mutex
	lists map[uuid.UUID]list
}

type list struct {
	players map[uuid.UUID]stage.Presence
	heard   time.Time
}

// NewRoster listens until the host closes.
func NewRoster(finder *Finder, linger time.Duration) (*Roster, error) {
	const leastLinger = 10 * time.Second // more than the time between two announcements
	r := &Roster{node: finder.node, linger: max(linger, leastLinger), lists: map[uuid.UUID]list{}}
	return r, listen(r.node, kindRoster, func(host uuid.UUID, players []stage.Presence) {
		heard := list{map[uuid.UUID]stage.Presence{}, time.Now()}
		for _, p := range players {
			heard.players[p.Player] = p
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.lists[host] = heard
	})
}

// Announce tells the other hosts of this one's players. Call it about once a second.
func (r *Roster) Announce(players []stage.Presence) {
	if !r.node.Embedded() {
		broadcast(r.node, kindRoster, players)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	maps.DeleteFunc(r.lists, func(_ uuid.UUID, l list) bool { return time.Since(l.heard) > r.linger })
}

// Players lists them all.
func (r *Roster) Players() (all []stage.Presence) {
	directory := r.node.Directory()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for host, l := range r.lists {
		for _, p := range l.players {
			p.Away = p.Away || !directory.Host(host).Alive
			all = append(all, p)
		}
	}
	return all
}

// Has reports whether another host has a session of a player.
func (r *Roster) Has(player uuid.UUID) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, l := range r.lists {
		if _, listed := l.players[player]; listed {
			return true
		}
	}
	return false
}

// Alone reports whether there can be no other hosts.
func (r *Roster) Alone() bool { return r.node.Embedded() }

func (r *Roster) drop(host, player uuid.UUID) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.lists[host].players, player)
}
