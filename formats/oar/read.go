package oar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/heartland-sim/heartland/formats/terrain"
)

// Reading is a pipeline. One goroutine unpacks, which is the bottleneck, and does nothing else but
// gather object files into batches. Workers parse the batches. The caller's goroutine takes the
// steps in order and calls the handler. For any other entry the unpacker lends its stream to the
// caller's goroutine and waits. A fixed set of batches goes round, which bounds memory.

// mostWorkers is more than it takes to keep up with one unpacking goroutine.
const mostWorkers = 4

// step is one thing for the caller's goroutine to do: a batch if there is one, or else an entry.
type step struct {
	batch *batch
	place place
	body  io.Reader
}

type reader struct {
	*layout
	ctx     context.Context
	file    string
	src     source
	handler Handler

	steps    chan step
	unparsed chan *batch
	spare    chan *batch
	// returned tells the unpacker that the stream it lent is its own again.
	returned chan struct{}

	riders    riders
	inventory inventory
	names     regionNames

	parts    int64
	reported int64
}

func read(ctx context.Context, file string, src source, h Handler) (*Manifest, error) {
	r := &reader{file: file, src: src, handler: h}
	err := r.run(ctx)
	if f, ok := errors.AsType[*fault](err); ok {
		err = newError(file, f.entry, f.cause)
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}
	if err != nil {
		return nil, err
	}
	return r.manifest, nil
}

func (r *reader) run(ctx context.Context) error {
	if err := contain(func() (err error) {
		r.layout, err = findLayout(ctx, r.src, r.handler.Item != nil || r.handler.Folder != nil)
		return err
	}); err != nil {
		return err
	}
	if r.handler.Manifest != nil {
		if err := r.handler.Manifest(r.manifest); err != nil {
			return err
		}
	}

	var running sync.WaitGroup
	defer running.Wait()
	var stop context.CancelFunc
	r.ctx, stop = context.WithCancel(ctx)
	defer stop()

	workers := min(max(runtime.GOMAXPROCS(0)-1, 1), mostWorkers)
	batches := 2*workers + 4
	r.steps, r.unparsed, r.spare = make(chan step, batches+1), make(chan *batch, batches), make(chan *batch, batches)
	r.returned = make(chan struct{}, 1)
	for range batches {
		r.spare <- &batch{parsed: make(chan struct{}, 1)}
	}
	for range workers {
		running.Go(func() { parseBatches(r.ctx, r.unparsed) })
	}
	var unpackErr error
	running.Go(func() {
		defer close(r.steps)
		defer close(r.unparsed)
		unpackErr = contain((&unpacker{reader: r}).run)
	})

	for s := range r.steps {
		if err := r.take(s); err != nil {
			return err
		}
	}
	if unpackErr != nil {
		return unpackErr
	}
	return r.finish()
}

// finish delivers what had to wait for the last entry.
func (r *reader) finish() error {
	r.names.restore()
	if err := r.deliverWaiting(); err != nil {
		return err
	}
	if err := r.inventory.deliver(&r.handler); err != nil {
		return err
	}
	_, total := r.src.progress()
	r.report(total, total)
	return nil
}

// contain turns a panic into an error, so that a bug in a parser costs one read and not the process.
func contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &fault{cause: fmt.Errorf("internal error, please report it: %v", cause)}
		}
	}()
	return work()
}

func (r *reader) take(s step) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if done, total := r.src.progress(); done > r.reported {
		r.report(done, total)
	}
	if s.batch != nil {
		return r.deliverBatch(s.batch)
	}
	body := &loan{reader: r, entry: s.place.Name, from: s.body}
	err := r.deliverEntry(s.place, body)
	body.from = nil
	// The handler's own error is usually a report of the stream's.
	if body.fault != nil {
		return body.fault
	}
	if err == nil {
		r.returned <- struct{}{}
	}
	return err
}

func (r *reader) report(done, total int64) {
	if r.reported = done; r.handler.Progress != nil {
		r.handler.Progress(done, total)
	}
}

func (r *reader) deliverBatch(b *batch) error {
	<-b.parsed
	for _, object := range b.objects {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if err := r.deliverObject(object); err != nil {
			return err
		}
	}
	b.reset()
	r.spare <- b
	return nil
}

func (r *reader) deliverObject(o object) error {
	if o.err != nil {
		return r.badEntry(o.name, o.err)
	}
	r.parts += int64(len(o.linkset.Parts))
	if err := overLimit(r.parts, MaxParts, "parts"); err != nil {
		return &fault{o.name, err}
	}
	if !r.riders.join(o) {
		return nil
	}
	return r.handler.Linkset(o.region, o.linkset)
}

func (r *reader) badEntry(name string, cause error) error {
	if r.handler.BadEntry == nil {
		return &fault{name, cause}
	}
	return r.handler.BadEntry(newError(r.file, name, cause))
}

func (r *reader) deliverEntry(p place, body io.Reader) error {
	h := &r.handler
	if r.isInventory(p) {
		return r.gatherInventory(p, body)
	}
	switch p.folder {
	case ownFolder:
		if known, err := r.readOwnEntry(p, body); known {
			return err
		}
	case "landdata":
		return deliverParsed(r, p, body, MaxDocumentSize, ParseParcel, h.Parcel)
	case "settings":
		r.names.fromFile(p)
		return deliverParsed(r, p, body, MaxDocumentSize, ParseSettings, h.Settings)
	case "terrains":
		r.names.fromFile(p)
		sizeX, sizeY := p.Region.SizeX, p.Region.SizeY
		decode := func(data []byte) (*terrain.Heightmap, error) { return terrain.Decode(p.rest, data, sizeX, sizeY) }
		return deliverParsed(r, p, body, terrain.MaxFileSize, decode, h.Terrain)
	case "assets":
		if asset, ok := ParseAssetName(p.rest, p.Size); ok {
			if h.Asset == nil {
				return nil
			}
			return h.Asset(asset, body)
		}
	}
	if h.Other == nil {
		return nil
	}
	return h.Other(Entry{Name: p.local, Size: p.Size, Region: p.Region}, body)
}

func deliverParsed[T any](r *reader, p place, body io.Reader, limit int64,
	parse func([]byte) (T, error), receive func(*Region, T) error,
) error {
	if receive == nil {
		return nil
	}
	data, err := member{name: p.Name, size: p.Size, body: body}.readAll(limit)
	if err != nil {
		return err
	}
	var value T
	if err := contain(func() (err error) {
		value, err = parse(data)
		return err
	}); err != nil {
		return r.badEntry(p.Name, err)
	}
	return receive(p.Region, value)
}

// loan is an entry's stream while the handler has it.
type loan struct {
	reader *reader
	entry  string
	from   io.Reader
	fault  *fault
}

func (l *loan) Read(p []byte) (int, error) {
	if l.from == nil {
		return 0, errors.New("oar: an entry's stream was read after its handler returned")
	}
	n, err := l.from.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		l.fault = &fault{l.entry, explain(err)}
		err = newError(l.reader.file, l.entry, l.fault.cause)
	}
	return n, err
}
