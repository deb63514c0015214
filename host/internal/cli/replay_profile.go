package cli

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"io"
	"os"
	"runtime/pprof"
	"time"

	"github.com/heartland-sim/heartland/region"
)

// profileTime is how long a tick is repeated for, unless told otherwise.
const profileTime = 10 * time.Second

// beatLabel marks the samples of the tick itself, apart from those of going back to before it.
var beatLabel = pprof.Labels("replay", "tick")

type beatProfile struct {
	File   string  `json:"file"`
	Runs   int     `json:"runs"`
	MeanMs float64 `json:"mean_ms"`
}

// profileBeat repeats a replay's next beat under the CPU profiler, and returns its last run.
func profileBeat(ctx context.Context, replay *region.Replay, path string, runs int) (last region.ReplayedBeat, _ *beatProfile, err error) {
	file, err := os.Create(path)
	if err != nil {
		return last, nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	var raw bytes.Buffer
	if err := pprof.StartCPUProfile(&raw); err != nil {
		return last, nil, err
	}
	result, start, total := &beatProfile{File: path}, time.Now(), time.Duration(0)
	err = replay.Repeat(func(beat func()) {
		pprof.Do(ctx, beatLabel, func(context.Context) { beat() })
	}, func(beat region.ReplayedBeat) bool {
		last, result.Runs, total = beat, result.Runs+1, total+beat.Duration
		return ctx.Err() == nil && (result.Runs < runs || runs == 0 && time.Since(start) < profileTime)
	})
	if pprof.StopCPUProfile(); err != nil {
		return last, nil, err
	}
	result.MeanMs = float64(total.Microseconds()) / 1000 / float64(result.Runs)
	return last, result, keepLabelled(file, &raw)
}

// keepLabelled copies a profile of the runtime's without the samples that have no label.
func keepLabelled(out io.Writer, profile io.Reader) error {
	const sampleField, labelField = 2, 3 // in pprof's profile.proto
	unpacked, err := gzip.NewReader(profile)
	if err != nil {
		return err
	}
	message, err := io.ReadAll(unpacked)
	var kept []byte
	for len(message) > 0 {
		number, content, size := protoField(message)
		labelled := number != sampleField
		for !labelled && len(content) > 0 {
			inner, _, size := protoField(content)
			labelled, content = inner == labelField, content[size:]
		}
		if labelled {
			kept = append(kept, message[:size]...)
		}
		message = message[size:]
	}
	packed := gzip.NewWriter(out)
	_, unwritten := packed.Write(kept)
	return cmp.Or(err, unwritten, packed.Close())
}

// protoField reads the first field of a message that has only varints and fields with a length.
func protoField(message []byte) (number uint64, content []byte, size int) {
	const hasLength = 2
	key, keySize := binary.Uvarint(message)
	value, valueSize := binary.Uvarint(message[keySize:])
	if size = keySize + valueSize; key&7 == hasLength {
		return key >> 3, message[size:][:value], size + int(value)
	}
	return key >> 3, nil, size
}
