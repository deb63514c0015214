package hosting

import (
	"context"
	"strings"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

// ExportRequest says what to export.
type ExportRequest struct {
	// Region may be left out if the host has only one. All takes every region, but no instance.
	Region string
	All    bool
	region.Selection

	NoAssets, Publish bool
	// Perm is what the estate owner must be allowed: any of the letters C, T and M.
	Perm string
	// Home is the grid's URL, recorded for creators that have none.
	Home string
	// Heightmap makes a .png hold heights.
	Heightmap bool

	// Progress, if set, is told how many objects and files have been written.
	Progress func(done, total int64) `heartland:"-"`
}

// ExportFile writes a file in the format of its extension, whole or not at all.
func (h *Host) ExportFile(ctx context.Context, path string, request ExportRequest) (*region.ExportReport, error) {
	if err := archive.CheckOutputName(path); err != nil {
		return nil, property.At("format", err)
	}
	options := region.ExportOptions{
		Selection: request.Selection, NoAssets: request.NoAssets, Progress: request.Progress,
		Save: archive.SaveOptions{Publish: request.Publish, Home: request.Home},
	}
	if request.Perm != "" {
		var err error
		if options.Save.Require, err = archive.ParsePermissions(request.Perm); err != nil {
			return nil, property.At("perm", err)
		}
	}
	var contents []*region.Contents
	// In turn, so that no import is seen half done.
	err := h.inTurn(ctx, func() error {
		names, err := h.exported(request)
		if len(names) > 1 { // so that what crosses between two of them is in at least one
			h.settling.Lock()
			defer h.settling.Unlock()
		}
		for i := 0; i < len(names) && err == nil; i++ {
			var r *running
			if r, err = h.load(names[i]); err == nil {
				contents = append(contents, nil)
				contents[i], err = r.Capture(ctx)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(contents) > 1 {
		contents = region.Distinct(contents)
	}
	write := archive.WriteOptions{Heightmap: request.Heightmap}
	return region.Export(ctx, contents, options, func(m *archive.Manifest) (*archive.Writer, error) { return archive.Create(path, m, write) })
}

func (h *Host) exported(request ExportRequest) (names []string, err error) {
	if request.Region != "" && request.All {
		return nil, property.Errorf("all", "cannot go with a region")
	} else if request.Region != "" {
		return []string{request.Region}, nil
	}
	for _, info := range h.Regions() {
		if !info.Instance {
			names = append(names, info.Name)
		}
	}
	if len(names) > 1 && !request.All {
		return nil, property.Errorf("region", "name one of %s with --region, or take them all with --all", strings.Join(names, ", "))
	}
	return names, nil
}
