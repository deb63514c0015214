package api

// Networking is what the routes of this file use.
type Networking struct{}

func gridRoutes() map[string]handler { return nil }
