package account

// One record holds all that is true of a user, so every change takes effect by one write.
// What must be unique, a name or an owner id, also has a claim: a key that points to a user,
// and counts only while that user's record agrees. A writer reads the record, writes the
// claim, and then writes the record at the revision that it read. A claim that does not count,
// left by a crash or still under way elsewhere, is taken over after rewriting its holder's
// record, which makes the holder's last step fail. No step depends on a clock.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const (
	formatVersion = 1
	userPrefix    = "user."
	settingsKey   = "settings"
	mostRetries   = 64
)

func userKey(id uuid.UUID) string     { return userPrefix + id.String() }
func nameKey(name string) string      { return "name." + skeleton(name) }
func ownerKey(owner uuid.UUID) string { return "owner." + owner.String() }

// record is a stored user. That of a deleted user is empty.
type record struct {
	User     User          `json:"user,omitzero"`
	Password string        `json:"password,omitempty"`
	Tokens   []storedToken `json:"tokens,omitempty"`
}

func (r record) exists() bool { return r.User.ID != uuid.Nil }

func (r record) claims() (keys []string) {
	if r.exists() {
		keys = append(keys, nameKey(r.User.Name))
	}
	for _, player := range r.User.Players {
		keys = append(keys, nameKey(player.Name))
	}
	for _, owner := range r.User.Owners {
		keys = append(keys, ownerKey(owner))
	}
	return keys
}

// versioned is the form of every stored value.
type versioned struct {
	Version int             `json:"version"`
	Value   json.RawMessage `json:"value"`
}

func decode(text []byte, into any) error {
	var stored versioned
	err := json.Unmarshal(text, &stored)
	if err == nil && stored.Version > formatVersion {
		err = store.ErrNewer
	} else if err == nil {
		err = json.Unmarshal(stored.Value, into)
	}
	if err != nil {
		return fmt.Errorf("a stored account cannot be read: %w", err)
	}
	return nil
}

// get leaves into alone if the key is absent.
func (a *Accounts) get(ctx context.Context, key string, into any) (revision uint64, err error) {
	text, revision, err := a.store.Get(ctx, key)
	if err != nil || revision == 0 {
		return 0, err
	}
	return revision, decode(text, into)
}

func (a *Accounts) put(ctx context.Context, key string, value any, revision uint64) error {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = json.Marshal(versioned{formatVersion, text})
	}
	if err != nil {
		return err
	}
	return a.store.Put(ctx, key, text, revision)
}

// write repeats an attempt for as long as another host gets in its way.
func (a *Accounts) write(ctx context.Context, attempt func() error) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	for range mostRetries {
		if err := ctx.Err(); err != nil {
			return err
		} else if err := attempt(); !errors.Is(err, ErrRevision) {
			return err
		}
	}
	return errorf(region.ErrConflict, "the account is being changed elsewhere: try again")
}

func (a *Accounts) load(ctx context.Context, id uuid.UUID) (r record, revision uint64, err error) {
	if revision, err = a.get(ctx, userKey(id), &r); err == nil && !r.exists() {
		err = errorf(region.ErrNotFound, "there is no user with the id %s", id)
	}
	return r, revision, err
}

// change edits a user's record, and tells the listeners if the user's rights have changed.
func (a *Accounts) change(ctx context.Context, id uuid.UUID, edit func(*record) error) error {
	var before, after record
	err := a.write(ctx, func() (err error) {
		var revision uint64
		if before, revision, err = a.load(ctx, id); err != nil {
			return err
		}
		after = record{before.User.clone(), before.Password, slices.Clone(before.Tokens)}
		if err := edit(&after); err != nil {
			return err
		}
		return a.commit(ctx, id, before, after, revision)
	})
	revoked := func(token storedToken) bool {
		return !slices.ContainsFunc(after.Tokens, func(kept storedToken) bool { return kept.ID == token.ID })
	}
	if was, is := before.User, after.User; err == nil && (was.Role != is.Role || before.Password != after.Password ||
		!slices.Equal(was.Owners, is.Owners) || !slices.Equal(was.Groups, is.Groups) || slices.ContainsFunc(before.Tokens, revoked)) {
		a.notify(id)
	}
	return err
}

func (a *Accounts) commit(ctx context.Context, id uuid.UUID, before, after record, revision uint64) error {
	if after.exists() {
		if err := after.User.check(); err != nil {
			return err
		}
		after.User = after.User.clone()
	}
	had, has := before.claims(), after.claims()
	for _, key := range has {
		if !slices.Contains(had, key) {
			claimed, err := a.vacate(ctx, key, id)
			if err == nil {
				err = a.put(ctx, key, id, claimed)
			}
			if err != nil {
				return err
			}
		}
	}
	if err := a.put(ctx, userKey(id), after, revision); err != nil {
		return err
	}
	for _, key := range had {
		if !slices.Contains(has, key) {
			if claimed, err := a.vacate(ctx, key, uuid.Nil); err == nil && claimed != 0 {
				_ = a.store.Delete(ctx, key, claimed) // a claim that is left does not count
			}
		}
	}
	return nil
}

var errTaken = errorf(region.ErrConflict, "it belongs to another account")

// vacate makes sure that a claim cannot come to count, unless for the taker, and returns its revision.
func (a *Accounts) vacate(ctx context.Context, key string, taker uuid.UUID) (uint64, error) {
	var holder uuid.UUID
	claimed, err := a.get(ctx, key, &holder)
	if err != nil || claimed == 0 || holder == taker {
		return claimed, err
	}
	var held record
	revision, err := a.get(ctx, userKey(holder), &held)
	if err != nil {
		return 0, err
	} else if slices.Contains(held.claims(), key) {
		return 0, errTaken
	}
	return claimed, a.put(ctx, userKey(holder), held, revision)
}

// holder returns the record that a claim counts for, or an empty one.
func (a *Accounts) holder(ctx context.Context, key string) (held record, err error) {
	var id uuid.UUID
	if claimed, err := a.get(ctx, key, &id); err != nil || claimed == 0 {
		return record{}, err
	}
	if _, err := a.get(ctx, userKey(id), &held); err != nil || !slices.Contains(held.claims(), key) {
		return record{}, err
	}
	return held, nil
}
