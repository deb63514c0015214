// Package account keeps users, their players, passwords and tokens, in a store that many hosts can share.
package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

// Options is for tests.
type Options struct {
	// Cheap makes the hashes of new passwords quick and weak.
	Cheap bool
	// Now is time.Now if unset.
	Now func() time.Time
}

// Accounts may be used from any goroutine but a heartbeat's, since it waits for its store.
type Accounts struct {
	store  Store
	now    func() time.Time
	hasher *hasher
	limits limits
	// writing keeps this host's writers from undoing one another's work.
	writing sync.Mutex

	listening sync.Mutex
	listeners []func(uuid.UUID)
}

// New takes over a store.
func New(store Store, options Options) *Accounts {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Accounts{store: store, now: options.Now, hasher: newHasher(options.Cheap), limits: newLimits(options.Now)}
}

// Close closes the store.
func (a *Accounts) Close() error { return a.store.Close() }

// OnChange adds a listener for changes to a user's role, owners, groups or password, a revoked
// token and deletion. It runs on the writer's goroutine, after the write and under no lock.
func (a *Accounts) OnChange(listener func(user uuid.UUID)) {
	a.listening.Lock()
	defer a.listening.Unlock()
	a.listeners = append(a.listeners, listener)
}

// KeyChanged is for the watcher of a shared store, so that listeners hear of other hosts' writes.
func (a *Accounts) KeyChanged(key string) {
	if text, isUser := strings.CutPrefix(key, userPrefix); isUser {
		if id, err := uuid.Parse(text); err == nil {
			a.notify(id)
		}
	}
}

func (a *Accounts) notify(id uuid.UUID) {
	a.listening.Lock()
	listeners := a.listeners
	a.listening.Unlock()
	for _, listener := range listeners {
		listener(id)
	}
}

// CheckName refuses a name that is not valid, or not free, for a new user.
func (a *Accounts) CheckName(ctx context.Context, name string) error {
	if err := checkSpelling(name); err != nil {
		return err
	}
	held, err := a.holder(ctx, nameKey(name))
	if held.exists() {
		return nameTaken(errTaken, name)
	}
	return err
}

func nameTaken(err error, name string) error {
	if errors.Is(err, errTaken) {
		return errorf(region.ErrConflict, "the name %s is taken, or looks too much like one that is", name)
	}
	return err
}

// CheckNewcomer refuses what Register would refuse whatever the password.
func (a *Accounts) CheckNewcomer(ctx context.Context, name, source string) error {
	_, err := a.newcomersRole(ctx, name, source)
	return err
}

func (a *Accounts) newcomersRole(ctx context.Context, name, source string) (Role, error) {
	settings, err := a.Settings(ctx)
	if err == nil && !settings.RegistrationOpen {
		err = ErrClosed
	}
	return settings.Role, cmp.Or(err, a.CheckName(ctx, name), a.limits.registrations.check(network(source)))
}

// Register makes a user with the role of the settings, for whoever is at a source: a peer's address.
func (a *Accounts) Register(ctx context.Context, name, password, source string) (User, error) {
	role, err := a.newcomersRole(ctx, name, source)
	if err := cmp.Or(err, CheckPassword(password)); err != nil {
		return User{}, err
	}
	if err := a.limits.registrations.take(network(source)); err != nil {
		return User{}, err
	}
	user, err := a.Create(ctx, name, password, role)
	if err == nil {
		a.limits.familiar.add(user, network(source))
	}
	return user, err
}

// Create makes a user for an admin, at any rate. With an empty password, only tokens log it in.
func (a *Accounts) Create(ctx context.Context, name, password string, role Role) (User, error) {
	settings, err := a.Settings(ctx)
	if err := cmp.Or(err, a.CheckName(ctx, name), checkRole(role)); err != nil {
		return User{}, err
	}
	r := record{User: User{Name: name, Role: role, Created: a.now().UTC().Truncate(time.Second), Preferences: settings.Preferences}}
	if password != "" {
		if r.Password, err = a.hasher.hash(ctx, password); err != nil {
			return User{}, err
		}
		r.User.PasswordSet = a.now().UTC()
	}
	err = a.write(ctx, func() error {
		r.User.ID = uuid.New() // the id of a failed attempt may have been marked as deleted
		return a.commit(ctx, r.User.ID, record{}, r, 0)
	})
	if err != nil {
		return User{}, nameTaken(err, name)
	}
	return r.User.clone(), nil
}

// ByID finds a user.
func (a *Accounts) ByID(ctx context.Context, id uuid.UUID) (User, error) {
	r, _, err := a.load(ctx, id)
	return r.User, err
}

