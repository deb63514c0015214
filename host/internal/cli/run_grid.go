package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/host/internal/hosting"
)

const (
	mostReplicas  = 5
	shortestLease = 500 * time.Millisecond
)

func gridService(run *runCommand) service {
	config, flags := &run.config.Grid, run.command.Flags()
	flags.StringVar(&config.URL, "nats", "", "join the grid on these NATS servers (`URLs` with commas between; default: alone, on an embedded one)")
	flags.StringVar(&config.Credentials, "nats-creds", "", "log in to NATS with this .creds `file`")
	flags.StringVar(&config.CA, "nats-ca", "", "use TLS to NATS, and trust the authorities in this PEM `file`")
	flags.StringVar(&config.Certificate, "nats-cert", "", "show NATS the client certificate in this PEM `file`")
	flags.StringVar(&config.Key, "nats-key", "", "the key of --nats-cert, in a PEM `file`")
	flags.IntVar(&config.Replicas, "nats-replicas", 0, "copies of each new NATS bucket (default 3 on a cluster, else 1)")
	flags.StringVar(&config.Name, "host-name", "", "this host's `name` on the grid (default: the machine's)")
	flags.DurationVar(&config.Lease, "lease", grid.DefaultLease, "how long this host may be silent before others take it for down")
	flags.IntVar(&run.config.Capacity, "capacity", 0, "refuse arrivals that would take a region past this many `parts` (default: no limit)")
	return service{
		check: func() error {
			if run.config.Capacity < 0 {
				return errors.New("--capacity must not be negative")
			}
			return checkGrid(config)
		},
		start: func(_ context.Context, h *hosting.Host) error {
			run.api.Grid = hosting.Node(h)
			run.metrics.Registerer().MustRegister(hosting.Collectors(h)...)
			return nil
		},
	}
}

func checkGrid(c *grid.Config) error {
	switch {
	case c.URL == "" && (c.Credentials+c.CA+c.Certificate+c.Key != "" || c.Replicas != 0):
		return errors.New("the flags that start with --nats- need --nats")
	case (c.Certificate == "") != (c.Key == ""):
		return errors.New("--nats-cert and --nats-key go together")
	case c.Replicas < 0 || c.Replicas > mostReplicas:
		return fmt.Errorf("--nats-replicas must be from 1 to %d", mostReplicas)
	case c.Lease < shortestLease:
		return fmt.Errorf("--lease must be at least %s", shortestLease)
	case len(c.Name) > hosting.MaxNameBytes:
		return fmt.Errorf("--host-name has at most %d bytes", hosting.MaxNameBytes)
	}
	return nil
}
