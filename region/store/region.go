package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// A row of contents is one namespace of one object. Its key is the object's key and then 16
// bits of the namespace's number, which keeps an object's rows together without an index.
const regionSchema = valuesSchema + `;
CREATE TABLE objects (key INTEGER PRIMARY KEY, id BLOB NOT NULL, unloaded INT NOT NULL, pose BLOB);
CREATE TABLE contents (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE namespaces (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE staged (first INTEGER PRIMARY KEY, last INT NOT NULL)`

const (
	namespaceBits = 16
	// bodyNumber is the namespace number of a linkset's parts.
	bodyNumber = 0
	// An import is staged in transactions of about this many parts.
	partsPerStage = 25_000
)

// MaxNamespaces is how many different namespaces one region can store.
const MaxNamespaces = 1<<namespaceBits - 1

// Region is one region's database and its writer.
type Region struct {
	db *database

	// mutex is held across a transaction, since numbers are given out inside it.
	mutex   sync.Mutex
	numbers map[string]int64

	writer writer
}

// Object is a stored object.
type Object struct {
	// Key is its number in this region, from 1.
	Key      int64
	Unloaded bool
	*linkset.Linkset
}

// Span is the keys from First to Last.
type Span struct{ First, Last int64 }

func openRegion(path string) (*Region, error) {
	db, err := openDatabase(path, regionSchema)
	if err != nil {
		return nil, err
	}
	r := &Region{db: db, numbers: map[string]int64{}}
	var number int64
	var name string
	var span Span
	var unfinished []Span
	err = errors.Join(
		db.each(`SELECT * FROM namespaces`, nil, []any{&number, &name}, func() error { r.numbers[name] = number; return nil }),
		db.each(`SELECT * FROM staged`, nil, []any{&span.First, &span.Last}, func() error { unfinished = append(unfinished, span); return nil }),
	)
	for _, span := range unfinished {
		err = errors.Join(err, r.Unstage(span))
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	r.writer.start(r)
	return r, nil
}

// Close writes what is waiting and closes the database.
func (r *Region) Close() error { return errors.Join(r.writer.stop(), r.db.close()) }

// Values returns the region's keyed values.
func (r *Region) Values() ([]Value, error) { return r.db.values() }

// Namespaces returns the number that each namespace is stored under, which never changes.
func (r *Region) Namespaces() map[string]int64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return maps.Clone(r.numbers)
}

// ReadAll returns every object in order of key. Call it while no import is being staged.
// An unloaded object has only its id, its pose and the one namespace named kept.
func (r *Region) ReadAll(kept string) ([]Object, error) {
	return r.read(Span{0, math.MaxInt64 >> namespaceBits}, func(name string) bool { return name == kept }, new(linkset.Decoder))
}