// ByName finds a user in any letter case.
func (a *Accounts) ByName(ctx context.Context, name string) (User, error) {
	r, err := a.named(ctx, name)
	if err == nil && (!r.exists() || !strings.EqualFold(r.User.Name, name)) {
		return User{}, errorf(region.ErrNotFound, "there is no user named %.40q", name)
	}
	return r.User, err
}

// ByPlayer finds a player by its name in any letter case.
func (a *Accounts) ByPlayer(ctx context.Context, name string) (User, Player, error) {
	r, err := a.named(ctx, name)
	for _, player := range r.User.Players {
		if strings.EqualFold(player.Name, name) {
			return r.User, player, nil
		}
	}
	return User{}, Player{}, cmp.Or(err, errorf(region.ErrNotFound, "there is no player named %.40q", name))
}

// named returns whoever holds a name or its look-alike. Only a valid name may become a key.
func (a *Accounts) named(ctx context.Context, name string) (record, error) {
	if !validName.MatchString(name) {
		return record{}, nil
	}
	return a.holder(ctx, nameKey(name))
}

// List is sorted by name in lower case.
func (a *Accounts) List(ctx context.Context) ([]User, error) {
	values, err := a.store.List(ctx, userPrefix)
	users := []User{}
	for _, text := range values {
		var r record
		if err := decode(text, &r); err != nil {
			return nil, err
		} else if r.exists() {
			users = append(users, r.User)
		}
	}
	slices.SortFunc(users, func(a, b User) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return users, err
}

// Update changes a user's role, groups, preferences, last player, and players' preferences and
// channels. Its function may run more than once, and must not write to the accounts.
func (a *Accounts) Update(ctx context.Context, id uuid.UUID, edit func(*User) error) error {
	return a.change(ctx, id, func(r *record) error {
		was, is := r.User.clone(), &r.User
		if err := edit(is); err != nil {
			return err
		}
		same := func(a, b Player) bool { return a.ID == b.ID && a.Name == b.Name }
		if is.ID != was.ID || is.Name != was.Name || !slices.Equal(is.Owners, was.Owners) || !slices.EqualFunc(is.Players, was.Players, same) {
			return errorf(ErrInvalid, "an update cannot change ids, names, owners or who the players are")
		}
		return nil
	})
}

// Delete frees a user's names and owner ids. The user's own id is never used again.
func (a *Accounts) Delete(ctx context.Context, id uuid.UUID) error {
	return a.change(ctx, id, func(r *record) error { *r = record{}; return nil })
}

// AddPlayer makes a player with a copy of the user's preferences. It may have the user's own name.
func (a *Accounts) AddPlayer(ctx context.Context, user uuid.UUID, name string) (Player, error) {
	if err := checkSpelling(name); err != nil {
		return Player{}, err
	}
	player := Player{ID: uuid.New(), Name: name, Channels: []string{}}
	err := a.change(ctx, user, func(r *record) error {
		alike := func(other Player) bool { return skeleton(other.Name) == skeleton(name) }
		// A look-alike of the user's name would keep that name from the user's player.
		if slices.ContainsFunc(r.User.Players, alike) || alike(Player{Name: r.User.Name}) && !strings.EqualFold(r.User.Name, name) {
			return errTaken
		}
		player.Preferences = r.User.Preferences.clone()
		r.User.Players = append(r.User.Players, player)
		return nil
	})
	if err != nil {
		return Player{}, nameTaken(err, name)
	}
	return player, nil
}

// BindOwner gives a user what an owner id from an archive owns. An id belongs to one account.
func (a *Accounts) BindOwner(ctx context.Context, user, owner uuid.UUID) error {
	if other, err := a.ByID(ctx, owner); err == nil {
		return errorf(region.ErrConflict, "%s is the id of the user %s", owner, other.Name)
	} else if !errors.Is(err, region.ErrNotFound) {
		return err
	}
	err := a.change(ctx, user, func(r *record) error {
		if !slices.Contains(r.User.Owners, owner) {
			r.User.Owners = append(r.User.Owners, owner)
		}
		return nil
	})
	if errors.Is(err, errTaken) {
		held, _ := a.holder(ctx, ownerKey(owner)) // only for the message
		return errorf(region.ErrConflict, "the owner %s is bound to %s: unbind it first", owner, cmp.Or(held.User.Name, "another user"))
	}
	return err
}

// UnbindOwner undoes BindOwner.
func (a *Accounts) UnbindOwner(ctx context.Context, user, owner uuid.UUID) error {
	return a.change(ctx, user, func(r *record) error {
		at := slices.Index(r.User.Owners, owner)
		if at < 0 {
			return errorf(region.ErrNotFound, "the owner %s is not bound to %s", owner, r.User.Name)
		}
		r.User.Owners = slices.Delete(r.User.Owners, at, at+1)
		return nil
	})
}
