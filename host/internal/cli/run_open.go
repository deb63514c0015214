package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/heartland-sim/heartland/host/internal/demo"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

const demoOrigin = "demo"

// hasHost reports whether a host has ever used a folder.
func hasHost(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "host.db"))
	return !errors.Is(err, fs.ErrNotExist)
}

// open returns a host with its regions: those stored, those of an archive, or the demo.
func (run *runCommand) open(ctx context.Context, archivePath string) (h *hosting.Host, err error) {
	// A host with a layout, or on a grid with others, has regions of its own or waits for them.
	described := len(run.config.Layout) > 0
	wantsDemo := archivePath == "" && !described && run.config.Grid.URL == ""
	demoKeepsNothing := wantsDemo && !run.command.Flags().Changed("data")
	if run.ephemeral || demoKeepsNothing && !hasHost(run.config.Data) {
		run.config.Data = ""
	}
	origin := demoOrigin
	if archivePath != "" {
		if origin, err = originOf(archivePath, run.config.Data != ""); err != nil {
			return nil, err
		}
	}
	if h, err = hosting.Open(ctx, run.config); err != nil {
		return nil, err
	}
	switch empty := len(h.Regions()) == 0; {
	case empty && demoKeepsNothing && run.config.Data != "":
		if err := h.Close(); err != nil {
			return nil, err
		}
		run.ephemeral = true
		return run.open(ctx, "")
	case empty && wantsDemo:
		_, err = h.Create(ctx, hosting.NewRegion{Name: demo.Name, Build: demo.Build, Origin: origin})
	case archivePath == "":
	case empty || described && h.Origin() == "":
		err = run.fill(ctx, h, archivePath, origin)
	case h.Origin() != origin:
		err = fmt.Errorf("%s holds regions that did not come from %s, and was left alone: add the archive with 'heartland import %[2]s --data %[1]s', "+
			"or run it with another --data or with --ephemeral", run.config.Data, archivePath)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (run *runCommand) fill(ctx context.Context, h *hosting.Host, path, origin string) error {
	progress, end := stagedProgress(run.screen, path)
	result, err := h.Import(ctx, path, hosting.ImportRequest{Origin: origin, Progress: progress})
	if end(); err != nil {
		return err
	}
	for _, report := range result.Regions {
		if report.NewIDs+report.Repaired > 0 {
			run.logger.Warn("some objects needed help; 'heartland archive check' lists them",
				"region", report.Region, "new_ids", report.NewIDs, "repaired", report.Repaired)
		}
	}
	return nil
}

// originOf names a file by its content, and an unpacked folder by its path. An ephemeral run needs no name.
func originOf(path string, needed bool) (origin string, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !needed:
		return "", nil
	case !info.Mode().IsRegular():
		return filepath.Abs(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return fmt.Sprintf("sha256:%x", digest.Sum(nil)), errors.Join(err, file.Close())
}

// stagedProgress shows a bar for each stage in turn.
func stagedProgress(screen *terminal.Screen, path string) (update func(stage string, done, total int64), end func()) {
	var mutex sync.Mutex // an upload reports from another goroutine
	current, show, hide := "", func(int64, int64) {}, func() {}
	return func(stage string, done, total int64) {
			mutex.Lock()
			defer mutex.Unlock()
			if stage != current {
				hide()
				current = stage
				show, hide = screen.Progress(stage + " " + filepath.Base(path))
			}
			show(done, total)
		}, func() {
			mutex.Lock()
			defer mutex.Unlock()
			hide()
		}
}
