package account

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

const password = "correct horse"

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func want(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
}

// open returns accounts in memory, and their clock.
func open(t *testing.T) (*Accounts, *time.Time) {
	now := time.Unix(1e9, 0)
	a := New(must(OpenSQLite(ctx, "")), Options{Cheap: true, Now: func() time.Time { return now }})
	t.Cleanup(func() { want(t, a.Close(), nil) })
	return a, &now
}

func TestAccountsLastAndKeepNoSecret(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a b#%")
	want(t, os.Mkdir(folder, 0o755), nil)
	a := New(must(OpenSQLite(ctx, folder)), Options{})
	ada := must(a.Register(ctx, "Ada", "caf\u00e9 au lait", "a"))
	secret, _, err := a.IssueToken(ctx, ada.ID, "script")
	want(t, err, nil)
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*"))) {
		if text := string(must(os.ReadFile(path))); strings.Contains(text, secret) || strings.Contains(text, "au lait") {
			t.Errorf("%s has a secret in it", path)
		}
		if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %o", path, mode)
		}
	}
	want(t, a.Close(), nil)

	a = New(must(OpenSQLite(ctx, folder)), Options{Cheap: true})
	if got := must(a.Authenticate(ctx, "aDA", "cafe\u0301 au lait", "a")); !reflect.DeepEqual(got, ada) || got.Role != Builder || got.Preferences.Aliases["l"] != "look" {
		t.Errorf("got %+v, want %+v", got, ada)
	}
	want(t, errOf(a.ByToken(ctx, secret)), nil)
	must(a.store.(sqliteStore).db.Exec("PRAGMA user_version = 2"))
	want(t, a.Close(), nil)
	want(t, errOf(OpenSQLite(ctx, folder)), store.ErrNewer)
}

func TestNames(t *testing.T) {
	a, _ := open(t)
	bill := must(a.Create(ctx, "Bill.Moon", "", Visitor))
	must(a.AddPlayer(ctx, bill.ID, "Scout"))
	for kind, names := range map[error][]string{
		ErrInvalid:         {"", "x", "two words", "1st", "dot.", "\u0410da", "a\x1b[0m", "Ada\n", "ME", "here", "Adm1n", "adrnin", "r00t", strings.Repeat("a", 33)},
		region.ErrConflict: {"bill.moon", "BillMoon", "BiII_M00n", "bill-rnoon", "scout"},
		nil:                {"Ali", "Bill", "bot-12", "Jo"},
	} {
		for _, name := range names {
			if checked, created := a.CheckName(ctx, name), errOf(a.Create(ctx, name, "", Visitor)); !errors.Is(checked, kind) || !errors.Is(created, kind) {
				t.Errorf("%q: got %v and %v, want %v", name, checked, created, kind)
			}
		}
	}
	want(t, errOf(a.ByName(ctx, "BillMoon")), region.ErrNotFound)
	want(t, errOf(a.ByName(ctx, "Scout")), region.ErrNotFound)
	want(t, errOf(a.ByName(ctx, "")), region.ErrNotFound)
	want(t, errOf(a.AddPlayer(ctx, must(a.ByName(ctx, "jo")).ID, "bill.moon")), region.ErrConflict)
	want(t, errOf(a.AddPlayer(ctx, bill.ID, "SCOUT")), region.ErrConflict)
	player := must(a.AddPlayer(ctx, bill.ID, "Bill.Moon"))
	if user, got, err := a.ByPlayer(ctx, "BILL.moon"); err != nil || user.ID != bill.ID || !reflect.DeepEqual(got, player) {
		t.Errorf("got %v, %v, %v", user, got, err)
	}
	for i := 2; i < MaxPlayers; i++ {
		must(a.AddPlayer(ctx, bill.ID, fmt.Sprint("Extra", i)))
	}
	want(t, errOf(a.AddPlayer(ctx, bill.ID, "OneMore")), ErrInvalid)

	want(t, a.Delete(ctx, bill.ID), nil)
	want(t, a.CheckName(ctx, "Scout"), nil)
	if again := must(a.Create(ctx, "bill.moon", "", Visitor)); again.ID == bill.ID || len(must(a.List(ctx))) != 5 {
		t.Error("a deleted user lives on")
	}
}

