package api

// Profiling is what the routes of this file use.
type Profiling struct{}

func profileRoutes() map[string]handler { return nil }
