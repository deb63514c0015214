package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// service is a part of a running host with flags or a life of its own. Every step may be left unset.
type service struct {
	// check refuses wrong flags.
	check func() error
	// prepare runs before the port opens and the regions load.
	prepare func(context.Context) error
	// setUp runs for each region as it opens, and closed once it has stopped.
	setUp  func(*region.Scene) error
	closed func(*region.Region)
	// start runs when the regions have loaded, before their first beat and the first request.
	start func(context.Context, *hosting.Host) error
	// stop runs before the host closes, and release after. Both run even if a start has failed or never came.
	stop, release func() error
}

// services take each step in order, and stop in reverse.
type services []service

// newServices also adds their flags.
func newServices(run *runCommand) services {
	return services{
		configService(run), profileService(run), recordService(run), gridService(run), accountService(run),
		peopleService(run), streamService(run), telnetService(run),
	}
}

func (all services) check() error {
	for _, s := range all {
		if s.check != nil {
			if err := s.check(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all services) prepare(ctx context.Context) error {
	for _, s := range all {
		if s.prepare != nil {
			if err := s.prepare(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all services) setUp(scene *region.Scene) error {
	for _, s := range all {
		if s.setUp != nil {
			if err := s.setUp(scene); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all services) closed(r *region.Region) {
	for _, s := range all {
		if s.closed != nil {
			s.closed(r)
		}
	}
}

func (all services) start(ctx context.Context, h *hosting.Host) error {
	for _, s := range all {
		if s.start != nil {
			if err := s.start(ctx, h); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all services) stop() (err error) {
	for _, s := range slices.Backward(all) {
		if s.stop != nil {
			err = errors.Join(err, s.stop())
		}
	}
	return err
}

func (all services) release() (err error) {
	for _, s := range slices.Backward(all) {
		if s.release != nil {
			err = errors.Join(err, s.release())
		}
	}
	return err
}
