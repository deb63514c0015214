package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"hash"
	"io"
	"sync"

	"github.com/google/uuid"
)

// A blob has no hash while its chunks are being written.
const blobSchema = `
CREATE TABLE blobs (number INTEGER PRIMARY KEY, hash BLOB UNIQUE);
CREATE TABLE chunks (blob INT NOT NULL, position INT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (blob, position));
CREATE TABLE users (region BLOB NOT NULL, hash BLOB NOT NULL, PRIMARY KEY (region, hash)) WITHOUT ROWID`

const (
	chunkSize = 1 << 20
	// A BlobWriter commits after this many bytes, or blobs.
	bytesPerCommit, blobsPerCommit = 8 << 20, 4096
)

// Blob names stored bytes by their content.
type Blob struct {
	Hash [sha256.Size]byte
	Size int64
}

// Blobs stores bytes once, however many regions use them. The zero value keeps them in a
// temporary file, which it makes on first use.
type Blobs struct {
	path  string
	mutex sync.Mutex
	db    *database
}

func (b *Blobs) database() (_ *database, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.db != nil {
		return b.db, nil
	}
	if b.db, err = openDatabase(b.path, blobSchema); err != nil {
		return nil, err
	}
	return b.db, b.db.transact(func(t *transaction) {
		t.deleteBlobs(`hash IS NULL`)
		t.release(`substr(region, 1, 8) = zeroblob(8)`)
	})
}

func (t *transaction) deleteBlobs(condition string, arguments ...any) {
	t.exec(`DELETE FROM chunks WHERE blob IN (SELECT number FROM blobs WHERE `+condition+`)`, arguments...)
	t.exec(`DELETE FROM blobs WHERE `+condition, arguments...)
}

// Close closes the database, if it was opened.
func (b *Blobs) Close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.db == nil {
		return nil
	}
	return b.db.close()
}

// Release drops a region's claims, and with them the bytes that no other region uses.
func (b *Blobs) Release(region uuid.UUID) error {
	db, err := b.database()
	if err != nil {
		return err
	}
	return db.transact(func(t *transaction) { t.release(`region = ?`, region[:]) })
}

