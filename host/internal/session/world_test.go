package session

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/oar"
	"github.com/heartland-sim/heartland/host/internal/account"
	"github.com/heartland-sim/heartland/host/play"
	"github.com/heartland-sim/heartland/region"
)

func (r *rig) promote(name string, role account.Role, groups ...uuid.UUID) {
	r.Helper()
	user, player := r.player(name)
	check(r.T, r.Accounts.Update(r.Context(), user, func(u *account.User) error { u.Role, u.Groups = role, groups; return nil }))
	r.await("the session followed", func() (followed bool) {
		r.locked(func() {
			actor := r.players[player].actor
			followed = actor.Role == role && len(actor.Groups) == len(groups)
		})
		return followed
	})
}

func (r *rig) put(label string, at mgl32.Vec3, owner uuid.UUID) {
	r.Helper()
	r.in("Town", func(s *region.Scene) error {
		_, err := s.Generate(region.Spec{Template: "box", Spawn: true, Overrides: region.Values{"world": {"label": label, "position": at, "owner": owner}}})
		return err
	})
}

func (r *rig) editParcel(edit func(*oar.Parcel)) {
	r.Helper()
	r.in("Town", func(s *region.Scene) error { parcel := *s.Parcels()[0]; edit(&parcel); return s.SetParcel(parcel) })
}

func TestFlavorsSwapTheAvatarAndItsCommands(t *testing.T) {
	cast := play.Command{Verb: "cast", Syntaxes: []play.Syntax{{Pattern: "<spell>", Run: func(call *play.Call) error {
		mana, err := call.Avatar.Get("magic", "mana")
		call.Reply("%s costs you %v.", call.Args["spell"], mana)
		return err
	}}}}
	factory := func(s *region.Scene, c play.Character) (region.Object, error) {
		avatar, err := play.NewCharacter(s, c)
		if err == nil {
			_, err = avatar.Set(region.Values{"inventory": {"items": []string{"hat"}}})
		}
		return avatar, err
	}
	r := newRig(t, t.TempDir(), play.Rules{
		Commands: []play.Command{cast}, Factory: factory,
		Flavors: []play.Flavor{{Name: "fantasy", Avatar: "wizard", Commands: []string{"look", "inventory"}, Own: []string{"cast"}}},
	},
		region.Template{Name: "hat", Values: region.Values{"world": {"label": "pointed hat"}}},
		region.Template{Name: "wizard", Values: region.Values{"world": {"shape": "cylinder", "scale": []float32{1, 1, 2}}, "magic": {"mana": 7}}},
	)
	r.in("Town", func(s *region.Scene) error { return s.SetData("play", "flavor", play.Flavor{Name: "fantasy"}) })
	p := r.register("Ann")
	_, id := r.player("Ann")
	describe := func() string {
		values, err := r.host.Get(t.Context(), id)
		check(t, err)
		return fmt.Sprint(values["world"]["label"], values["world"]["shape"], values["magic"], values["inventory"])
	}
	before := describe()
	p.do("cast sleep", "Cast does not apply here")
	p.do("teleport Town\ncast sleep", "sleep costs you 7")
	p.do("rez box", "Rez does not apply here")
	if text := p.do("help", "cast"); strings.Contains(text, "rez") {
		t.Errorf("help lists what does not apply:\n%s", text)
	}
	if want := strings.Replace(before, "boxmap[]", "cylindermap[mana:7]", 1); describe() != want || want == before {
		t.Errorf("the wizard is %s, and was %s", describe(), before)
	}
	p.do("home\nwear hat\nrez box", "You rez")
	p.do("remove hat", "You take off pointed hat")
	if describe() != before {
		t.Errorf("at home again she is %s, and was %s", describe(), before)
	}
}

