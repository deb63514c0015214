package session

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

func (r *rig) admin(name string) *person {
	r.Helper()
	p := r.inTown(name, "50,50,22")
	r.promote(name, account.Admin)
	return p
}

// program is a link that sends tokens and steers, as telnet cannot. Its output is thrown away.
type program struct {
	input chan link.Input
	ctx   context.Context
	stop  context.CancelFunc
}

func (r *rig) program(token string) program {
	p := program{input: make(chan link.Input, 8)}
	p.ctx, p.stop = context.WithCancel(r.Context())
	p.input <- link.Input{Token: token}
	go r.Serve(r.Context(), p)
	return p
}

func (program) Info() link.Info   { return link.Info{Terminal: "plain"} }
func (program) Write(link.Output) {}
func (p program) Close(string)    { p.stop() }

func (p program) Read(context.Context) (link.Input, error) {
	select {
	case input := <-p.input:
		return input, nil
	case <-p.ctx.Done():
		return link.Input{}, io.EOF
	}
}

func TestATokenSteersUntilItIsRevoked(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	rhea := r.admin("Rhea")
	r.inTown("Ann", "60,60,22").quit()
	r.await("she left", func() bool { return r.census() == "1 1 1" })
	rhea.do("tokens list ann", "There are none")
	p := r.program(regexp.MustCompile(`hl1_\S+`).FindString(rhea.do("tokens new ann a script", "hl1_")))
	p.input <- link.Input{Line: "players switch"}
	p.input <- link.Input{Steer: &region.Intent{Direction: mgl32.Vec2{0, 1}, Gait: region.Run}}
	_, id := r.player("Ann")
	motion := func() (at, velocity mgl32.Vec3) {
		_ = r.host.WithObject(t.Context(), id, 0, func(o region.Object) error { at, velocity = o.Position(), o.Velocity(); return nil })
		return at, velocity
	}
	r.await("she ran north", func() bool { at, _ := motion(); return at[1] > 61 })

	token := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(rhea.do("tokens list ann", "a script"))
	rhea.do("tokens revoke ann "+token, "Done")
	r.await("she stands, suspended", func() bool { _, velocity := motion(); return r.census() == "1 2 2" && velocity.Len() < 0.01 })
}

func TestAGuestLeavesNothingBehind(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	rhea := r.admin("Rhea")
	avatars := func() (count int) {
		r.in("Town", func(s *region.Scene) error { count = len(s.Players()); return nil })
		return count
	}
	r.register("Ann").do("guest", "for the role admin")
	rhea.do("guest Nowhere", "no region")
	rhea.do("guest\nguest Town", "You are Guest~")
	rhea.do("rez box\ntake box", "would lose it")
	rhea.do("alias x look", "nothing saved")
	rhea.do("home", "no workroom")
	if avatars() != 2 || r.census() != "2 2 3" {
		t.Errorf("%d avatars, and sessions %s", avatars(), r.census())
	}
	check(t, rhea.Close())
	r.await("the guest went", func() bool { return avatars() == 1 && r.census() == "1 2 2" })
}

func TestAKickEndsEverySession(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	rhea, ann := r.admin("Rhea"), r.inTown("Ann", "60,60,22")
	rhea.do("users kick ann", "Done")
	ann.sees("An admin has ended your session")
	rhea.do("users kick ann", "has no session")
	if got := r.avatar("Ann"); got != "Town unloaded" {
		t.Errorf("her avatar is %s", got)
	}

	// This time it comes while a descent waits for its turn.
	ann = r.login("Ann", "You are in Town")
	user, _ := r.player("Ann")
	release := r.takeTurn(user)
	fmt.Fprintln(ann, "players new Nan")
	var root *session
	r.await("the descent waits", func() (waits bool) {
		r.locked(func() { root, waits = r.users[user], r.turns[user].wanted > 1 })
		return waits
	})
	r.evict(root, "Out.")
	release()
	r.await("her connection went", func() bool { return strings.HasPrefix(r.census(), "1 ") })
	if got := r.census() + ", " + r.avatar("Nan"); got != "1 1 1, none" {
		t.Error(got)
	}
}

