package api

// memberRoutes is all that builders and visitors may use.
var memberRoutes = []string{"POST /logout", "GET /me", "GET /regions"}
