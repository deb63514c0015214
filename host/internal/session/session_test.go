package session

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/stage"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

func TestRegisteringLeadsToAPrivateWorkroom(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	p := r.connect()
	p.do("look", "Log in first")
	p.do("register Ann\n"+password+"\nanother one", "The two passwords differ")
	if text := p.do("register\nAnn\nshort\n"+password+"\n"+password, "You are in your workroom"); strings.Contains(text, password) {
		t.Errorf("the password was shown:\n%s", text)
	}
	p.do("rez sphere --label marble\nl", "marble (#2)")
	p.sees("Ann@workroom> ")
	r.connect().do("register ANN\n"+password+"\n"+password, "taken")
	r.connect().do("login ann\nwrong password", "is wrong")

	user, _ := r.player("Ann")
	r.register("Bob").do("teleport "+stage.Workroom(user), "someone else's workroom")

	p.do("teleport Town", "You are in Town")
	r.pass(time.Second)
	r.pass(time.Second)
	if info, err := r.host.Info(stage.Workroom(user)); err != nil || info.Loaded {
		t.Errorf("an empty workroom is %+v, %v", info, err)
	}
	p.do("teleport workroom", "marble (#2)")
}

func TestADroppedConnectionResumesUntilItsTimeIsUp(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	p := r.inTown("Ann", "50,60,22")
	p.do("alias w where\nprompt %p in %r:\nonlogin add say I am back", "Saved")
	check(t, p.Close())
	r.await("the connection went", func() bool { return r.census() == "0 1 1" })
	r.pass(r.Linger - time.Second)
	if got := r.avatar("Ann"); got != "Town spawned" {
		t.Fatalf("a suspended avatar is %s", got)
	}
	p = r.login("ann", "You say: I am back")
	p.do("sessions", "session 3")
	check(t, p.Close())
	r.await("the connection went", func() bool { return r.census() == "0 1 1" })
	r.pass(r.Linger)
	if got := r.avatar("Ann") + ", " + r.census(); got != "Town unloaded, 0 0 0" {
		t.Fatalf("after the timeout: %s", got)
	}
	p = r.login("ann", "Ann in Town: ")
	p.do("w", "in Town at 50.0,60.0")
	p.quit()
	r.await("quit unloaded the avatar", func() bool { return r.avatar("Ann")+", "+r.census() == "Town unloaded, 0 0 0" })
}

func TestACrashLeavesNoGhost(t *testing.T) {
	data := t.TempDir()
	r := newRig(t, data, play.Rules{})
	r.inTown("Ann", "50,60,22").do("rez box\ntake box", "You take")
	r.crash()
	r.stop()

	r = newRig(t, data, play.Rules{})
	if got := r.avatar("Ann"); got != "Town spawned" {
		t.Fatalf("before the sweep the avatar is %s", got)
	}
	if r.pass(0); r.avatar("Ann") != "Town unloaded" {
		t.Errorf("after the sweep the avatar is %s", r.avatar("Ann"))
	}
	r.login("Ann", "in Town at 50.0,60.0").do("inventory", "box (#")
}

func TestAPlayerWhoseRegionHasGoneStartsAtItsRestorePoint(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	r.addRegion("Fair")
	p := r.inTown("Ann", "50,60,22")
	p.do("teleport Fair", "You are in Fair")
	p.quit()
	r.await("she left", func() bool { return r.avatar("Ann") == "Fair unloaded" })
	check(t, r.host.Delete(t.Context(), "Fair"))
	p = r.login("Ann", "in Town at 50.0,60.0")
	check(t, r.host.Delete(t.Context(), "Town"))
	p.do("where", "in your workroom")

	_, id := r.player("Ann")
	check(t, r.host.WithObject(t.Context(), id, 0, region.Object.ForceDelete))
	p.do("where", "a new one stands in your workroom")
}

func TestOneConnectionDrivesTwoPlayers(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	ann, bob := r.inTown("Ann", "50,60,22"), r.inTown("Bob", "52,60,22")
	ann.do("players new Nan", "You are in your workroom")
	bob.do("say hello\ntell nan psst", "You tell Nan")
	ann.sees("[Ann] Bob says: hello")
	ann.sees("\nBob tells you: psst")
	ann.do("@ann where", "[Ann] You are in Town")
	ann.do("where", "You are in your workroom")
	ann.do("@bob where", "no player")
	ann.do("players switch ann\nsay back", "You say: back")
	ann.do("players", "Nan  in workroom")
	bob.do("who", "Nan  a private room")
	ann.do("@nan players leave", "Nan has left")
	if got := r.avatar("Nan") + ", " + r.avatar("Ann"); got != "workroom unloaded, Town spawned" {
		t.Error(got)
	}
	ann.do("players leave\nlook", "needs a player")
}

