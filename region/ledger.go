package region

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region/store"
)

// The spaces of the ledger's stored values, which are JSON. They reach the disk in the same
// transactions as the objects that they are about.
const (
	outboxSpace   = "outbox"
	inboxSpace    = "inbox"
	passportSpace = "passport"
	noticeSpace   = "notice"
	numberKey     = "last number"
)

// ledger is what a region knows of its dealings with others.
type ledger struct {
	neighbours []Neighbour
	// last is the last number given to a hand-over or a notice.
	last uint64
	// outbox has the unsettled hand-overs to each region, oldest first, and held that of each object.
	outbox map[uuid.UUID][]*departure
	held   map[uuid.UUID]*departure
	// inbox has what each region that has sent anything may still ask about.
	inbox     map[uuid.UUID]*receipts
	passports map[uuid.UUID]passport
	notices   map[uint64]Notice
}

// passport is kept for an object that has changed regions, or is related to one that has.
type passport struct {
	Ownership uint64    `json:",omitzero"`
	First     uuid.UUID `json:",omitzero"`
	// Abroad lists the objects that it is related to and that are not here to say so.
	Abroad []uuid.UUID `json:",omitzero"`

	// It may not pass the edge to the region barred before the clock reaches until.
	barred uuid.UUID
	until  time.Duration
}

func (l *ledger) init() {
	l.outbox, l.held, l.inbox = map[uuid.UUID][]*departure{}, map[uuid.UUID]*departure{}, map[uuid.UUID]*receipts{}
	l.passports, l.notices = map[uuid.UUID]passport{}, map[uint64]Notice{}
}

func (l *ledger) restore(v store.Value) (err error) {
	switch data := []byte(v.Data); {
	case v.Space == ownSpace && v.Key == numberKey:
		err = json.Unmarshal(data, &l.last)
	case v.Space == outboxSpace:
		d := &departure{}
		err = json.Unmarshal(data, d)
		l.enter(d)
	case v.Space == inboxSpace:
		err = restoreByID(l.inbox, v)
	case v.Space == passportSpace:
		err = restoreByID(l.passports, v)
	case v.Space == noticeSpace:
		var n Notice
		err = json.Unmarshal(data, &n)
		l.notices[n.Number] = n
	}
	if err != nil {
		return fmt.Errorf("its stored %s %q: %w", v.Space, v.Key, err)
	}
	return nil
}

func restoreByID[T any](into map[uuid.UUID]T, v store.Value) error {
	var value T
	id, err := uuid.Parse(v.Key)
	if err = cmp.Or(err, json.Unmarshal([]byte(v.Data), &value)); err == nil {
		into[id] = value
	}
	return err
}

func (l *ledger) enter(d *departure) {
	queue := l.outbox[d.To.Region]
	at, _ := slices.BinarySearchFunc(queue, d.Number, (*departure).compare)
	l.outbox[d.To.Region] = slices.Insert(queue, at, d)
	for _, id := range d.Members {
		l.held[id] = d
	}
}

// keep stores one of the ledger's values.
func (r *Region) keep(space, key string, value any) {
	if r.saver.db != nil {
		data, _ := json.Marshal(value) // their numbers have been checked
		r.saver.putValue(space, key, string(data))
	}
}

func numberText(number uint64) string { return strconv.FormatUint(number, 10) }

// nextNumber keeps ahead of the wall clock, so that a region which has no store, or is made anew
// or brought back from a backup, never uses a number twice. No number has any effect on the world.
func (r *Region) nextNumber() uint64 {
	b := &r.border
	b.last = max(b.last+1, uint64(observed(r, time.Now().UnixMicro())))
	r.keep(ownSpace, numberKey, b.last)
	return b.last
}

// keepPassport stores the object's passport if it has one, and is stored itself.
func (o Object) keepPassport() {
	r := o.region
	if p, known := r.border.passports[o.id]; known && o.Persistent() {
		r.keep(passportSpace, o.id.String(), p)
	} else if known {
		r.saver.putValue(passportSpace, o.id.String(), "")
	}
}

func (o Object) dropPassport() {
	if _, known := o.region.border.passports[o.id]; known {
		delete(o.region.border.passports, o.id)
		o.region.saver.putValue(passportSpace, o.id.String(), "")
	}
}
