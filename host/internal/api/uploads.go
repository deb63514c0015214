package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"os"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/survey"
	"github.com/heartland-sim/heartland/host/internal/tile"
	"github.com/heartland-sim/heartland/host/internal/upload"
)

const maxFootprints, maxFileName = 5000, 1024

func uploadRoutes() map[string]handler {
	return map[string]handler{
		"GET /uploads":                 listUploads,
		"POST /uploads":                createUpload,
		"GET /uploads/{id}":            onUpload(func(u uploadCall) (any, error) { return viewUpload(u.file), nil }),
		"DELETE /uploads/{id}":         func(c *call) (any, error) { return nil, c.server.uploads.Discard(c.PathValue("id")) },
		"GET /uploads/{id}/inspection": onUpload(func(u uploadCall) (any, error) { return survey.Inspect(u.read, u.file.Path) }),
		"GET /uploads/{id}/findings":   onUpload(func(u uploadCall) (any, error) { return survey.Check(u.read, u.file.Path) }),
		"GET /uploads/{id}/footprints": onUpload(getFootprints),
		"GET /uploads/{id}/map":        onUpload(getUploadMap),
		"POST /uploads/{id}/import":    onUpload(importUpload),
	}
}

func viewUpload(f *upload.File) object {
	view := object{"id": f.ID, "name": f.Name, "bytes": f.Bytes}
	if progress := f.Progress.Load(); progress != nil {
		view["progress"] = progress
	}
	return view
}

func listUploads(c *call) (any, error) {
	all := []object{}
	for _, f := range c.server.uploads.List() {
		all = append(all, viewUpload(f))
	}
	return object{"uploads": all}, nil
}

func createUpload(c *call) (any, error) {
	name := cmp.Or(c.query.Get("file"), "upload")
	switch {
	case len(name) > maxFileName:
		return nil, property.Errorf("file", "may have at most %d bytes", maxFileName)
	case c.ContentLength < 0:
		return nil, refuse(http.StatusLengthRequired, "an upload needs a Content-Length, so that room can be made for it")
	case c.ContentLength > upload.MaxBytes:
		return nil, refuse(http.StatusRequestEntityTooLarge, "an upload may have at most %d GiB", upload.MaxBytes>>30)
	}
	host := c.host
	f, err := c.server.uploads.Put(name, c.ContentLength, func(use func(string) error) error { return host.InScratch(scratchName(name), use) }, c.receive)
	if err != nil {
		return nil, err
	}
	c.status = http.StatusCreated
	return viewUpload(f), nil
}

// uploadCall is a call with its upload. Its ctx ends if that is discarded.
type uploadCall struct {
	*call
	ctx   context.Context
	file  *upload.File
	index int
}

func onUpload(handle func(uploadCall) (any, error)) handler {
	return func(c *call) (result any, err error) {
		index, err := c.whole("index", 0, 0, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		err = c.server.uploads.Use(c.Context(), c.PathValue("id"), func(ctx context.Context, f *upload.File) (err error) {
			result, err = handle(uploadCall{c, ctx, f, int(index)})
			return err
		})
		return result, err
	}
}

// read passes over bad entries, which the findings list, so that the rest can be seen.
func (u uploadCall) read(path string, h archive.Handler) (*archive.Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if h.BadEntry == nil {
		h.BadEntry = func(*archive.Error) error { return nil }
	}
	return archive.ReadFrom(u.ctx, u.file.Name, file, u.file.Bytes, h)
}

func getFootprints(u uploadCall) (any, error) {
	return survey.Footprints(u.read, u.file.Path, u.index, maxFootprints)
}

func getUploadMap(u uploadCall) (any, error) {
	return nil, u.sendPicture(tile.OfArchive(u.host, u.read, u.file.Path, u.index))
}

func importUpload(u uploadCall) (any, error) {
	request := hosting.ImportRequest{Name: u.file.Name}
	if err := u.decode(&request); err != nil {
		return nil, err
	}
	if !request.DryRun {
		if !u.file.Progress.CompareAndSwap(nil, &upload.Progress{Stage: "Reading"}) {
			return nil, refuse(http.StatusConflict, "this upload is being imported already")
		}
		defer u.file.Progress.Store(nil)
		request.Progress = func(stage string, done, total int64) {
			u.file.Progress.Store(&upload.Progress{Stage: stage, Done: done, Total: total})
		}
	}
	return u.importFile(u.ctx, u.file.Path, request)
}
