package oar

// What object XML cannot hold rides in heartland/objects/, which OpenSimulator ignores. A rider has
// the namespaces of objects in objects/, and the whole of objects that are not in the world.
//
// An object with data in a rider carries a mark, so a reader holds back only those that it meets
// before their rider. The XML alone decides what is in the world: data whose object is gone is
// dropped, and an object whose data is gone is read without it.

import (
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

const (
	ownFolder   = "heartland"
	riderFolder = "objects/"
	riderSuffix = ".bin"
	riderMark   = "<HeartlandRider />"
)

// A rider is a run of records: one of these bytes, a length and a linkset's binary encoding.
const (
	riderData  = 'D'
	riderWhole = 'W'
)

var anyRiderMark = regexp.MustCompile(`<HeartlandRider\s*(/>|>\s*</HeartlandRider\s*>)`)

// markOnly is the usual cold record of a marked object.
var markOnly = (&linkset.GroupDetails{Extra: linkset.Extra{Elements: riderMark}}).Record()

func takeRiderMark(l *linkset.Linkset) bool {
	if l.Cold == markOnly {
		l.Cold = ""
		return true
	}
	if !strings.Contains(string(l.Cold), "<HeartlandRider") {
		return false
	}
	details, _ := l.Details() // the parser has just made the record
	marked := anyRiderMark.MatchString(details.Extra.Elements)
	details.Extra.Elements = anyRiderMark.ReplaceAllLiteralString(details.Extra.Elements, "")
	l.Cold = details.Record()
	return marked
}

func inWorld(l *linkset.Linkset) bool { return !l.Despawned && len(l.Parts) > 0 }

func needsRider(l *linkset.Linkset) bool {
	return !inWorld(l) || len(l.Namespaces) > 0 || l.Future != ""
}

func appendRider(buf []byte, l *linkset.Linkset) ([]byte, error) {
	kind := byte(riderWhole)
	if inWorld(l) {
		kind, l = riderData, &linkset.Linkset{ID: l.ID, Namespaces: l.Namespaces, Future: l.Future}
	}
	encoded, err := l.AppendBinary(nil)
	return append(binary.AppendUvarint(append(buf, kind), uint64(len(encoded))), encoded...), err
}

type riderKey struct {
	region *Region
	id     uuid.UUID
}

// riders pairs objects with their data, whichever comes first.
type riders struct {
	decoder linkset.Decoder
	data    map[riderKey]*linkset.Linkset
	waiting []object
}

type rider struct{ data, whole []*linkset.Linkset }

func (r *riders) parse(data []byte) (parsed rider, _ error) {
	for parts := 0; len(data) > 0; {
		size, n := binary.Uvarint(data[1:])
		if n <= 0 || size > uint64(len(data)-1-n) || data[0] != riderData && data[0] != riderWhole {
			return parsed, errors.New("the list of Heartland's objects is damaged")
		}
		l, err := r.decoder.Decode(data[1+n:][:size])
		if err != nil {
			return parsed, err
		}
		parts += 1 + len(l.Parts)
		if err := overLimit(int64(parts), 1<<20, "objects and parts in one entry"); err != nil {
			return parsed, err
		}
		if data[0] == riderWhole {
			parsed.whole = append(parsed.whole, l)
		} else {
			parsed.data = append(parsed.data, l)
		}
		data = data[1+n+int(size):]
	}
	return parsed, nil
}

// join gives an object its data, or else keeps it waiting if it has any, and then returns false.
func (r *riders) join(o object) (complete bool) {
	key := riderKey{o.region, o.linkset.ID}
	if data := r.data[key]; data != nil {
		o.linkset.Namespaces, o.linkset.Future = data.Namespaces, data.Future
		delete(r.data, key)
	} else if o.hasRider {
		r.waiting = append(r.waiting, o)
		return false
	}
	return true
}

func (r *reader) deliverWaiting() error {
	for _, o := range r.riders.waiting {
		o.hasRider = false
		r.riders.join(o)
		if err := r.handler.Linkset(o.region, o.linkset); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) deliverRider(p place, parsed rider) error {
	if r.riders.data == nil {
		r.riders.data = map[riderKey]*linkset.Linkset{}
	}
	for _, l := range parsed.data {
		r.riders.data[riderKey{p.Region, l.ID}] = l
	}
	if err := overLimit(int64(len(r.riders.data)), MaxParts, "objects"); err != nil {
		return &fault{p.Name, err}
	}
	for _, l := range parsed.whole {
		if err := r.deliverObject(object{name: p.Name, region: p.Region, linkset: l}); err != nil {
			return err
		}
	}
	return nil
}

func isRider(name string) bool {
	return strings.HasPrefix(name, riderFolder) && strings.HasSuffix(name, riderSuffix)
}

// readOwnEntry reads an entry of heartland/, if it is one that this release knows.
func (r *reader) readOwnEntry(p place, body io.Reader) (known bool, _ error) {
	switch {
	case p.Region != nil && isRider(p.rest):
		if r.handler.Linkset == nil {
			return true, nil
		}
		return true, deliverParsed(r, p, body, MaxObjectSize, r.riders.parse, func(_ *Region, parsed rider) error {
			return r.deliverRider(p, parsed)
		})
	case p.Region != nil && p.rest == regionNameEntry:
		asText := func(data []byte) (string, error) { return string(data), nil }
		return true, deliverParsed(r, p, body, MaxDocumentSize, asText, func(region *Region, name string) error {
			note(&r.names.ridden, region, name)
			return nil
		})
	case r.manifest.Kind == KindIAR && p.rest == folderNamesEntry:
		return true, deliverParsed(r, p, body, MaxObjectSize, parseFolderNames, func(_ *Region, names map[Folder]Folder) error {
			r.inventory.trueNames = names
			return nil
		})
	}
	return false, nil
}