func TestTwoConnectionsShareOneSession(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	first := r.inTown("Ann", "50,60,22")
	second := r.login("Ann", "You are in Town")
	first.do("say twice", "You say: twice")
	second.sees("You say: twice")
	first.do("inventory", "You carry nothing")
	second.misses("You carry")
	if text := second.do("sessions", "running"); strings.Count(text, "as player Ann") != 2 || r.census() != "2 1 1" {
		t.Errorf("%s\n%s", r.census(), text)
	}
	first.quit()
	r.await("the first went", func() bool { return r.census() == "1 1 1" })
	r.pass(r.Linger)
	second.do("where", "You are in Town")
}

func TestARefusedDescentLeavesNothingBehind(t *testing.T) {
	var barred atomic.Value
	barred.Store("")
	r := newRig(t, t.TempDir(), play.Rules{Admit: func(actor play.Actor) error {
		if level := map[bool]string{true: "user", false: "player"}[actor.PlayerName == ""]; level == barred.Load() {
			return errors.New("no " + level + " today")
		}
		return nil
	}})
	r.inTown("Ann", "50,60,22").quit()
	r.await("she left", func() bool { return r.avatar("Ann")+r.census() == "Town unloaded0 0 0" })
	r.in("Town", func(s *region.Scene) error {
		settings := s.Settings()
		settings.AgentLimit = 0
		return s.SetSettings(settings)
	})
	p := r.connect()
	for level, want := range map[string]string{"user": "No user today", "player": "No player today", "region": "Town is full"} {
		barred.Store(level)
		p.do("login Ann\n"+password, want)
		p.do("look", "Log in first")
		if got := r.avatar("Ann") + ", " + r.census(); got != "Town unloaded, 1 0 0" {
			t.Errorf("after a refusal by the %s: %s", level, got)
		}
	}
	barred.Store("")
	p.do("login Ann --home\n"+password, "You are in your workroom")
	p.do("teleport Town", "You stay where you are: Town is full")
}

func TestSessionsFollowTheirAccount(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	ann, root := r.inTown("Ann", "50,60,22"), r.register("Rhea")
	other := r.login("Ann", "You are in Town")
	ann.do("users", "for the role admin")
	rhea, _ := r.player("Rhea")
	check(t, r.Accounts.Update(t.Context(), rhea, func(u *account.User) error { u.Role = account.Admin; return nil }))
	r.await("she is an admin", func() bool { return strings.Contains(root.do("users role ann visitor", ""), "Done") })
	r.await("Ann is a visitor", func() bool { return strings.Contains(ann.do("rez box", ""), "a visitor builds only") })

	ann.do("password\n"+password+"\nsomething else\nsomething else", "is changed")
	other.sees("Your password has been changed")
	ann.do("where", "You are in Town")

	_, id := r.player("Ann")
	root.do("users delete ann", "Done")
	ann.sees("Your account has been deleted")
	r.await("her avatar left", func() bool { return r.Stage.RegionOf(id) == "" })
	r.register("Ann").do("look", "It is empty")
}

func TestLimitsSayWhatTheyAre(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	r.locked(func() { r.Connections = 2 })
	ann, stranger := r.register("Ann"), r.connect()
	stranger.sees("login> ")
	r.connect().sees("it takes 2 connections")
	ann.do("say "+strings.Repeat("a", 5000), "at most 4096 bytes")
	if text := ann.do(strings.Repeat("alias\n", lineBurst+10), "20 lines a second"); strings.Count(text, "inventory") != lineBurst+10 {
		t.Errorf("%d of the lines were answered", strings.Count(text, "inventory"))
	}
	r.pass(loginTime)
	stranger.sees("did not log in within 5m")
	r.pass(r.Idle)
	ann.sees("idle for 1h")
}

func TestTheGraphHasNoCycles(t *testing.T) {
	a, b, c := &session{}, &session{}, &session{}
	a.connections = []*connection{{}}
	check(t, errors.Join(a.adopt(b), b.adopt(c), a.adopt(c)))
	if c.adopt(a) == nil || b.adopt(b) == nil {
		t.Error("a cycle was allowed")
	}
	if got := fmt.Sprint(len(a.family()), len(c.listeners())); got != "3 1" {
		t.Errorf("by two paths there are %s sessions and listeners", got)
	}
}
