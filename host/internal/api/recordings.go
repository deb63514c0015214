package api

// Recording is what the routes of this file use.
type Recording struct{}

func recordingRoutes() map[string]handler { return nil }
