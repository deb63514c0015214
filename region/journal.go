package region

// journal writes down what reaches the region from outside.
type journal struct{}

func (*journal) beginBeat(*Region) {}

// endBeat runs once the beat has been reported.
func (*journal) endBeat(*Region) {}
