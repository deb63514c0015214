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
			store, err := run.accountStore(ctx)
			if err == nil {
				run.api.Accounts = account.New(store, account.Options{})
			}
			return err
		},
		release: func() error {
			if run.api.Accounts == nil {
				return nil
			}
			return run.api.Accounts.Close()
		},
	}
}

// accountStore chooses the authority on accounts.
func (run *runCommand) accountStore(ctx context.Context) (account.Store, error) {
	return account.OpenSQLite(ctx, run.config.Data)
}
