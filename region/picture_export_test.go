package region

import "github.com/heartland-sim/heartland/region/internal/imprint"

// PrepareHash spares a test the beats in which a recorder would do that.
func PrepareHash(s *Scene) {
	for done := false; !done; {
		done = s.Tables().World.PrepareHash()
	}
}

// DraftIndexes encodes what collision and perception remember, now or when it is filled.
func DraftIndexes(r *Region, later bool) imprint.Draft {
	e := imprint.Encoder{Borrows: later}
	r.collision.Remember(e.Encode)
	r.perception.Remember(e.Encode)
	return e.Take()
}

// Copying reports whether a snapshot's tables are being copied.
func Copying(r *Region) bool { return r.journal.picture != nil }
