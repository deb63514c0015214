package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// The limits on a password.
const (
	MinPasswordLength = 8
	MaxPasswordBytes  = 256
)

const mostWaiting = 256

// CheckPassword refuses a password that cannot be set.
func CheckPassword(password string) error {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		return errorf(ErrInvalid, "a password needs at least %d characters", MinPasswordLength)
	}
	return checkText("a password", password, MaxPasswordBytes)
}

// Authenticate finds the user of a name and a password, for whoever is at a source: a peer's address.
func (a *Accounts) Authenticate(ctx context.Context, name, password, source string) (User, error) {
	source, counted := network(source), "as "+strings.ToLower(name)
	if err := cmp.Or(a.limits.sourceFailures.check(source), a.limits.logins.take(source)); err != nil {
		return User{}, err
	}
	r, err := a.named(ctx, name)
	if err != nil {
		return User{}, err
	} else if !strings.EqualFold(r.User.Name, name) {
		r = record{}
	}
	if a.limits.familiar.has(r.User, source) { // strangers' guesses then do not count against it
		counted = "from " + source + " " + counted
	}
	failedTooOften := func() error {
		return cmp.Or(a.limits.sourceFailures.check(source), a.limits.nameFailures.check(counted))
	}
	if err := failedTooOften(); err != nil {
		return User{}, err
	}
	err = a.hasher.inTurn(ctx, func() error {
		// Again, or all who were waiting would have had a guess.
		if err := failedTooOften(); err != nil || a.hasher.matches(r.Password, password) {
			return err
		}
		_, _ = a.limits.sourceFailures.take(source), a.limits.nameFailures.take(counted)
		return ErrCredentials
	})
	if err != nil {
		return User{}, err
	}
	// The wait may have been long.
	now, _, err := a.load(ctx, r.User.ID)
	if err == nil && now.Password != r.Password {
		return User{}, ErrCredentials
	}
	a.limits.familiar.add(r.User, source)
	return now.User, err
}

// SetPassword also ends the tokens that the old password was exchanged for.
func (a *Accounts) SetPassword(ctx context.Context, id uuid.UUID, password string) error {
	hash, err := a.hasher.hash(ctx, password)
	if err != nil {
		return err
	}
	return a.change(ctx, id, func(r *record) error {
		r.Password, r.User.PasswordSet = hash, a.now().UTC()
		r.Tokens = slices.DeleteFunc(r.Tokens, storedToken.fromLogin)
		return nil
	})
}

// cost is argon2id's memory in KiB, and its passes.
type cost struct{ memory, passes uint32 }

// hasher leaves at least half of the processors to the regions.
type hasher struct {
	cost             cost
	waiting, working chan struct{}
}

func newHasher(cheap bool) *hasher {
	h := &hasher{cost{19 << 10, 2}, make(chan struct{}, mostWaiting), make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), 4))}
	if cheap {
		h.cost = cost{8, 1}
	}
	return h
}

func (h *hasher) inTurn(ctx context.Context, work func() error) error {
	select {
	case h.waiting <- struct{}{}:
		defer func() { <-h.waiting }()
	default:
		return errorf(ErrLimited, "too many people are logging in: try again shortly")
	}
	select {
	case h.working <- struct{}{}:
		defer func() { <-h.working }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *hasher) hash(ctx context.Context, password string) (hash string, err error) {
	if err := CheckPassword(password); err != nil {
		return "", err
	}
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // it never fails
	err = h.inTurn(ctx, func() error { hash = h.cost.hash(password, salt); return nil })
	return hash, err
}

const hashPrefix = "$argon2id$v=19$m=%d,t=%d,p=1$"

// hash is in the PHC string format. Keyboards differ in how they compose accents, hence NFKC.
func (c cost) hash(password string, salt []byte) string {
	key, encode := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.memory, 1, 32), base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix, c.memory, c.passes) + encode(salt) + "$" + encode(key)
}

// matches does the same work when there is no hash.
func (h *hasher) matches(hash, password string) bool {
	var stored cost
	var rest string
	if _, err := fmt.Sscanf(hash, hashPrefix+"%s", &stored.memory, &stored.passes, &rest); err != nil || stored.passes == 0 {
		stored = h.cost
	}
	encoded, _, _ := strings.Cut(rest, "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encoded) // a damaged one will not match
	return subtle.ConstantTimeCompare([]byte(stored.hash(password, salt)), []byte(hash)) == 1
}
