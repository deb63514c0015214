package hosting

import (
	"errors"
	"os"
	"path/filepath"
)

// scratchFolder holds uploads and downloads. It is in the data folder, since the system's
// temporary folder may be in memory, and so that the next start clears what a crash left.
const scratchFolder = ".transfers"

// InScratch gives a function the path of a file in a folder that is removed afterwards.
func (h *Host) InScratch(name string, use func(path string) error) error {
	parent := ""
	if h.folder != nil {
		parent = filepath.Join(h.config.Data, scratchFolder)
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return err
		}
	}
	folder, err := os.MkdirTemp(parent, "heartland-transfer-")
	if err != nil {
		return err
	}
	return errors.Join(use(filepath.Join(folder, name)), os.RemoveAll(folder))
}

func (h *Host) clearScratch() {
	if err := os.RemoveAll(filepath.Join(h.config.Data, scratchFolder)); err != nil {
		h.logger.Warn("unfinished transfers could not be removed", "error", err)
	}
}