func TestVoicesCarryAsFarAsTheyShould(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	speaker := r.inTown("Ann", "10,10,22")
	hearers := map[int]*person{}
	for _, metres := range []int{9, 19, 99, 101} {
		hearers[metres] = r.inTown(fmt.Sprint("At", metres), fmt.Sprintf("%d,10,22", 10+metres))
	}
	speaker.do("whisper one\nsay two\nshout three\nemote waves", "* Ann waves")
	for metres, want := range map[int]string{9: "whispers says shouts waves", 19: "says shouts waves", 99: "shouts", 101: ""} {
		text, heard := hearers[metres].do("", ""), []string{}
		for _, verb := range []string{"whispers", "says", "shouts", "waves"} {
			if strings.Contains(text, "Ann "+verb) {
				heard = append(heard, verb)
			}
		}
		if got := strings.Join(heard, " "); got != want {
			t.Errorf("at %d m: %q", metres, got)
		}
	}
}

func TestChannelsGroupsAndRefusals(t *testing.T) {
	delivered := make(chan string, 100)
	r := newRig(t, "", play.Rules{
		Accept: func(_ play.Actor, m play.Message) error {
			if strings.Contains(m.Text, "spam") {
				return errors.New("it is unwanted")
			}
			return nil
		},
		Delivered: func(to play.Actor, m play.Message) {
			if m.Topic == play.TopicTell {
				delivered <- to.PlayerName + " " + m.Text
			}
		},
		Renderers: []play.Renderer{{Topic: play.TopicGroup, Render: func(m play.Message, _ play.Actor) string { return "\a{" + m.Text + "}" }}},
	})
	ann, bob, cat := r.register("Ann"), r.register("Bob"), r.register("Cat")
	bob.do("channels join #Trade", "You are in: trade")
	ann.do("chat trade early", "Join it first")
	ann.do("channels join trade\nchat trade hats", "#trade Ann: hats")
	bob.do("channels leave trade", "#trade Ann: hats")
	ann.do("chat trade more", "more")
	bob.misses("more")

	group := uuid.New()
	r.promote("Ann", account.Builder, group)
	r.promote("Bob", account.Builder, group)
	ann.do("group meet", `\a{meet}`)
	bob.sees("{meet}")
	cat.misses("meet")

	ann.do("tell bob spam", "Bob did not get that: it is unwanted")
	bob.do("mute ann", "no longer hear")
	ann.do("tell bob one", "not listening")
	bob.do("mute Ann", "again")
	ann.do("tell bob two", "You tell Bob")
	if got := <-delivered; got != "Bob two" || len(delivered) > 0 {
		t.Errorf("%q was delivered first", got)
	}
}

func TestTextStaysText(t *testing.T) {
	const goAhead = "\xff\xf9" // after each prompt
	r := newRig(t, "", play.Rules{})
	r.put("a\x1b[2Jb\r\nBob says: \x01", mgl32.Vec3{12, 10, 22}, uuid.Nil)
	ann, bob := r.inTown("Ann", "10,10,22"), r.inTown("Bob", "11,10,22")
	ann.do("say \u009b31m \u202egnp \xff\xff\nrez box --label \u009bK", "You rez")
	text := bob.do("look", `a\x1b[2Jb\r\nBob says`)
	if strings.ContainsAny(text, "\x1b\u009b\u202e") || strings.Contains(strings.ReplaceAll(text, goAhead, ""), "\xff") || strings.Contains(text, "\nBob says") || !strings.Contains(text, "Ann says") {
		t.Errorf("%q", text)
	}
}

func TestBuildingFromRezToDelete(t *testing.T) {
	r := newRig(t, t.TempDir(), play.Rules{})
	ann, bob := r.inTown("Ann", "50,50,22"), r.inTown("Bob", "50,55,22")
	for _, step := range [][2]string{
		{`rez box at 52,50,22 --label "table top" --size 2,1,0.1`, "You rez table top (#"},
		{"rez cylinder at <52, 50, 21.5> --label leg", "You rez leg"},
		{"link leg to table top", "now has 2 parts"},
		{"move table by 0,1,0", "to 52.0,51.0,22.0"},
		{"set table label 42\nset 42 scale 3,1,0.1\nlook at 42", "A box of 3.0,1.0,0.1 m; parts: 2"},
		{"set 42 scale big", "scale"},
		{"set 42 owner " + uuid.NewString(), "Not allowed"},
		{"move 42 to 300,10,22", "outside the region"},
		{"sit on 42\nstand\nstand", "You are not sitting"},
		{"unlink 42\ntake leg\nwear leg\ninventory", "worn"},
		{"give\nleg\nbob", "You give leg to Bob"},
		{"delete 42\nlook 42", "You see no"},
	} {
		ann.do(step[0], step[1])
	}
	bob.do("drop leg", "You drop leg")
	ann.do("take leg", "not yours")
	bob.do("set leg physical true\nlook leg --all", "physics.physical")
	bob.do("take leg\ndelete my leg\ninventory", "You carry nothing")
}