func TestChangesAreCheckedAndAnnounced(t *testing.T) {
	a, _ := open(t)
	ada, bob, owner, heard := must(a.Create(ctx, "Ada", password, Builder)), must(a.Create(ctx, "Bob", "", Builder)), uuid.New(), 0
	a.OnChange(func(id uuid.UUID) {
		if _, _ = a.ByID(ctx, id); id == ada.ID {
			heard++
		}
	})
	update := func(edit func(*User)) error {
		return a.Update(ctx, ada.ID, func(u *User) error { edit(u); return nil })
	}
	step := func(err, kind error, announced int) {
		t.Helper()
		if want(t, err, kind); heard != announced {
			t.Fatalf("%d announcements, want %d", heard, announced)
		}
		heard = 0
	}
	step(update(func(u *User) { u.Preferences.Aliases["n"] = "go north" }), nil, 0)
	step(update(func(u *User) { u.Preferences.Prompt = "\x1b[2J" }), ErrInvalid, 0)
	step(update(func(u *User) { u.Preferences.LoginCommands = make([]string, MaxLoginCommands+1) }), ErrInvalid, 0)
	step(update(func(u *User) { u.Owners = append(u.Owners, owner) }), ErrInvalid, 0)
	step(update(func(u *User) { u.Role = "king" }), ErrInvalid, 0)
	step(update(func(u *User) { u.Role = Visitor }), nil, 1)
	step(a.BindOwner(ctx, ada.ID, owner), nil, 1)
	step(a.BindOwner(ctx, bob.ID, owner), region.ErrConflict, 0)
	step(a.BindOwner(ctx, ada.ID, bob.ID), region.ErrConflict, 0)
	step(a.BindOwner(ctx, ada.ID, uuid.Nil), ErrInvalid, 0)
	step(a.UnbindOwner(ctx, ada.ID, owner), nil, 1)
	step(a.BindOwner(ctx, bob.ID, owner), nil, 0)
	step(a.SetPassword(ctx, ada.ID, "short"), ErrInvalid, 0)
	step(a.SetPassword(ctx, ada.ID, "another one"), nil, 1)
	step(errOf(a.Authenticate(ctx, "Ada", password, "a")), ErrCredentials, 0)
	step(errOf(a.Authenticate(ctx, "Bob", "", "a")), ErrCredentials, 0)
	_, token, err := a.IssueToken(ctx, ada.ID, "")
	step(err, nil, 0)
	step(a.RevokeToken(ctx, ada.ID, token.ID), nil, 1)
	step(a.Delete(ctx, ada.ID), nil, 1)
	step(a.Delete(ctx, ada.ID), region.ErrNotFound, 0)
}

func TestRegisteringFollowsTheSettings(t *testing.T) {
	a, _ := open(t)
	want(t, a.SetSettings(ctx, Settings{RegistrationOpen: true, Role: Admin}), ErrInvalid)
	want(t, a.SetSettings(ctx, Settings{RegistrationOpen: true, Role: Visitor, Preferences: Preferences{Prompt: "? "}}), nil)
	want(t, errOf(a.Register(ctx, "Ada", "", "a")), ErrInvalid)
	if ada := must(a.Register(ctx, "Ada", password, "a")); ada.Role != Visitor || ada.Preferences.Prompt != "? " || len(ada.Preferences.Aliases) != 0 {
		t.Errorf("got %+v", ada)
	}
	want(t, a.SetSettings(ctx, Settings{Role: Visitor}), nil)
	want(t, errOf(a.Register(ctx, "Bob", password, "a")), ErrClosed)
}

func TestAttemptsAreLimited(t *testing.T) {
	a, now := open(t)
	for i := range 50 {
		must(a.Register(ctx, fmt.Sprint("user", i), password, fmt.Sprintf("[2001:db8::%d]:%[1]d", i)))
	}
	want(t, errOf(a.Register(ctx, "Ada", password, "2001:db8::ffff")), ErrLimited)
	for i := range 10 {
		want(t, errOf(a.Authenticate(ctx, "user2", "wrong", fmt.Sprint("source", i))), ErrCredentials)
	}
	want(t, errOf(a.Authenticate(ctx, "USER2", password, "elsewhere")), ErrLimited)
	*now = now.Add(time.Hour)
	for i := range 20 {
		must(a.Authenticate(ctx, "user2", password, "127.0.0.1:1"))
		want(t, errOf(a.Authenticate(ctx, fmt.Sprint("unknown", i), password, fmt.Sprint("127.0.0.1:", i))), ErrCredentials)
	}
	want(t, errOf(a.Authenticate(ctx, "user2", password, "127.0.0.1:99")), ErrLimited)
	*now = now.Add(10 * time.Second)
	must(a.Authenticate(ctx, "user2", password, "127.0.0.1:99"))
}

