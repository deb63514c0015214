package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/region"
)

const (
	// MaxTokens is a user's limit on lasting tokens, and again on logins, where the oldest gives way.
	MaxTokens = 32
	// LoginLifetime is how long the token of a login lasts.
	LoginLifetime = 24 * time.Hour

	// A secret is this, the user's id, an underscore and 128 random bits.
	secretPrefix = "hl1_"
)

// Token describes a secret that stands for a user. The secret is not kept.
type Token struct {
	ID      uuid.UUID `json:"id"`
	Label   string    `json:"label"`
	Created time.Time `json:"created"`
	// Expires is zero unless the token came from a login.
	Expires time.Time `json:"expires,omitzero"`
}

type storedToken struct {
	Token
	Hash []byte `json:"sha256"`
}

func (t storedToken) fromLogin() bool { return !t.Expires.IsZero() }

func (a *Accounts) expired(t storedToken) bool { return t.fromLogin() && !a.now().Before(t.Expires) }

// IssueToken makes a token that lasts until it is revoked.
func (a *Accounts) IssueToken(ctx context.Context, user uuid.UUID, label string) (secret string, token Token, err error) {
	if err := checkText("a label", label, MaxWordBytes); err != nil {
		return "", Token{}, err
	}
	return a.issue(ctx, user, Token{Label: label}, func(r *record) error {
		lasting := slices.DeleteFunc(slices.Clone(r.Tokens), storedToken.fromLogin)
		return checkCount("tokens for a user", len(lasting)+1, MaxTokens)
	})
}

// IssueLogin makes a token that expires, for a user whom Authenticate or Register has just returned.
func (a *Accounts) IssueLogin(ctx context.Context, user User) (secret string, token Token, err error) {
	expires := a.now().Add(LoginLifetime).UTC().Truncate(time.Second)
	return a.issue(ctx, user.ID, Token{Label: "login", Expires: expires}, func(r *record) error {
		if !r.User.PasswordSet.Equal(user.PasswordSet) {
			return ErrCredentials
		}
		if lasting := slices.DeleteFunc(slices.Clone(r.Tokens), storedToken.fromLogin); len(r.Tokens)-len(lasting) >= MaxTokens {
			oldest := slices.IndexFunc(r.Tokens, storedToken.fromLogin)
			r.Tokens = slices.Delete(r.Tokens, oldest, oldest+1)
		}
		return nil
	})
}

func (a *Accounts) issue(ctx context.Context, user uuid.UUID, token Token, admit func(*record) error) (string, Token, error) {
	secret := secretPrefix + hex.EncodeToString(user[:]) + "_" + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	token.ID, token.Created = uuid.New(), a.now().UTC().Truncate(time.Second)
	err := a.change(ctx, user, func(r *record) error {
		r.Tokens = slices.DeleteFunc(r.Tokens, a.expired)
		err := admit(r)
		r.Tokens = append(r.Tokens, storedToken{token, hash[:]})
		return err
	})
	if err != nil {
		return "", Token{}, err
	}
	return secret, token, nil
}

// Tokens lists those of a user that still work, oldest first.
func (a *Accounts) Tokens(ctx context.Context, user uuid.UUID) ([]Token, error) {
	r, _, err := a.load(ctx, user)
	tokens := []Token{}
	for _, stored := range slices.DeleteFunc(r.Tokens, a.expired) {
		tokens = append(tokens, stored.Token)
	}
	return tokens, err
}

// RevokeToken ends a token by its id.
func (a *Accounts) RevokeToken(ctx context.Context, user, token uuid.UUID) error {
	return a.change(ctx, user, func(r *record) error {
		at := slices.IndexFunc(r.Tokens, func(stored storedToken) bool { return stored.ID == token })
		if at < 0 {
			return errorf(region.ErrNotFound, "%s has no token with the id %s", r.User.Name, token)
		}
		r.Tokens = slices.Delete(r.Tokens, at, at+1)
		return nil
	})
}

// ByToken finds the user of a secret, or fails with ErrToken.
func (a *Accounts) ByToken(ctx context.Context, secret string) (User, error) {
	user, _, err := a.Identify(ctx, secret)
	return user, err
}

// Identify is ByToken, and also says which token it was.
func (a *Accounts) Identify(ctx context.Context, secret string) (User, Token, error) {
	text, _, _ := strings.Cut(strings.TrimPrefix(secret, secretPrefix), "_")
	id, err := uuid.Parse(text)
	if err != nil {
		return User{}, Token{}, ErrToken
	}
	r, _, err := a.load(ctx, id)
	if err != nil && !errors.Is(err, region.ErrNotFound) {
		return User{}, Token{}, err
	}
	hash := sha256.Sum256([]byte(secret))
	for _, stored := range r.Tokens {
		if subtle.ConstantTimeCompare(stored.Hash, hash[:]) == 1 && !a.expired(stored) {
			return r.User, stored.Token, nil
		}
	}
	return User{}, Token{}, ErrToken
}
