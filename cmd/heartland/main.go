// Command heartland runs regions, inspects archives and measures itself.
package main

import (
	"github.com/heartland-sim/heartland/benchmarks"
	"github.com/heartland-sim/heartland/host"
)

func main() { host.Main(benchmarks.Plugin()) }