func TestAnAdminSetsTheFlavor(t *testing.T) {
	r := newRig(t, "", play.Rules{}, region.Template{Name: "knight", Values: region.Values{"world": {"shape": "cylinder"}}})
	rhea, ann := r.admin("Rhea"), r.inTown("Ann", "60,60,22")
	rhea.do("flavor arena", "Choose from gallery, standard")
	rhea.do("flavor arena --avatar dragon", "no template")
	rhea.do("flavor arena --commands look,dance", `no world command "dance"`)
	rhea.do("flavor arena --avatar knight --commands look,say", "flavor, home, look, say, teleport")
	ann.do("rez box", "does not apply here")
	ann.do("look me --all", `"cylinder"`)
	rhea.do("flavor standard", "rez")
	ann.do("rez box\nlook me --all", `"box"`)
}

func TestACommandForAnUnknownRoleIsForNobody(t *testing.T) {
	for _, role := range []play.Role{"", play.Visitor, play.Admin} {
		if role.AtLeast("Admin") || role.AtLeast(play.Visitor) != (role != "") {
			t.Errorf("the role %q is misjudged", role)
		}
	}
}

func TestRegisterRefusesBeforeAskingForAPassword(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	r.register("Ann")
	p := r.connect()
	refused := func(name, want string) {
		t.Helper()
		if text := p.do("register "+name+"\nhunter2hunter2\nhunter2hunter2", want); strings.Contains(text, "password") || strings.Contains(text, "hunter") {
			t.Errorf("it asked, or showed the answer:\n%s", text)
		}
	}
	refused("ANN", "taken")
	refused("me", "reserved")
	check(t, r.Accounts.UpdateSettings(t.Context(), func(s *account.Settings) error { s.RegistrationOpen = false; return nil }))
	refused("Bob", "Registration is closed")
}

func TestOneUserCannotFloodAnother(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	first, second := r.register("Ann"), r.login("Ann", "You are in")
	for _, verb := range []string{"say", "emote", "tell ann", "chat trade", "group"} {
		first.do(verb+" "+strings.Repeat("\a", 600), "at most 1024 bytes")
	}
	second.misses(`\a`)
	user, _ := r.player("Ann")
	r.locked(func() { r.users[user].limiter.SetBurst(1) })
	first.do(strings.Repeat("alias\n", 5), "20 lines a second")
	second.do(strings.Repeat("alias\n", 5), "20 lines a second")
}

func TestDeleteSparesWhatIsSomeoneElses(t *testing.T) {
	r := newRig(t, "", play.Rules{},
		region.Template{Name: "coin", Values: region.Values{"world": {"label": "coin"}}},
		region.Template{Name: "chest", Values: region.Values{"world": {"label": "chest"}, "inventory": {"items": []string{"coin"}}}})
	ann := r.inTown("Ann", "50,50,22")
	ann.do("rez chest\ndelete chest", "You delete chest")
	ann.do("rez box\nset box name shelf", "You set")
	r.in("Town", func(s *region.Scene) error {
		vase, err := s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{"world": {"owner": uuid.New()}}})
		if err != nil {
			return err
		}
		return vase.SetParent(s.Named("shelf"))
	})
	ann.do("delete shelf", "holds something that is not yours")
}

func TestATeleportLandsOnAParcelThatIsOpen(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	r.in("Town", func(s *region.Scene) error {
		club := *s.Parcels()[0]
		club.GlobalID, club.LocalID, club.Name, club.Bitmap = uuid.New(), 2, "Club", make([]byte, len(club.Bitmap))
		for row := 28; row < 36; row++ { // the middle 64 m by 32 m
			club.Bitmap[row*8+3], club.Bitmap[row*8+4] = 0xff, 0xff
		}
		club.Flags, club.LandingType, club.UserLocation = 0x200, 1, mgl32.Vec3{128, 128, 22}
		return s.SetParcel(club)
	})
	ann := r.register("Ann")
	ann.do("teleport Town at 128,128,22", "closed to you")
	ann.do("teleport Town", "You are in Town")
}
