package cli

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/post"
	"github.com/heartland-sim/heartland/host/internal/roam"
	"github.com/heartland-sim/heartland/host/internal/session"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/region"
)

// people is the sessions of a run, and the stage that their avatars are on.
type people struct {
	run      *runCommand
	config   session.Config
	sessions *session.Manager
	stop     func()
}

func peopleService(run *runCommand) service {
	p := &people{run: run, config: session.Config{Rules: run.extensions.Rules}, stop: func() {}}
	flags, limits, usual := run.command.Flags(), &p.config.Limits, session.DefaultLimits
	flags.IntVar(&limits.Connections, "max-connections", usual.Connections, "the most telnet and WebSocket connections at once")
	flags.DurationVar(&limits.Idle, "idle", usual.Idle, "close a connection that sends nothing for this long")
	flags.DurationVar(&limits.Linger, "linger", usual.Linger, "how long an avatar waits in the world for its dropped connection")
	return service{
		check: func() error {
			if limits.Connections < 1 || limits.Idle <= 0 || limits.Linger < 0 {
				return errors.New("--max-connections and --idle must be more than 0, and --linger at least 0")
			}
			return nil
		},
		prepare: func(context.Context) (err error) {
			p.config.Logger, p.config.Office = run.logger, post.NewOffice(p.config.Rules, run.logger)
			p.config.Stage, err = stage.New(p.config.Rules, p.config.Office, run.logger)
			return err
		},
		setUp:  func(s *region.Scene) error { p.config.Stage.SetUp(s); return nil },
		closed: func(r *region.Region) { p.config.Stage.Closed(r) },
		start:  p.start,
		stop:   func() error { p.stop(); return nil },
	}
}

func (p *people) start(ctx context.Context, h *hosting.Host) (err error) {
	p.config.Accounts = p.run.api.Accounts
	p.config.IsAdminToken = func(token string) bool {
		given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(p.run.token))
		return p.run.token != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
	}
	p.config.Regions = func() (names []string) {
		for _, listed := range p.run.api.Grid.Directory().Regions() {
			names = append(names, listed.Name)
		}
		return names
	}
	finder, err := roam.NewFinder(h)
	if err != nil {
		return err
	}
	if !p.run.api.Grid.Embedded() {
		p.run.api.Finder = finder
	}
	roster, err := roam.NewRoster(finder, p.config.Linger)
	if err != nil {
		return err
	}
	peers, err := roam.Join(finder, roster, p.config.Stage, p.config.Office)
	if p.config.Elsewhere = roster.Players; err != nil {
		return err
	}
	if p.sessions, err = session.New(p.config); err != nil {
		return err
	}
	if err := p.config.Stage.Start(h, peers, p.sessions.Has); err != nil {
		return err
	}
	p.run.people = p.sessions
	p.config.Stage.Sweep(ctx) // of the avatars that a crash left standing
	stopSweeping := every(time.Second, func(ctx context.Context) { p.sessions.Expire(); p.config.Stage.Sweep(ctx) })
	stopAnnouncing := every(time.Second, func(context.Context) { roster.Announce(p.sessions.Roster()) })
	p.stop = func() { stopSweeping(); p.sessions.Close(); stopAnnouncing(); roster.Announce(nil) }
	p.measure()
	return nil
}

func (p *people) measure() {
	gauge := func(name, help string, pick func(connections, users, players int) int) {
		p.run.metrics.Registerer().MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help},
			func() float64 { return float64(pick(p.sessions.Census())) }))
	}
	gauge("connections", "Open telnet and WebSocket connections.", func(connections, _, _ int) int { return connections })
	gauge("user_sessions", "Users with a running or suspended session.", func(_, users, _ int) int { return users })
	gauge("player_sessions", "Players and guests with a running or suspended session.", func(_, _, players int) int { return players })
}

// every repeats some work until it is stopped, which waits for it.
func every(interval time.Duration, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticker := time.NewTicker(interval); ; {
			select {
			case <-ticker.C:
				work(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { cancel(); <-done }
}
