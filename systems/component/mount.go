package component

import "github.com/heartland-sim/heartland/ecs"

// Mount is the place of an attachment or a sitter in its carrier's frame.
type Mount struct {
	Carrier ecs.Entity
	Local
}
