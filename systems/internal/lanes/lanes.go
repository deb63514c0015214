// Package lanes splits rows over workers so that the results come out in row order.
// The split depends on the number of rows alone, never on the number of workers.
package lanes

import "slices"

const most = 16

// Split divides some rows into lanes.
type Split struct{ rows, lanes int }

// Of makes lanes of at least grain rows, so that little work stays on one worker.
func Of(rows, grain int) Split { return Split{rows, min(max(rows/grain, 1), most)} }

// Count is the number of lanes.
func (s Split) Count() int { return s.lanes }

// Rows is a lane's range. Lanes start on multiples of 16 rows to share few cache lines.
func (s Split) Rows(lane int) (from, to int) {
	if lane == s.lanes-1 {
		return s.rows * lane / s.lanes &^ 15, s.rows
	}
	return s.rows * lane / s.lanes &^ 15, s.rows * (lane + 1) / s.lanes &^ 15
}

// Lists holds one list of results for each lane, and keeps their memory.
type Lists[T any] struct{ lists [most][]T }

// Take returns a lane's empty list, with room for that many results.
func (l *Lists[T]) Take(lane, room int) []T { return slices.Grow(l.lists[lane][:0], room) }

// Put gives a lane's list back.
func (l *Lists[T]) Put(lane int, results []T) { l.lists[lane] = results }

// Of returns the lists of a split, in order.
func (l *Lists[T]) Of(s Split) [][]T { return l.lists[:s.lanes] }
