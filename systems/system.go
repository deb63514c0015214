// Package systems holds what the systems of a heartbeat share: the tick they
// are given and the workers they split it over. The systems themselves are in
// the packages below; their tables are in package component.
package systems

import "github.com/heartland-sim/heartland/ecs"

// Tick is one beat's context. It is valid only during the call it is passed to.
type Tick struct {
	// Number counts beats from 1.
	Number uint64
	// Step is the simulated time of one beat, in seconds.
	Step float32
	// Workers runs a system's parallel work.
	Workers *Workers
	// Changes queues structural changes. They are applied when the system returns.
	Changes *ecs.Buffer
	// Timer is told of each lap. It may be nil.
	Timer func(stage string)
}

// Lap ends a stage of a system's work: the profile gives it the time since the system began,
// or since its last lap. A stage may come many times in a beat. Use a few fixed names, and do
// not call it from a job of the workers.
func (t *Tick) Lap(stage string) {
	if t.Timer != nil {
		t.Timer(stage)
	}
}

// System is one phase of the heartbeat.
type System interface {
	// Run does one beat's work and returns how many entities it visited.
	Run(tick *Tick) (entities int)
}
