//go:build !amd64 || purego

package collision

import "github.com/heartland-sim/heartland/systems/internal/vec"

// skipInside has no vector kernel here, and leaves every row to the caller.
func skipInside([]vec.V3, *limits) int { return 0 }
