package host

import (
	"context"

	"github.com/heartland-sim/heartland/host/internal/hosting"
)

// These types are defined apart so that the command line can use them too.
// docs/plugins.md lists the methods of Host.
type (
	// Host is a set of regions and instances, each with a heartbeat of its own.
	Host = hosting.Host
	// Config describes a Host.
	Config = hosting.Config
	// NewRegion describes a region or an instance for Host.Create.
	NewRegion = hosting.NewRegion
	// RegionInfo describes a region or an instance.
	RegionInfo = hosting.RegionInfo
	// ImportRequest is the options of Host.Import.
	ImportRequest = hosting.ImportRequest
	// ImportResult is the report of Host.Import.
	ImportResult = hosting.ImportResult
	// ExportRequest is the options of Host.ExportFile.
	ExportRequest = hosting.ExportRequest
	// Use says how Host.WithObject treats its object.
	Use = hosting.Use
)

// The uses, which may be combined.
const (
	// Loading loads the object if it is not loaded.
	Loading = hosting.Loading
	// Writing waits until the changes are on the disk.
	Writing = hosting.Writing
)

// Open opens a host inside another program, with no command line and no HTTP server. Its
// regions take commands at once, and beat from Begin until Close.
func Open(ctx context.Context, config Config) (*Host, error) { return hosting.Open(ctx, config) }
