package remote

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/heartland-sim/heartland/host/internal/api"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/region"
)

// counted reports the bytes that pass.
type counted struct {
	io.Reader
	done, total int64
	progress    func(done, total int64)
}

func (c *counted) Read(into []byte) (int, error) {
	count, err := c.Reader.Read(into)
	c.done += int64(count)
	if c.progress != nil {
		c.progress(c.done, c.total)
	}
	return count, err
}

// Import sends a file, or an unpacked folder as a tar.
func (c *Client) Import(ctx context.Context, path string, request hosting.ImportRequest) (result *hosting.ImportResult, err error) {
	request.Name = path
	options, err := Encode(request)
	if err != nil {
		return nil, err
	}
	content, size, err := openArchive(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	body := &counted{Reader: content, total: size, progress: request.ProgressOf("Sending")}
	response, err := c.Send(ctx, http.MethodPost, Path(url.Values{"options": {string(options)}}, "import"), body) //nolint:bodyclose // Decode does
	if err != nil {
		return nil, err
	}
	err = Decode(response, &result)
	return result, err
}

func openArchive(path string) (content io.ReadCloser, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	} else if !info.IsDir() {
		content, err = os.Open(path)
		return content, info.Size(), err
	}
	reader, writer := io.Pipe()
	go func() {
		packed := tar.NewWriter(writer)
		if err := packed.AddFS(os.DirFS(path)); err != nil {
			writer.CloseWithError(err)
		} else {
			writer.CloseWithError(packed.Close())
		}
	}()
	return reader, 0, nil
}

// ExportFile downloads to a file in the format of its extension, whole or not at all.
func (c *Client) ExportFile(ctx context.Context, path string, request hosting.ExportRequest) (report *region.ExportReport, err error) {
	body, err := Encode(struct {
		hosting.ExportRequest
		Format string
	}{request, strings.TrimPrefix(filepath.Ext(path), ".")})
	if err != nil {
		return nil, err
	}
	err = writeWhole(path, func(file io.Writer) error {
		response, err := c.Send(ctx, http.MethodPost, "/export", bytes.NewReader(body))
		if err != nil {
			return err
		}
		_, err = io.Copy(file, &counted{Reader: response.Body, total: response.ContentLength, progress: request.Progress})
		if err = cmp.Or(err, response.Body.Close(), json.Unmarshal([]byte(response.Header.Get(api.ReportHeader)), &report)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	return report, err
}
