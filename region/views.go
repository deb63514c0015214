package region

// views feeds those who look at the region.
type views struct{}

// publish runs in the publish phase, once behaviours and listeners have had their events.
func (*views) publish(*Region) {}
