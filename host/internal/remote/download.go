package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/google/uuid"
)

// Download writes what a route serves to a file, whole or not at all.
func (c *Client) Download(ctx context.Context, route, path string) error {
	return writeWhole(path, func(file io.Writer) error {
		response, err := c.Send(ctx, http.MethodGet, route, nil)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, response.Body)
		return cmp.Or(err, response.Body.Close())
	})
}

func writeWhole(path string, write func(io.Writer) error) error {
	partial, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".heartland-"+uuid.NewString()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if err = cmp.Or(write(partial), partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		_ = os.Remove(partial.Name()) // the first error is the news
	}
	return err
}
