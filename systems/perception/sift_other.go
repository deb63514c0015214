//go:build !amd64 || purego

package perception

func siftObjects(run []object, was, now *viewpoint) sightings {
	return siftObjectsPlainly(run, was, now)
}

func siftEyes(run []eye, was, now *outline) sightings { return siftEyesPlainly(run, was, now) }
