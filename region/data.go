package region

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region/store"
)

// The spaces of a region's stored values.
const (
	ownSpace    = "region"
	countersKey = "counters"
	// dataPrefix comes before the namespace of keyed data.
	dataPrefix = "data/"
)

// MaxDataKeyBytes is the length of the longest key of keyed data.
const MaxDataKeyBytes = 256

type dataKey struct{ namespace, key string }

// SetData stores a value that belongs to the region and to no object. Nil removes it.
func (s *Scene) SetData(namespace, key string, value any) error {
	r := s.owner()
	if err := checkName("namespace", namespace); err != nil {
		return property.At("namespace", err)
	}
	if key == "" || len(key) > MaxDataKeyBytes || !utf8.ValidString(key) {
		return property.Errorf("key", "must be from 1 to %d bytes of UTF-8", MaxDataKeyBytes)
	}
	plain, err := property.MarshalLasting(value)
	if err == nil {
		err = checkSize(property.Map{"value": plain})
	}
	if err != nil {
		return property.At("value", err)
	}
	if s.recorded() {
		defer s.note("SetData", namespace, key, plain)()
	}
	at := dataKey{namespace, key}
	if r.data[at] = property.Encode(property.Map{"value": plain}); plain == nil {
		delete(r.data, at)
	}
	r.saver.putValue(dataPrefix+namespace, key, r.data[at])
	return nil
}

// Data reads a value of [Scene.SetData] into what a pointer points to, which may be an any.
func (s *Scene) Data(namespace, key string, pointer any) error {
	encoded, known := s.owner().data[dataKey{namespace, key}]
	if !known {
		return failure(ErrNotFound, "there is no data under %.80q in the namespace %.80q", key, namespace)
	}
	wrapped, err := property.Decode(encoded)
	if err != nil {
		return err
	}
	return property.UnmarshalLenient(wrapped["value"], pointer)
}

// DataKeys lists the keys of a namespace's data, in order.
func (s *Scene) DataKeys(namespace string) (keys []string) {
	for at := range s.owner().data {
		if at.namespace == namespace {
			keys = append(keys, at.key)
		}
	}
	slices.Sort(keys)
	return keys
}

// counters is what a region carries across restarts.
type counters struct {
	Clock   time.Duration
	LastKey int64
	// Starts varies the random source, so that no id is given out twice.
	Starts uint64
}

func (r *Region) encodeCounters() string {
	return encodeStruct(counters{r.clock, r.directory.lastKey, r.starts})
}

// encodeStruct is for the region's own structs, which hold nothing that could fail.
func encodeStruct(value any) string {
	values, _ := marshalMap(property.Marshal, value)
	return property.Encode(values)
}

func decodeStruct(data string, pointer any) error {
	values, err := property.Decode(data)
	if err != nil {
		return err
	}
	return property.UnmarshalLenient(values, pointer)
}

func (r *Region) readStore() (values []store.Value, objects []store.Object, err error) {
	if db := r.config.Store; db != nil {
		if values, err = db.Values(); err == nil {
			objects, err = db.ReadAll(headerName)
		}
	}
	return values, objects, err
}

func (r *Region) restoreValues(values []store.Value) error {
	var saved counters
	r.border.init()
	for _, v := range values {
		if err := r.border.restore(v); err != nil {
			return err
		}
		if namespace, isData := strings.CutPrefix(v.Space, dataPrefix); isData {
			r.data[dataKey{namespace, v.Key}] = v.Data
		} else if v.Space == ownSpace && v.Key == countersKey {
			if err := decodeStruct(v.Data, &saved); err != nil {
				return fmt.Errorf("its stored counters: %w", err)
			}
		}
	}
	r.clock, r.saver.lastFlush, r.directory.lastKey, r.starts = saved.Clock, saved.Clock, saved.LastKey, saved.Starts+1
	r.source.Seed(r.config.Seed, binary.LittleEndian.Uint64(r.config.ID[8:])+r.starts)
	r.random = rand.New(&r.source)
	r.saver.putValue(ownSpace, countersKey, r.encodeCounters())
	return r.estate.restore(r, values)
}
