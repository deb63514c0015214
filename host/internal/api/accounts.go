package api

import "github.com/heartland-sim/heartland/host/internal/account"

// Identity is what the routes of this file use.
type Identity struct{ Accounts *account.Accounts }

func accountRoutes() map[string]handler { return nil }
