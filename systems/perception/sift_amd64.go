//go:build !purego

package perception

import "golang.org/x/sys/cpu"

// The kernels read whole groups of eight, so they need the room that a run has in its block.
func fitsKernel[T any](run []T) bool {
	return cpu.X86.HasAVX2 && len(run) > 0 && (len(run)+7)&^7 <= cap(run)
}

func siftObjects(run []object, was, now *viewpoint) sightings {
	if !fitsKernel(run) {
		return siftObjectsPlainly(run, was, now)
	}
	before, after := siftObjectsAVX2(&run[0], len(run), was, now)
	return sightings{before & (1<<len(run) - 1), after & (1<<len(run) - 1)}
}

func siftEyes(run []eye, was, now *outline) sightings {
	if !fitsKernel(run) {
		return siftEyesPlainly(run, was, now)
	}
	before, after := siftEyesAVX2(&run[0], len(run), was, now)
	return sightings{before & (1<<len(run) - 1), after & (1<<len(run) - 1)}
}

//go:noescape
func siftObjectsAVX2(run *object, count int, was, now *viewpoint) (before, after uint32)

//go:noescape
func siftEyesAVX2(run *eye, count int, was, now *outline) (before, after uint32)
