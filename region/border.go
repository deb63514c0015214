package region

// border hands over what passes the region's edges.
type border struct{}

// cross runs at the end of the collision phase.
func (*border) cross(*Region) {}
