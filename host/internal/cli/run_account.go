package cli

import (
	"context"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/hosting"
)

func accountService(run *runCommand) service {
	secure := newTLSFlags(run)
	return service{
		check:   secure.check,
		prepare: secure.prepare,
		// Not before, since only an open host has settled on its data folder and locked it.
		start: func(ctx context.Context, _ *hosting.Host) error {
			store, err := account.OpenSQLite(ctx, run.config.Data)
			if err != nil {
				return err
			} else if run.api.Grid.Embedded() {
				run.api.Accounts = account.New(store, account.Options{})
				return nil
			}
			shared := account.OpenShared(run.api.Grid, store, run.logger)
			run.api.Accounts = account.New(shared, account.Options{})
			shared.OnKey(run.api.Accounts.KeyChanged)
			return nil
		},
		release: func() error {
			if run.api.Accounts == nil {
				return nil
			}
			return run.api.Accounts.Close()
		},
	}
}
