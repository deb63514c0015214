//go:build !purego

package collision

import (
	"golang.org/x/sys/cpu"

	"github.com/heartland-sim/heartland/systems/internal/vec"
)

// skipInside counts some leading rows that are within the limits, in whole groups.
func skipInside(rows []vec.V3, within *limits) int {
	if !cpu.X86.HasAVX2 || len(rows) < rowsPerGroup {
		return 0
	}
	return rowsPerGroup * groupsInside(&rows[0], len(rows)/rowsPerGroup, within)
}

//go:noescape
func groupsInside(rows *vec.V3, groups int, within *limits) int
