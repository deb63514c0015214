package store_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region/store"
)

const mebibyte = 1 << 20

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func put(t *testing.T, blobs *store.Blobs, user uuid.UUID, contents ...[]byte) (stored []store.Blob) {
	writer := blobs.Writer(user)
	for _, content := range contents {
		stored = append(stored, must(writer.Put(bytes.NewReader(content))))
	}
	check(t, writer.Flush())
	return stored
}

func (f *fixture) expectBytes(want int) {
	f.t.Helper()
	var got int
	if f.sql("assets.db", `SELECT coalesce(sum(length(data)), 0) FROM chunks`, &got); got != want {
		f.t.Fatalf("%d bytes are stored, want %d", got, want)
	}
}

func TestBlobsOfEverySizeComeBack(t *testing.T) {
	temporary := new(store.Blobs)
	contents := [][]byte{noise(5), noise(mebibyte), {}, noise(mebibyte - 1), noise(8*mebibyte + 1), noise(7)}
	for i, blob := range put(t, temporary, regionID, contents...) {
		if got := must(io.ReadAll(temporary.Open(blob))); !bytes.Equal(got, contents[i]) {
			t.Errorf("%d bytes came back as %d others", len(contents[i]), len(got))
		}
	}
	check(t, temporary.Close())
}

func TestBlobsAreStoredOnceAndGoWithTheirLastUser(t *testing.T) {
	f, small, large := newFixture(t), noise(100), noise(mebibyte+1)
	put(t, f.Blobs(), regionID, small, large, small)
	put(t, f.Blobs(), otherID, large)
	f.expectBytes(len(small) + len(large))
	check(t, f.Blobs().Release(regionID))
	f.expectBytes(len(large))
	check(t, f.Blobs().Release(otherID))
	f.expectBytes(0)
}

func TestUnclaimedBlobsEndWithTheProcess(t *testing.T) {
	f := newFixture(t)
	blobs := put(t, f.Blobs(), store.TemporaryUser(), noise(10), noise(20))
	check(t, f.Blobs().Claim(regionID, blobs[:1]))
	f.reopen()
	must(io.ReadAll(f.Blobs().Open(blobs[0])))
	f.expectBytes(10)
}

func TestDamagedBlobIsNoticed(t *testing.T) {
	f := newFixture(t)
	blob := put(t, f.Blobs(), regionID, noise(10))[0]
	for _, damage := range []string{`UPDATE chunks SET data = zeroblob(10)`, `UPDATE chunks SET data = zeroblob(4)`, `DELETE FROM chunks`} {
		f.sql("assets.db", damage)
		reader := f.Blobs().Open(blob)
		for range 2 {
			_, err := io.ReadAll(reader)
			wantError(t, err, "missing or damaged")
		}
	}
}
