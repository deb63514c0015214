package solver

import (
	"math/bits"
	"slices"

	"github.com/heartland-sim/heartland/systems/internal/shape"
)

// Contacts of one colour share no body, so they can be solved at once. Those
// that find no free colour are solved one by one.
const (
	uncoloured  = 32
	colourCount = uncoloured + 1

	largeIsland = -1 // in place of a count
)

// link is what sorting needs of a contact.
type link struct {
	contact *Contact
	a, b    int32
	points  int32
	// Of a large island's contact: its bucket and then its constraint, and its rows.
	slot, firstRow int32
}

// islands sorts a step's contacts into work that can run in parallel.
type islands struct {
	links   []link
	parents []int32 // by body: a union-find forest whose roots are the lowest bodies
	counts  []int32 // by root: its contacts, then where its next one goes
	used    []uint32

	small  []*Contact
	starts []int32 // where each small island starts in small
	tasks  []int32 // where each task starts in starts

	coloured     []link // the contacts of large islands
	rowTotal     int32
	colourStarts [colourCount + 1]int32
}

// Island names the set of bodies that contacts joined a body to in the last Solve.
// The name is the lowest body of the set.
func (s *islands) Island(body int32) int32 { return s.parents[body] }

// Touching reports whether a body had a contact in the last Solve.
func (s *islands) Touching(body int32) bool { return s.counts[s.parents[body]] != 0 }

func (s *islands) find(body int32) int32 {
	for s.parents[body] != body {
		s.parents[body] = s.parents[s.parents[body]]
		body = s.parents[body]
	}
	return body
}

func (s *islands) partition(groups [][]Contact, bodies int) {
	s.join(groups, bodies)
	s.counts = zeroed(s.counts, bodies)
	for i := range s.links {
		s.counts[s.parents[s.links[i].a]]++
	}

	s.starts, s.tasks = append(s.starts[:0], 0), append(s.tasks[:0], 0)
	var total, taskStart int32
	for root, count := range s.counts {
		if count > maxSmallIsland {
			s.counts[root] = largeIsland
		} else if count > 0 {
			if total-taskStart >= contactsPerTask {
				s.tasks, taskStart = append(s.tasks, int32(len(s.starts)-1)), total
			}
			s.counts[root] = total
			total += count
			s.starts = append(s.starts, total)
		}
	}
	s.tasks = append(s.tasks, int32(len(s.starts)-1))

	s.small = resized(s.small, int(total))
	rest := s.links[:0]
	for _, l := range s.links {
		if next := &s.counts[s.parents[l.a]]; *next == largeIsland {
			rest = append(rest, l)
		} else {
			s.small[*next] = l.contact
			*next++
		}
	}
	s.colour(rest, bodies)
}

func (s *islands) join(groups [][]Contact, bodies int) {
	s.parents = resized(s.parents, bodies)
	for body := range s.parents {
		s.parents[body] = int32(body)
	}
	s.links = s.links[:0]
	for _, contacts := range groups {
		for i := range contacts {
			c := &contacts[i]
			s.links = append(s.links, link{contact: c, a: c.A, b: c.B, points: c.Count})
			if c.B != Immovable {
				a, b := s.find(c.A), s.find(c.B)
				s.parents[max(a, b)] = min(a, b)
			}
		}
	}
	for body, parent := range s.parents {
		s.parents[body] = s.parents[parent]
	}
}

// colour gives each contact its place: by colour, and within that by its number
// of points, so that the solver's branches are predictable.
func (s *islands) colour(links []link, bodies int) {
	if s.coloured = links; len(links) == 0 {
		return
	}
	s.used = zeroed(s.used, bodies)
	var slots, rows [colourCount * shape.MaxPoints]int32
	for i := range links {
		l := &links[i]
		colour := uncoloured
		if l.b != Immovable {
			colour = bits.TrailingZeros32(^(s.used[l.a] | s.used[l.b]))
			s.used[l.b] |= 1 << colour
		} else if free := ^s.used[l.a]; free != 0 {
			// The last colours get the last word, which keeps a pile out of the ground.
			colour = bits.Len32(free) - 1
		}
		s.used[l.a] |= 1 << colour
		l.slot = int32(colour)*shape.MaxPoints + l.points - 1
		slots[l.slot]++
	}
	var total int32
	s.rowTotal = 0
	for bucket, count := range slots {
		slots[bucket], rows[bucket] = total, s.rowTotal
		total, s.rowTotal = total+count, s.rowTotal+count*rowCount(int32(bucket%shape.MaxPoints+1))
		s.colourStarts[bucket/shape.MaxPoints+1] = total
	}
	for i := range links {
		l := &links[i]
		bucket := l.slot
		l.slot, l.firstRow = slots[bucket], rows[bucket]
		slots[bucket]++
		rows[bucket] += rowCount(l.points)
	}
}

func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

func zeroed[T any](s []T, length int) []T {
	s = resized(s, length)
	clear(s)
	return s
}