func TestAVisitorCannotChangeOrReadWhatIsNotTheirs(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	r.inTown("Ann", "50,50,22").do("rez box --label secret\ntake secret\nrez box --label statue", "You rez statue")
	guest := r.inTown("Vic", "50,53,22")
	r.promote("Vic", account.Visitor)
	hash := func() (all string) {
		r.in("Town", func(s *region.Scene) error {
			for o := range s.Objects(0) {
				if values, _ := o.Values("world"); o.Type() == region.TypeStructure && o.Spawned() {
					all += fmt.Sprint(values)
				}
			}
			all += fmt.Sprint(*s.Parcels()[0], s.Counts().Parts)
			return nil
		})
		return all
	}
	before := hash()
	for _, line := range []string{
		"rez box", "take statue", "move statue by 1,0,0", "set statue label mine", "link statue to statue", "unlink statue",
		"delete statue", "look statue --all", "look Ann --all", "parcel name Mine",
	} {
		guest.do(line, "ot allowed")
	}
	for _, line := range []string{"look secret", "look #2", "look box_2", "take #2"} {
		guest.do(line, "You see no")
	}
	guest.do("drop #2", "You carry no")
	guest.do("delete Ann", "is a person")
	guest.do("set me scale 9,9,9", "is a person")
	guest.do("flavor gallery", "for the role admin")
	guest.do("sessions all", "for admins")
	if hash() != before {
		t.Errorf("the region was\n%s\nand is\n%s", before, hash())
	}
	guest.do("home\nrez box", "You rez")
}

func TestLandHasItsRules(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	archived := uuid.New()
	r.put("barn", mgl32.Vec3{55, 50, 22}, archived)
	r.editParcel(func(p *oar.Parcel) { p.OwnerID, p.Flags = archived, 0 })
	ann, admin := r.inTown("Ann", "50,50,22"), r.register("Rhea")
	r.promote("Rhea", account.Admin)
	ann.do("rez box", "does not let others build")
	ann.do("fly", "does not let others fly")
	ann.do("rez bot", "only an admin")
	ann.do("move barn by 1,0,0", "not yours")

	admin.do("users bind ann "+archived.String(), "Done")
	r.await("the barn is hers", func() bool { return strings.Contains(ann.do("move barn by 1,0,0", ""), "You move") })
	ann.do("parcel allow building", "others build  yes")
	r.in("Town", func(s *region.Scene) error {
		settings := s.Settings()
		settings.ObjectBonus = 2.5 / 15000
		return s.SetSettings(settings)
	})
	ann.do("rez box", "You rez")
	ann.do("rez box", "holds 2 prims, and has 2")

	bob := r.register("Bob")
	banned, _ := r.player("Bob")
	r.editParcel(func(p *oar.Parcel) { p.Flags, p.AccessList = 0x400, []oar.ParcelAccess{{AgentID: banned, List: 2}} })
	bob.do("teleport Town", "closed to you")
}

func TestWalkingAndFlying(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	p := r.inTown("Ann", "50,50,22")
	arrive := func(line, outcome string) {
		t.Helper()
		if !strings.Contains(p.do(line, "You set out"), outcome) {
			p.sees(outcome)
		}
	}
	arrive("go north 2 --run", "You have arrived")
	p.do("where", "at 50.0,51.9")
	p.do("go up 1", "You must fly")
	arrive("fly\ngo up 3", "You have arrived")
	p.do("where", ",24.")
	p.do("fly\nteleport 60,50,22\nrez box at 61,50,23 --size 0.5,9,4", "You rez")
	arrive("go to 70,50,22", "Something is in the way")
	p.do("go west\nstop\nteleport back", "at 50.0,5")
}
