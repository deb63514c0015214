package oar

import (
	"context"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

// batchSize makes hand-overs between goroutines rare, and keeps the batches in the cache.
const batchSize = 1 << 20

// batch is a run of object files in one buffer.
type batch struct {
	text    []byte
	objects []object
	parsed  chan struct{}
}

type object struct {
	name   string
	region *Region
	// end is where the object's XML ends in the batch's text.
	end int

	linkset *linkset.Linkset
	// hasRider says that the object's file announces data in a rider.
	hasRider bool
	err      error
}

func (b *batch) reset() {
	clear(b.objects)
	b.text, b.objects = b.text[:0], b.objects[:0]
	if cap(b.text) > batchSize {
		b.text = nil
	}
}

func parseBatches(ctx context.Context, batches <-chan *batch) {
	parser := new(objectxml.Parser)
	for b := range batches {
		start := 0
		for i := 0; i < len(b.objects) && ctx.Err() == nil; i++ {
			o := &b.objects[i]
			if o.err = contain(func() (err error) {
				if o.linkset, err = parser.Parse(b.text[start:o.end]); err == nil {
					o.hasRider = takeRiderMark(o.linkset)
				}
				return err
			}); o.err != nil {
				parser = new(objectxml.Parser) // a panic may have left it in any state
			}
			start = o.end
		}
		b.parsed <- struct{}{}
	}
}
