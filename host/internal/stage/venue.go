package stage

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// venue is what the stage knows of a loaded region.
type venue struct {
	// players counts those in the world. The stage's mutex guards these three.
	players int
	// vacant says that the last sweep found nobody there.
	vacant bool
	// resting says that it has been paused for want of players.
	resting bool

	// These are of the last beat, and the heartbeat's own.
	busy     time.Duration
	dilation float64
}

// SetUp follows a region's players. Its listeners change nothing, so a replay does without them.
func (s *Stage) SetUp(scene *region.Scene) {
	r, v := scene.Region(), &venue{dilation: 1}
	s.mutex.Lock()
	s.regions[r] = v
	s.mutex.Unlock()
	scene.OnBeat(func(beat *region.Beat) { v.busy, v.dilation = beat.Duration, beat.Dilation })
	follow := func(event region.Event) {
		if players.Get(event.Object) != nil {
			s.note(event.Object, event.Kind != region.Unloaded && event.Object.Spawned())
		}
	}
	for _, kind := range []region.EventKind{region.Spawned, region.Despawned, region.Loaded, region.Unloaded} {
		scene.On(kind, follow)
	}
	scene.On(region.PropertyChanged, s.reportTrip)
}

// note records that an avatar is in the world of its region, or no longer.
func (s *Stage) note(avatar region.Object, spawned bool) {
	id, r := avatar.ID(), avatar.Scene().Region()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	was := s.spawned[id]
	if spawned == (was == r) {
		return
	}
	if v := s.regions[was]; v != nil {
		v.players--
	}
	if delete(s.spawned, id); !spawned {
		return
	}
	s.spawned[id] = r
	v := s.regions[r]
	if v.players++; v.resting {
		v.resting = false
		r.Resume()
	}
	if players.Get(avatar).Template != s.flavors.of(avatar.Scene()).Avatar {
		// It has come over a border, or been sent. If this is lost, its next command dresses it.
		_ = r.Submit(func(scene *region.Scene) { _ = dress(avatar, s.flavors.of(scene)) })
	}
}

// Closed forgets a region.
func (s *Stage) Closed(r *region.Region) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.regions, r)
	maps.DeleteFunc(s.spawned, func(_ uuid.UUID, in *region.Region) bool { return in == r })
}

func (s *Stage) regionOf(player uuid.UUID) *region.Region {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.spawned[player]
}

// RegionOf names the region of this host in whose world a player is, or is empty.
func (s *Stage) RegionOf(player uuid.UUID) string {
	if r := s.regionOf(player); r != nil {
		return r.Name()
	}
	return ""
}

// population counts a region's players but one.
func (s *Stage) population(r *region.Region, but uuid.UUID) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.spawned[but] == r {
		return s.regions[r].players - 1
	}
	return s.regions[r].players
}

// Sweep takes out of the world the avatars that no session has, as after a crash, and unloads
// the workrooms that the last sweep also found empty. One goroutine at a time may call it.
func (s *Stage) Sweep(ctx context.Context) {
	s.mutex.Lock()
	spawned := slices.Collect(maps.Keys(s.spawned))
	s.mutex.Unlock()
	s.work.forgetRested()
	before := s.unattended
	s.unattended = map[uuid.UUID]int{}
	for _, player := range slices.DeleteFunc(spawned, s.present) {
		const patience = 5 // for word of a session at another host
		if s.unattended[player] = before[player] + 1; s.unattended[player] <= patience && !s.peers.Alone() {
			continue
		}
		if err := s.leave(ctx, player); err != nil && ctx.Err() == nil {
			s.logger.Warn("an avatar with no session could not be unloaded", "player", player, "error", err)
		}
	}
	for _, r := range s.host.Loaded() {
		if _, private := WorkroomOwner(r.Name()); private {
			s.closeWorkroom(ctx, r)
		}
	}
}
