package tgz

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkRoundTrip packs data three times, both ways, and lets the standard library read it.
func checkRoundTrip(t *testing.T, data []byte) {
	var packed bytes.Buffer
	member, piece := Member{Out: &packed}, new(Piece)
	for _, pack := range []func([]byte){piece.PackObjects, piece.Pack, piece.PackObjects} {
		if pack(data); member.Add(piece) != nil {
			t.Fatal("a buffer refused bytes")
		}
	}
	if err := member.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, bytes.Repeat(data, 3)) {
		t.Fatalf("%d bytes came back as %d: %v", 3*len(data), len(got), err)
	}
}

func TestEveryLengthAndDistanceSurvives(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(n int) []byte {
		data := make([]byte, n)
		_, _ = random.Read(data)
		return data
	}
	var data []byte
	for length := range 3 * maxMatch {
		repeated := noise(length)
		data = slices.Concat(data, repeated, noise(length*length%997), repeated)
	}
	for gap := windowSize - 102; gap < windowSize-97; gap++ {
		repeated := noise(100)
		data = slices.Concat(data, repeated, make([]byte, gap), repeated)
	}
	checkRoundTrip(t, data)
}

func TestCodesAreNeverTooLong(t *testing.T) {
	counts := []int{1, 1}
	for len(counts) < 30 {
		counts = append(counts, counts[len(counts)-1]+counts[len(counts)-2])
	}
	space := 0
	for _, c := range buildCodes(counts) {
		if c.length > longestCode {
			t.Fatalf("a code has %d bits", c.length)
		}
		space += 1 << (longestCode - c.length)
	}
	if space != 1<<longestCode {
		t.Errorf("the codes fill %d of %d", space, 1<<longestCode)
	}
}

func FuzzDeflate(f *testing.F) {
	f.Add([]byte("<X>1</X><Y>2</Y><Z>3</Z>"), uint16(300))
	f.Add([]byte{}, uint16(0))
	f.Add([]byte{7}, uint16(1))
	f.Fuzz(func(t *testing.T, data []byte, repeats uint16) {
		checkRoundTrip(t, bytes.Repeat(data, min(int(repeats), 1<<16/(len(data)+1)+1)))
	})
}
