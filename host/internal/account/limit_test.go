package account

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestStrangersGuessesDoNotKeepAUserOut(t *testing.T) {
	a, now := open(t)
	ada := must(a.Register(ctx, "Ada", password, "home"))
	must(a.Authenticate(ctx, "Ada", password, "work"))
	guess := func(source string) {
		for i := range 10 {
			want(t, errOf(a.Authenticate(ctx, "ada", fmt.Sprint("guess", i), source)), ErrCredentials)
		}
	}
	guess("stranger")
	want(t, errOf(a.Authenticate(ctx, "Ada", password, "another stranger")), ErrLimited)
	guess("work")
	want(t, errOf(a.Authenticate(ctx, "Ada", password, "work")), ErrLimited)
	must(a.Authenticate(ctx, "Ada", password, "home"))

	*now = now.Add(time.Second)
	want(t, a.SetPassword(ctx, ada.ID, "a new password"), nil)
	want(t, errOf(a.Authenticate(ctx, "Ada", "a new password", "home")), ErrLimited)
}

func TestCostlyRequestsCountForMore(t *testing.T) {
	a, now := open(t)
	ada := uuid.New()
	a.ChargeWork(ada, time.Second)
	want(t, a.CountRequest(ada), ErrLimited)
	*now = now.Add(20 * time.Millisecond)
	want(t, a.CountRequest(ada), nil)
}
