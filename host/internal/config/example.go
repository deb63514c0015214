package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"
)

const exampleHead = `# A Heartland host. Start it with: heartland run --config THIS-FILE
#
# Each flag of 'heartland run' is a key here, and the command line wins. Relative paths
# start at this file's folder. These keys must stay above the first [[region]].
`

const exampleRegions = `
# One table for each region. Regions may not overlap.
[[region]]
name = "Home"
id = "%s"
# The south-west corner on the grid, east and north, in cells of 256 m.
position = [1000, 1000]
# In metres: a multiple of 256 up to 4096, or [x, y].
size = 256
# Beats a second, if not the host's.
# hz = 11

# [[region]]
# name = "East"
# position = [1001, 1000]
`

// Example is a config with one region, and every key explained. Only the keys named are not commented out.
func Example(flags *pflag.FlagSet, id uuid.UUID, active ...string) string {
	var out strings.Builder
	out.WriteString(exampleHead)
	flags.VisitAll(func(flag *pflag.Flag) {
		if !isKey(flag) || flag.Hidden {
			return
		}
		_, usage := pflag.UnquoteUsage(flag)
		usage = strings.NewReplacer("may be repeated", "may be several", "\n", "\n# ").Replace(flagName.ReplaceAllString(usage, "$1"))
		mark, value := "# ", flag.DefValue
		if slices.Contains(active, flag.Name) {
			mark = ""
		}
		switch s := shapeOf(flag); {
		case s.table:
			value = "{}"
		case s.list:
			value = "[]"
		case s.scalar == "" || s.scalar == aString || s.scalar == aDuration:
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&out, "\n# %s\n%s%s = %s\n", usage, mark, flag.Name, value)
	})
	fmt.Fprintf(&out, exampleRegions, id)
	return out.String()
}
