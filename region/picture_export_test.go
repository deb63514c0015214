package region

// PrepareHash spares a test the beats in which a recorder would do that.
func PrepareHash(s *Scene) {
	for done := false; !done; {
		done = s.Tables().World.PrepareHash()
	}
}

// Copying reports whether a snapshot's tables are being copied.
func Copying(r *Region) bool { return r.journal.picture != nil }
