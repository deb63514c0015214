package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// ReportHeader carries an export's report, as JSON, beside the file.
const ReportHeader = "Heartland-Report"

// steady renews a deadline before each read, so that only a stalled transfer times out.
type steady struct {
	io.Reader
	setDeadline func(time.Time) error
}

func (s steady) Read(into []byte) (int, error) {
	_ = s.setDeadline(time.Now().Add(ioTimeout))
	return s.Reader.Read(into)
}

// importArchive takes the file as its body, and the options as JSON in the query.
func importArchive(c *call) (any, error) {
	request := hosting.ImportRequest{Name: "upload"}
	if err := decodeJSON([]byte(c.query.Get("options")), &request); err != nil {
		return nil, err
	}
	var result *hosting.ImportResult
	err := c.host.InScratch(scratchName(request.Name), func(path string) (err error) {
		if err = c.receive(path); err == nil {
			result, err = c.importFile(c.Context(), path, request)
		}
		return err
	})
	return result, err
}

// scratchName keeps an upload's extension, which alone says what a terrain file is.
func scratchName(name string) string {
	return "upload" + regexp.MustCompile(`\.\w{1,8}$`).FindString(name)
}

// receive writes the body to a file.
func (c *call) receive(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	control := http.NewResponseController(c.writer)
	_, err = io.Copy(file, steady{http.MaxBytesReader(c.writer, c.Body, maxArchiveSize), control.SetReadDeadline})
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("the upload failed: %w", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // it would cancel a long import
	return nil
}

func (c *call) importFile(ctx context.Context, path string, request hosting.ImportRequest) (*hosting.ImportResult, error) {
	if !request.DryRun {
		defer c.server.tiles.Clear()
	}
	return c.host.Import(ctx, path, request)
}

func exportArchive(c *call) (any, error) {
	request := struct {
		hosting.ExportRequest
		Format string
	}{Format: "oar"}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	if !regexp.MustCompile(`^\w{1,8}$`).MatchString(request.Format) {
		return nil, property.Errorf("format", "wants an extension, such as oar or hla")
	}
	return nil, c.host.InScratch("export."+request.Format, func(path string) error {
		report, err := c.host.ExportFile(c.Context(), path, request.ExportRequest)
		if err != nil {
			return err
		}
		return c.sendFile(path, report)
	})
}

func (c *call) sendFile(path string, report *region.ExportReport) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	text, _ := json.Marshal(report) // it is counts and fixed words
	c.writer.Header().Set(ReportHeader, string(text))
	return c.sendAttachment(info.Name(), file, info.Size())
}
