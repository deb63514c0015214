package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/host/internal/account"
)

// publicRoutes need no token.
var publicRoutes = []string{"POST /login", "POST /register"}

// caller is who makes a request. The host's token is an admin with no id, and a stranger has no role.
type caller struct {
	account.User
	token account.Token
}

type callerKey struct{}

func callerOf(r *http.Request) caller {
	who, _ := r.Context().Value(callerKey{}).(caller)
	return who
}

func (who caller) isAdmin() bool { return who.Role == account.Admin }

var hostAdmin = caller{User: account.User{
	Name: "admin", Role: account.Admin, Owners: []uuid.UUID{}, Groups: []uuid.UUID{}, Players: []account.Player{},
	Preferences: account.Preferences{Aliases: map[string]string{}, LoginCommands: []string{}},
}}

// gate limits one class of requests, so that neither strangers nor users can crowd out the host's token.
type gate struct {
	limiter  *rate.Limiter
	inFlight chan struct{}
}

func newGate() gate {
	return gate{rate.NewLimiter(maxRate, maxBurst), make(chan struct{}, maxInFlight)}
}

func (g gate) pass(serve func() error) error {
	if !g.limiter.Allow() {
		return refuse(http.StatusTooManyRequests, "the limit is %d requests a second", maxRate)
	}
	select {
	case g.inFlight <- struct{}{}:
		defer func() { <-g.inFlight }()
		return serve()
	default:
		return refuse(http.StatusTooManyRequests, "the limit is %d requests at once", maxInFlight)
	}
}

// hosted runs requests that use the host.
func (s *Server) hosted(serve func(http.ResponseWriter, *http.Request, *serving) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.requests.RLock()
		defer s.requests.RUnlock()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if serving := s.serving.Load(); serving == nil {
			s.fail(w, refusal{http.StatusServiceUnavailable, errLoading})
		} else if err := serve(w, r, serving); err != nil {
			s.fail(w, err)
		}
	}
}

// public checks only the limits.
func (s *Server) public(next http.Handler) http.HandlerFunc {
	return s.hosted(func(w http.ResponseWriter, r *http.Request, _ *serving) error {
		return s.strangers.pass(func() error { next.ServeHTTP(w, r); return nil })
	})
}

// guard checks the token and the limits.
func (s *Server) guard(next http.Handler) http.HandlerFunc {
	return s.hosted(func(w http.ResponseWriter, r *http.Request, serving *serving) error {
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
			return refuse(http.StatusUnauthorized, "send a token as 'Authorization: Bearer TOKEN': the host's is in admin.token in the data folder, and POST %s/login gives a user's", Prefix)
		}
		serve := func(ctx context.Context, who caller) error {
			next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, callerKey{}, who)))
			return nil
		}
		if given := sha256.Sum256([]byte(secret)); subtle.ConstantTimeCompare(given[:], serving.token[:]) == 1 {
			return s.admins.pass(func() error { return serve(r.Context(), hostAdmin) })
		} else if serving.Accounts == nil {
			return account.ErrToken
		}
		return s.users.pass(func() error { return s.asUser(r, serving.Accounts, secret, serve) })
	})
}

// reader is a user's GET that is under way. It may be a stream, which must end when the user's right to it does.
type reader struct {
	user uuid.UUID
	// review ends it if need be.
	review func()
}

func (s *Server) asUser(r *http.Request, accounts *account.Accounts, secret string, serve func(context.Context, caller) error) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	user, token, err := accounts.Identify(ctx, secret)
	if err != nil {
		return err
	}
	who := caller{user, token}
	if !who.isAdmin() {
		if err := accounts.CountRequest(user.ID); err != nil {
			return err
		}
	} else if r.Method == http.MethodGet {
		reading := &reader{user.ID, func() {
			if now, err := accounts.ByToken(ctx, secret); err != nil || now.Role != user.Role {
				cancel()
			}
		}}
		s.readers.Store(reading, nil)
		defer s.readers.Delete(reading)
		reading.review() // for a change that came meanwhile
		if !token.Expires.IsZero() {
			expiring, stop := context.WithDeadline(ctx, token.Expires)
			defer stop()
			return serve(expiring, who)
		}
	}
	return serve(ctx, who)
}

func (s *Server) reviewReaders(user uuid.UUID) {
	for key := range s.readers.Range {
		if reading := key.(*reader); reading.user == user {
			reading.review()
		}
	}
}

var errAdminsOnly = refuse(http.StatusForbidden, "only an admin may do that")

func (s *Server) adminsOnly(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if callerOf(r).isAdmin() {
			next.ServeHTTP(w, r)
		} else {
			s.fail(w, errAdminsOnly)
		}
	}
}
