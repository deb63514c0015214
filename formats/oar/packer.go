package oar

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/heartland-sim/heartland/formats/internal/ordered"
	"github.com/heartland-sim/heartland/formats/internal/spool"
	"github.com/heartland-sim/heartland/formats/internal/tgz"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/objectxml"
)

// A piece of work is about pieceSize bytes of tar. Its bounds depend only on the content, so the
// output is the same at any number of workers.
const (
	pieceSize = 4 << 20
	// partSize is roughly the XML of one part.
	partSize = 4500
)

// packer writes a gzipped tar, spelling objects and compressing in parallel.
type packer struct {
	member tgz.Member
	queue  *ordered.Queue[piece]
	riders int
}

// piece is some bytes of tar, followed by objects that have yet to be spelled.
type piece struct {
	tar       []byte
	folder    string
	linksets  []*linkset.Linkset
	weight    int
	riderName string

	packed tgz.Piece
	err    error
}

func newPacker(out io.Writer, workers int) *packer {
	p := &packer{member: tgz.Member{Out: out}}
	p.queue = ordered.New(workers, (*piece).pack, func(done *piece) error {
		if done.err != nil {
			return done.err
		}
		clear(done.linksets)
		done.tar, done.linksets, done.weight, done.riderName = done.tar[:0], done.linksets[:0], 0, ""
		return p.member.Add(&done.packed)
	})
	return p
}

// Write appends bytes of tar.
func (p *packer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if job := p.queue.Job(); len(job.linksets) == 0 && len(job.tar) < pieceSize {
			n := min(len(rest), pieceSize-len(job.tar))
			job.tar, rest = append(job.tar, rest[:n]...), rest[n:]
		} else if err := p.queue.Submit(); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (p *packer) stream(name string, size int64, content io.Reader) error {
	if err := overLimit(size, math.MaxInt32, "bytes"); err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	if _, err := p.Write(tgz.AppendHeader(nil, name, size)); err != nil {
		return err
	}
	if err := spool.CopyExactly(p, content, size); err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	_, err := p.Write(tgz.AppendPadding(nil, size))
	return err
}

func (p *packer) object(folder string, l *linkset.Linkset) error {
	if job := p.queue.Job(); len(job.tar)+job.weight >= pieceSize || len(job.linksets) > 0 && job.folder != folder {
		if err := p.queue.Submit(); err != nil {
			return err
		}
	}
	job := p.queue.Job()
	job.folder, job.linksets = folder, append(job.linksets, l)
	job.weight += max(len(l.Parts), 1) * partSize
	for _, namespace := range l.Namespaces {
		job.weight += len(namespace.Data)
	}
	if job.riderName == "" && needsRider(l) {
		p.riders++
		job.riderName = fmt.Sprintf("%s%s/%s%06d%s", folder, ownFolder, riderFolder, p.riders, riderSuffix)
	}
	return nil
}

func (p *packer) close() error {
	if _, err := p.Write(make([]byte, 2*tgz.BlockSize)); err != nil {
		return err
	}
	_ = p.queue.Submit() // Drain returns the same error
	if err := p.queue.Drain(); err != nil {
		return err
	}
	return p.member.Close()
}

func (p *piece) pack() {
	p.err = contain(func() error {
		others := len(p.tar)
		if err := p.spell(); err != nil {
			return err
		}
		if others < len(p.tar)/8 {
			p.packed.PackObjects(p.tar)
		} else {
			p.packed.Pack(p.tar)
		}
		return nil
	})
}

func (p *piece) spell() error {
	p.tar = slices.Grow(p.tar, p.weight+p.weight/4)
	if p.riderName != "" {
		if err := p.entry(p.riderName, p.appendRiders); err != nil {
			return err
		}
	}
	for _, l := range p.linksets {
		if !inWorld(l) {
			continue
		}
		if err := p.entry(p.folder+objectName(l), func(buf []byte) ([]byte, error) { return appendObject(buf, l) }); err != nil {
			return fmt.Errorf("object %s: %w", l.ID, err)
		}
	}
	return nil
}

func (p *piece) entry(name string, appendContent func([]byte) ([]byte, error)) (err error) {
	p.tar = tgz.AppendHeader(p.tar, name, 0)
	start := len(p.tar)
	if p.tar, err = appendContent(p.tar); err != nil {
		return err
	}
	size := int64(len(p.tar) - start)
	tgz.SetSize(p.tar[:start], size)
	p.tar = tgz.AppendPadding(p.tar, size)
	return overLimit(size, MaxObjectSize, "bytes")
}

func (p *piece) appendRiders(buf []byte) (_ []byte, err error) {
	for _, l := range p.linksets {
		if needsRider(l) && err == nil {
			buf, err = appendRider(buf, l)
		}
	}
	return buf, err
}

func appendObject(buf []byte, l *linkset.Linkset) ([]byte, error) {
	const end = "</SceneObjectGroup>"
	buf, err := objectxml.Append(buf, l)
	if err == nil && needsRider(l) {
		buf = append(buf[:len(buf)-len(end)], riderMark+end...)
	}
	return buf, err
}

func objectName(l *linkset.Linkset) string {
	var at [3]int64
	for axis, metres := range l.Position {
		if rounded := math.RoundToEven(float64(metres)); math.Abs(rounded) < 1e9 {
			at[axis] = int64(rounded)
		}
	}
	return fmt.Sprintf("objects/%s_%.3d-%.3d-%.3d__%s.xml", plainName(l.Name()), at[0], at[1], at[2], l.ID)
}
