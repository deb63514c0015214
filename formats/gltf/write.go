package gltf

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// WriteTo builds the geometry and writes the scene as a .glb file. The same content, added in the
// same order, gives the same bytes. It fails, having written nothing, if the file would pass the
// format's limit of 4 GiB.
func (s *Scene) WriteTo(w io.Writer) (int64, error) {
	const version, fileHeaderSize, chunkHeaderSize = 2, 12, 8
	d := s.assemble()
	text, err := d.json()
	if err != nil {
		return 0, err
	}
	text = pad(text, ' ')
	total := fileHeaderSize + chunkHeaderSize + int64(len(text))
	if d.size > 0 {
		total += chunkHeaderSize + d.size
	}
	if total > math.MaxUint32 {
		return 0, fmt.Errorf("the scene needs %d MiB and a .glb file holds 4096: export less of it, or at lower detail", total>>20)
	}

	le := binary.LittleEndian
	pieces := [][]byte{
		le.AppendUint32(le.AppendUint32([]byte("glTF"), version), uint32(total)),
		append(le.AppendUint32(nil, uint32(len(text))), "JSON"...),
		text,
	}
	if d.size > 0 {
		pieces = append(pieces, append(le.AppendUint32(nil, uint32(d.size)), "BIN\x00"...))
	}
	counted := &countingWriter{w: w}
	out := bufio.NewWriterSize(counted, 1<<16)
	for _, piece := range append(pieces, d.blocks...) {
		if _, err := out.Write(piece); err != nil {
			return counted.written, err
		}
	}
	err = out.Flush()
	return counted.written, err
}

type countingWriter struct {
	w       io.Writer
	written int64
}

func (c *countingWriter) Write(data []byte) (int, error) {
	n, err := c.w.Write(data)
	c.written += int64(n)
	return n, err
}
