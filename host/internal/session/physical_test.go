package session

import (
	"strings"
	"testing"

	"github.com/heartland-sim/heartland/host/play"
)

func TestPhysicalThingsAreBounded(t *testing.T) {
	r := newRig(t, "", play.Rules{})
	ann := r.inTown("Ann", "50,50,22")
	const tooLarge, tooMany = "may be 10 m across", "32 physical parts in a region, and that would make 33"
	for _, step := range [][2]string{
		{"rez box --physical --size 11,1,1", tooLarge},
		{"rez box at 50,60,22 --label beam --size 11,1,1\nset beam physical true", tooLarge},
		{"set beam scale 10,1,1\nset beam physical true", "You set physics.physical"},
		{"set beam scale 11,1,1", tooLarge},
		{"rez box at 50,70,22 --label far\nlink far to beam", tooLarge},
		{"take beam", "You take"},
		{strings.Repeat("rez box at 20,20,22 --physical\n", 33), tooMany},
		{"set far physical true", tooMany},
		{"drop beam", "no longer physical"},
		{"set beam physical true", tooMany},
	} {
		ann.do(step[0], step[1])
	}
	r.admin("Rhea").do("rez box at 90,90,22 --physical --size 11,1,1", "You rez")
}
