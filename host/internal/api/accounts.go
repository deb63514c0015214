package api

// Identity is what the routes of this file use.
type Identity struct{}

func accountRoutes() map[string]handler { return nil }