func TestTokensEnd(t *testing.T) {
	a, now := open(t)
	ada := must(a.Create(ctx, "Ada", password, Builder))
	secretOf := func(secret string, _ Token, err error) string { return must(secret, err) }
	lasting, first := secretOf(a.IssueToken(ctx, ada.ID, "")), secretOf(a.IssueLogin(ctx, ada))
	var last string
	for range MaxTokens {
		want(t, errOf(a.ByToken(ctx, first)), nil)
		last = secretOf(a.IssueLogin(ctx, ada))
	}
	for _, wrong := range []string{first, "", lasting + "A", lasting[:len(lasting)-1]} {
		want(t, errOf(a.ByToken(ctx, wrong)), ErrToken)
	}
	*now = now.Add(LoginLifetime)
	want(t, errOf(a.ByToken(ctx, last)), ErrToken)
	last = secretOf(a.IssueLogin(ctx, ada))
	want(t, a.SetPassword(ctx, ada.ID, password), nil)
	want(t, errOf(a.ByToken(ctx, last)), ErrToken)
	_, _, err := a.IssueLogin(ctx, ada)
	want(t, err, ErrCredentials)
	want(t, errOf(a.ByToken(ctx, lasting)), nil)
	want(t, a.Delete(ctx, ada.ID), nil)
	want(t, errOf(a.ByToken(ctx, lasting)), ErrToken)
}

// interrupted runs a function in place of its nth write, and then that write unless the function fails.
type interrupted struct {
	Store
	writes  int
	instead func() error
}

var natsKey = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)*$`)

func (s *interrupted) Put(ctx context.Context, key string, value []byte, revision uint64) error {
	if !natsKey.MatchString(key) {
		panic(key)
	}
	if s.writes--; s.writes == 0 {
		if err := s.instead(); err != nil {
			return err
		}
	}
	return s.Store.Put(ctx, key, value, revision)
}

func TestOneHolderWhateverComesBetweenTwoWrites(t *testing.T) {
	owner, crash := uuid.New(), errors.New("crash")
	claims := map[string]func(*Accounts, User) error{
		"user":   func(a *Accounts, _ User) error { return errOf(a.Create(ctx, "Prize", "", Visitor)) },
		"player": func(a *Accounts, u User) error { return errOf(a.AddPlayer(ctx, u.ID, "Prize")) },
		"owner":  func(a *Accounts, u User) error { return a.BindOwner(ctx, u.ID, owner) },
	}
	for name, claim := range claims {
		for _, outcome := range []error{nil, crash} {
			for write := 1; write <= 2; write++ {
				there, _ := open(t)
				ada, bob := must(there.Create(ctx, "Ada", "", Visitor)), must(there.Create(ctx, "Bob", "", Visitor))
				here := New(&interrupted{there.store, write, func() error { want(t, claim(there, bob), nil); return outcome }}, Options{})
				if err := claim(here, ada); !errors.Is(err, region.ErrConflict) && !errors.Is(err, crash) {
					t.Errorf("%s, write %d: both succeeded: %v", name, write, err)
				}
				held := -2
				for _, user := range must(there.List(ctx)) {
					held += len(record{User: user}.claims())
				}
				if held != 1 {
					t.Errorf("%s, write %d: %d holders", name, write, held)
				}
			}
		}
	}
}

func TestHostsLoseNoUpdate(t *testing.T) {
	a, _ := open(t)
	ada := must(a.Create(ctx, "Ada", "", Visitor))
	var group sync.WaitGroup
	for range 3 {
		host := New(a.store, Options{})
		group.Go(func() {
			for range 10 {
				if err := host.Update(ctx, ada.ID, func(u *User) error { u.Groups = append(u.Groups, uuid.New()); return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	if group.Wait(); len(must(a.ByID(ctx, ada.ID)).Groups) != 30 {
		t.Error("an update was lost")
	}
}

func BenchmarkPassword(b *testing.B) {
	h := newHasher(false)
	for name, hash := range map[string]string{"known": must(h.hash(ctx, password)), "unknown": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				h.matches(hash, "wrong")
			}
		})
	}
}
