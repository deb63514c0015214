package cli

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/relay"
	"github.com/heartland-sim/heartland/host/internal/socket"
	"github.com/heartland-sim/heartland/region"
)

const mostStreamRate = 10 << 10 // KiB a second

func streamService(run *runCommand) service {
	config, kibibytes := socket.Config{Avatars: new(socket.Avatars)}, 0
	flags := run.command.Flags()
	flags.StringArrayVar(&config.Origins, "allow-origin", nil, "let web pages from this `origin` open a WebSocket, as in https://*.example.org (may be repeated)")
	flags.IntVar(&kibibytes, "stream-rate", region.DefaultViewRate>>10, "the most `KiB` a second of the world that each client is sent")
	flags.DurationVar(&config.Patience, "stream-patience", socket.DefaultPatience, "drop a WebSocket client that falls this far behind")
	var server *socket.Server
	return service{
		check: func() error {
			for _, origin := range config.Origins {
				if _, err := path.Match(origin, ""); err != nil || origin == "" || origin[len(origin)-1] == '/' {
					return fmt.Errorf("--allow-origin takes an origin with no path, such as https://*.example.org, not %q", origin)
				}
			}
			if kibibytes < 1 || kibibytes > mostStreamRate {
				return fmt.Errorf("--stream-rate must be from 1 to %d", mostStreamRate)
			} else if config.Patience.Seconds() < 1 {
				return errors.New("--stream-patience must be at least 1s")
			}
			return nil
		},
		setUp: config.Avatars.SetUp,
		start: func(_ context.Context, h *hosting.Host) (err error) {
			if config.Views, err = relay.New(h, run.config.Grid.Lease); err == nil && run.people != nil {
				config.People, config.Rate, config.Metrics = run.people, kibibytes<<10, run.metrics.Registerer()
				server = socket.New(config)
				run.api.Connect = server
			}
			return err
		},
		stop: func() error {
			if server != nil {
				server.Close()
			}
			if config.Views != nil {
				config.Views.Close()
			}
			return nil
		},
	}
}