// Read returns whole objects, as of the last acknowledged batch. It leaves out keys that have none.
func (r *Region) Read(keys []int64) (objects []Object, err error) {
	var decoder linkset.Decoder
	for _, key := range keys {
		found, err := r.read(Span{key, key}, func(string) bool { return true }, &decoder)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// read is told which namespaces of an unloaded object are wanted; its parts go by the name "".
func (r *Region) read(span Span, wanted func(name string) bool, decoder *linkset.Decoder) (objects []Object, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	names := make([]string, len(r.numbers)+1)
	for name, number := range r.numbers {
		if number < 1 || number >= int64(len(names)) {
			return nil, r.db.fault(errors.New("the table of namespaces is damaged"))
		}
		names[number] = name
	}
	var (
		key      int64
		id       uuid.UUID
		unloaded bool
		data     sql.RawBytes
		poses    [][]byte
	)
	err = r.db.each(`SELECT * FROM objects WHERE key BETWEEN ? AND ?`, []any{span.First, span.Last}, []any{&key, &id, &unloaded, &data}, func() error {
		objects, poses = append(objects, Object{key, unloaded, &linkset.Linkset{ID: id}}), append(poses, slices.Clone(data))
		return nil
	})
	if err != nil {
		return nil, err
	}
	at := 0
	err = r.db.each(`SELECT * FROM contents WHERE key BETWEEN ? AND ?`, rowsOf(span), []any{&key, &data}, func() error {
		for at < len(objects) && objects[at].Key < key>>namespaceBits {
			at++
		}
		number := int(key & MaxNamespaces)
		if at == len(objects) || objects[at].Key != key>>namespaceBits || number >= len(names) {
			return fmt.Errorf("row %d belongs to no object or namespace", key)
		}
		switch o := &objects[at]; {
		case o.Unloaded && !wanted(names[number]):
		case number == bodyNumber: // an object's first row
			body, err := decoder.DecodeBody(data)
			if err != nil {
				return fmt.Errorf("object %s: %w", o.ID, err)
			}
			o.Linkset = body
		default:
			o.Namespaces = append(o.Namespaces, linkset.Namespace{Name: names[number], Data: string(data)})
		}
		return nil
	})
	for i := 0; i < len(objects) && err == nil; i++ {
		o := objects[i]
		slices.SortFunc(o.Namespaces, func(a, b linkset.Namespace) int { return strings.Compare(a.Name, b.Name) })
		if err = o.DecodePose(poses[i]); err != nil {
			err = r.db.fault(fmt.Errorf("object %s: %w", o.ID, err))
		}
	}
	return objects, err
}

func rowsOf(span Span) []any {
	return []any{span.First << namespaceBits, span.Last<<namespaceBits | MaxNamespaces}
}

// Stage writes the objects of an import, which have the keys of a span in order, in short
// transactions. They are thrown away at the next opening unless a [Batch] switches them on.
func (r *Region) Stage(ctx context.Context, span Span, objects []*linkset.Linkset) error {
	for at := 0; at < len(objects); {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := r.write(func(w *rowWriter) {
			w.exec(`INSERT OR IGNORE INTO staged VALUES (?, ?)`, span.First, span.Last)
			for parts := 0; at < len(objects) && parts < partsPerStage; at++ {
				l := objects[at]
				w.put(&Change{Key: span.First + int64(at), ID: l.ID, Pose: l.AppendPose(nil), Body: l, Namespaces: l.Namespaces})
				parts += len(l.Parts) + 2
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Unstage throws away an import that will not be switched on.
func (r *Region) Unstage(span Span) error {
	return r.write(func(w *rowWriter) {
		w.erase(span)
		w.exec(`DELETE FROM staged WHERE first = ?`, span.First)
	})
}

// rowWriter is a transaction on a region's objects.
type rowWriter struct {
	*transaction
	numbers map[string]int64
	buffer  []byte
}

func (r *Region) write(work func(*rowWriter)) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	known := int64(len(r.numbers))
	err := r.db.transact(func(t *transaction) { work(&rowWriter{transaction: t, numbers: r.numbers}) })
	if err != nil {
		maps.DeleteFunc(r.numbers, func(_ string, number int64) bool { return number > known })
	}
	return err
}

func (w *rowWriter) erase(span Span) {
	w.exec(`DELETE FROM objects WHERE key BETWEEN ? AND ?`, span.First, span.Last)
	w.exec(`DELETE FROM contents WHERE key BETWEEN ? AND ?`, rowsOf(span)...)
}

func (w *rowWriter) put(c *Change) {
	if c.Erase {
		w.erase(Span{c.Key, c.Key})
	}
	if c.ID == uuid.Nil {
		return
	}
	var pose any
	if c.Pose != nil {
		pose = c.Pose
	}
	w.exec(`INSERT INTO objects VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET unloaded = excluded.unloaded, pose = coalesce(excluded.pose, pose)`,
		c.Key, c.ID[:], c.Unloaded, pose)
	const putRow = `INSERT OR REPLACE INTO contents VALUES (?, ?)`
	if c.Body != nil {
		w.buffer = c.Body.AppendBody(w.buffer[:0])
		w.exec(putRow, c.Key<<namespaceBits|bodyNumber, w.buffer)
	}
	for _, namespace := range c.Namespaces {
		if row := c.Key<<namespaceBits | w.numberOf(namespace.Name); namespace.Data == "" {
			w.exec(`DELETE FROM contents WHERE key = ?`, row)
		} else {
			w.exec(putRow, row, []byte(namespace.Data))
		}
	}
}

func (w *rowWriter) numberOf(name string) int64 {
	if w.numbers[name] == 0 {
		if len(w.numbers) == MaxNamespaces && w.err == nil {
			w.err = fmt.Errorf("a region holds at most %d namespaces", MaxNamespaces)
		}
		w.numbers[name] = int64(len(w.numbers) + 1)
		w.exec(`INSERT INTO namespaces VALUES (?, ?)`, w.numbers[name], name)
	}
	return w.numbers[name]
}