func (t *transaction) release(condition string, arguments ...any) {
	var claimed bool
	if t.err == nil {
		t.err = t.tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM users WHERE `+condition+`)`, arguments...).Scan(&claimed)
	}
	if claimed {
		t.exec(`DELETE FROM users WHERE `+condition, arguments...)
		t.deleteBlobs(`hash IS NOT NULL AND hash NOT IN (SELECT hash FROM users)`)
	}
}

// TemporaryUser returns an id to use in place of a region's, whose claims end with the process.
func TemporaryUser() uuid.UUID {
	id := uuid.New()
	clear(id[:8])
	return id
}

// Claim notes that a region uses blobs which are stored already.
func (b *Blobs) Claim(region uuid.UUID, blobs []Blob) error {
	if len(blobs) == 0 {
		return nil
	}
	db, err := b.database()
	if err != nil {
		return err
	}
	return db.transact(func(t *transaction) {
		for _, blob := range blobs {
			t.claim(region, blob)
		}
	})
}

// BlobWriter adds bytes for one region, in few transactions and bounded memory. One
// goroutine at a time may use it.
type BlobWriter struct {
	blobs  *Blobs
	region uuid.UUID
	// small holds the blobs of one chunk that are not yet written; their bytes are in buffer.
	small  []Blob
	buffer bytes.Buffer
}

// Writer starts adding bytes for a region.
func (b *Blobs) Writer(region uuid.UUID) *BlobWriter { return &BlobWriter{blobs: b, region: region} }

// Put reads content to its end. The blob is stored once Flush has returned nil.
// After a failure the writer must not be used.
func (w *BlobWriter) Put(content io.Reader) (Blob, error) {
	start := w.buffer.Len()
	size, err := w.buffer.ReadFrom(io.LimitReader(content, chunkSize))
	if err != nil {
		return Blob{}, err
	}
	if size == chunkSize {
		defer w.buffer.Truncate(start)
		return w.putLarge(io.MultiReader(bytes.NewReader(w.buffer.Bytes()[start:]), content))
	}
	blob := Blob{sha256.Sum256(w.buffer.Bytes()[start:]), size}
	if w.small = append(w.small, blob); w.buffer.Len() >= bytesPerCommit || len(w.small) >= blobsPerCommit {
		err = w.Flush()
	}
	return blob, err
}

// Flush stores all that has been put.
func (w *BlobWriter) Flush() error {
	if len(w.small) == 0 {
		return nil
	}
	db, err := w.blobs.database()
	if err != nil {
		return err
	}
	defer func() { w.small = w.small[:0] }()
	return db.transact(func(t *transaction) {
		for _, blob := range w.small {
			if data := w.buffer.Next(int(blob.Size)); t.claim(w.region, blob) {
				t.putChunks(t.exec(`INSERT INTO blobs (hash) VALUES (?)`, blob.Hash[:]), 0, data)
			}
		}
	})
}

// claim notes that a region uses a blob, and reports whether the blob is new.
func (t *transaction) claim(region uuid.UUID, blob Blob) (isNew bool) {
	if t.exec(`INSERT OR IGNORE INTO users VALUES (?, ?)`, region[:], blob.Hash[:]); t.err == nil {
		t.err = t.tx.QueryRow(`SELECT count(*) = 0 FROM blobs WHERE hash = ?`, blob.Hash[:]).Scan(&isNew)
	}
	return isNew
}

func (t *transaction) putChunks(number, position int64, data []byte) {
	for start := 0; start < len(data); start += chunkSize {
		t.exec(`INSERT INTO chunks VALUES (?, ?, ?)`, number, position+int64(start), data[start:min(start+chunkSize, len(data))])
	}
}

func (w *BlobWriter) putLarge(content io.Reader) (blob Blob, err error) {
	db, err := w.blobs.database()
	var number int64
	if err == nil {
		err = db.transact(func(t *transaction) { number = t.exec(`INSERT INTO blobs (hash) VALUES (NULL)`) })
	}
	digest := sha256.New()
	var run bytes.Buffer
	for size := int64(bytesPerCommit); err == nil && size == bytesPerCommit; blob.Size += size {
		run.Reset()
		if size, err = run.ReadFrom(io.LimitReader(content, bytesPerCommit)); err == nil {
			digest.Write(run.Bytes())
			err = db.transact(func(t *transaction) { t.putChunks(number, blob.Size, run.Bytes()) })
		}
	}
	if err != nil {
		return Blob{}, err
	}
	digest.Sum(blob.Hash[:0])
	return blob, db.transact(func(t *transaction) {
		if t.claim(w.region, blob) {
			t.exec(`UPDATE blobs SET hash = ? WHERE number = ?`, blob.Hash[:], number)
		} else {
			t.deleteBlobs(`number = ?`, number)
		}
	})
}

// Open streams a blob. The last read fails if the bytes no longer match their hash.
func (b *Blobs) Open(blob Blob) io.Reader { return Fetch(blob, b.Chunk) }

// Chunk returns a blob's bytes from a position, which is 0 or where the chunk before ended. It
// returns none if the blob is not stored.
func (b *Blobs) Chunk(blob Blob, position int64) (chunk []byte, err error) {
	db, err := b.database()
	if err != nil {
		return nil, err
	}
	query := `SELECT data FROM chunks WHERE position = ? AND blob = (SELECT number FROM blobs WHERE hash = ?)`
	if err := db.db.QueryRow(query, position, blob.Hash[:]).Scan(&chunk); !errors.Is(err, sql.ErrNoRows) {
		return chunk, db.fault(err)
	}
	return nil, nil
}

// Fetch streams a blob whose chunks come from elsewhere, and checks it as Open does.
func Fetch(blob Blob, chunk func(blob Blob, position int64) ([]byte, error)) io.Reader {
	return &blobReader{fetch: chunk, blob: blob, hash: sha256.New()}
}

// ErrBlobDamaged says that a blob's bytes are missing, or do not match its hash.
var ErrBlobDamaged = errors.New("are missing or damaged")

type blobReader struct {
	fetch    func(Blob, int64) ([]byte, error)
	blob     Blob
	hash     hash.Hash
	position int64
	chunk    []byte
	// err is kept, or the read after a failed last one would pass for a clean end.
	err error
}

func (r *blobReader) Read(into []byte) (int, error) {
	if len(r.chunk) == 0 && r.err == nil {
		if r.position >= r.blob.Size {
			return 0, io.EOF
		}
		r.err = r.nextChunk()
	}
	if r.err != nil {
		return 0, r.err
	}
	count := copy(into, r.chunk)
	r.chunk = r.chunk[count:]
	return count, nil
}

func (r *blobReader) nextChunk() (err error) {
	if r.chunk, err = r.fetch(r.blob, r.position); err != nil {
		return err
	}
	r.position += int64(len(r.chunk))
	r.hash.Write(r.chunk)
	if len(r.chunk) == 0 || r.position >= r.blob.Size && !bytes.Equal(r.hash.Sum(nil), r.blob.Hash[:]) {
		return fmt.Errorf("the bytes with SHA-256 %x %w", r.blob.Hash, ErrBlobDamaged)
	}
	return nil
}
